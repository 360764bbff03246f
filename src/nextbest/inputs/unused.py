"""The files and columns that nothing reads, and which of them could bear on a rule."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from nextbest.inputs.contract import TABLES
from nextbest.inputs.locate import resembles, unused_files
from nextbest.inputs.names import column_name
from nextbest.settings import Settings

# These patterns search a name or a word that is in lower case, with underscores between its parts.
OPT_OUT = (
    "unsub|opt(ed|s)?_?(out|off)|spam|junk|complain|abuse|suppress|withdr[ae]w|revo[kc]|decease|bereav|gone_?away"
    "|(black|block|deny|stop|exclusion)_?list|do_?not|don.?t_|no_?(contact|mail|email|marketing|more|longer)"
    "|(^|_)(stop(ped|all)?|dnc|dnd|dnm|fbl|mps|tps|dead|death|died|cleaned|erased?|erasure)(_|$)|^(removed?|blocked)$"
    "|(remov|left|leave|delet|cancel).*(list|audience|newsletter|mail|marketing|subscri)|subscri.*(cancel|ended)"
    "|ab(ge)?meld|widerruf|verstorben|sinscri|sabonn|(^|_)baja(_|$)|disiscri|af(ge)?meld|uit(ge)?schr"
)
_PERMISSION = (
    "consent|opt(ed)?_?in|permission|subscribed|newsletter|mailable|contactable|marketable|^marketing$"
    "|(accepts?|allows?|can|ok_to)_?(e?mail|sms|contact|.*marketing)"
    "|(marketing|mail|sms|contact|subscri[a-z]+)_(ok|allowed|flag|pref|status|state)"
)
_HOUSEHOLD = "house_?hold|(^|_)(hh|hhld|family|home|address)_?(id|no|num|number|key|ref|code)?$"
# For each optional column that bears on a rule: what else a user might call it, and what it would be.
_OTHER_NAMES = {
    "customers.household_id": (
        rf"^(?!.*(size|income|count|type))(?!(home|address)$|.*(mail|ip|ing|home)_address$).*({_HOUSEHOLD})",
        "a household",
    ),
    "actions.discount_cost": ("discount|voucher|coupon|incentive|rebate|cost|fee|price|_off$", "a cost"),
    "actions.cooldown_days": ("cool|gap|interval|(^|_)rest|wait|frequency", "a limit"),
    "actions.resource": ("resource|capacity", "a limit"),
    "actions.requires": ("requir|eligib", "a limit"),
    "actions.mot_window_days": ("(^|_)mot(_|$)", "a limit"),
    "actions.outcome": ("^(outcome|goal|metric)(_type)?$", "a design"),
    "actions.outcome_category": ("categor", "a design"),
    "assignments.randomised": ("random|(^|_)rct|observational", "a design"),
    "assignments.probability": ("prob|propensity|chance|^p(_|$)", "a design"),
    "channels.max_sends": ("send|cap|limit|max|quota", "a limit"),
    "capacity.site_id": ("site|store|branch|location", "a limit"),
}
# And what no column of ours stands for, so that it is suspect whatever else is mapped.
_ALWAYS = {
    "customers": (f"{OPT_OUT}|{_PERMISSION}|^status$", "an opt-out"),
    "orders": (f"{OPT_OUT}|{_PERMISSION}", "an opt-out"),
    "consent": (f"{OPT_OUT}|expir|until|^end|^status$", "an opt-out"),
    "contacts": (OPT_OUT, "an opt-out"),
    "events": (OPT_OUT, "an opt-out"),
    "actions": ("cost|postage|(^|_)fee", "a cost"),
}
_RULE_TABLES = {
    "suppressions": "an opt-out",
    "consent": "an opt-out",
    "events": "an opt-out",
    "customers": "a household",
    "actions": "a cost",
    "assignments": "a design",
    "contacts": "a limit",
    "channels": "a limit",
    "capacity": "a limit",
}


@dataclass(frozen=True)
class Unused:
    origin: str
    kind: str  # `file` or `column`
    name: str
    could_be: str | None = None  # set if it stops the list
    way_out: str | None = None


def files(settings: Settings) -> Iterator[Unused]:
    for path in unused_files(settings):
        table, name = resembles(path), column_name(path.name.partition(".")[0])
        could_be = _RULE_TABLES.get(table or "")
        if re.search(OPT_OUT, name):
            table, could_be = table or "suppressions", "an opt-out"
        elif re.search("house_?hold", name):
            table, could_be = "customers", "a household"
        # Choosing a table's file by name dismisses its namesakes, unless each of their rows may be a bar.
        is_passed_over = table == name and table in settings.inputs and table not in ("suppressions", "consent")
        if could_be and path.name not in settings.ignore and not is_passed_over:
            way_out = f'Add its rows to the {table} table, or dismiss it with ignore: ["{path.name}"].'
            yield Unused("input_dir", "file", path.name, could_be, way_out)
        else:
            yield Unused("input_dir", "file", path.name)


def columns(table: str, origin: str, headers: list[str], supplied: list[str], settings: Settings) -> Iterator[Unused]:
    dismissed = set(map(column_name, settings.ignore))
    absent = [column.name for column in TABLES.get(table, ()) if column.name not in supplied]
    for header in headers:
        name, dismissal = column_name(header), f'dismiss it with ignore: ["{table}.{header}"].'
        near = get_close_matches(name, absent, cutoff=0.85)
        suspects = [
            (could_be, f"Name it in columns.{table}.{ours}, or {dismissal}")
            for ours in absent
            for pattern, could_be in filter(None, [_OTHER_NAMES.get(f"{table}.{ours}")])
            if ours in near or re.search(pattern, name)
        ]
        if table in _ALWAYS and re.search(_ALWAYS[table][0], name):
            could_be = _ALWAYS[table][1]
            home = "contact_cost or discount_cost" if table == "actions" else "consent or suppressions"
            suspects.append((could_be, f"Put what it says in {home}, then {dismissal}"))
        if suspects and column_name(f"{table}.{header}") not in dismissed:
            yield Unused(origin, "column", header, *suspects[0])
        else:
            hint = f"If it is {near[0]}, name it in columns.{table}.{near[0]}." if near else None
            yield Unused(origin, "column", header, way_out=hint)
