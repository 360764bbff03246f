"""The files, sheets and columns that nothing reads, and which of them could bear on a rule."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import duckdb
import pyarrow.compute as pc

from nextbest.inputs.contract import TABLES
from nextbest.inputs.fields import Field
from nextbest.inputs.locate import NOT_DATA, resembles, unused_files
from nextbest.inputs.names import column_name
from nextbest.inputs.source import Source
from nextbest.settings import Settings

# These patterns search a name or a word that is in lower case, with underscores between its parts.
OPT_OUT = (
    "unsub|opt(ed|s)?_?(out|off)|spam|junk|complain|abuse|suppress|withdr[ae]w|revo[kc]|decease|bereav|gone_?away"
    "|(black|block|deny|stop|exclusion)_?list|do_?not|don.?t_|no_?(contact|mail|email|marketing|more|longer)"
    "|(^|_)(dnc|dnd|dnm|fbl|mps|tps|dead|death|died|cleaned|erased?|erasure)(_|$)|^(removed?|blocked|stop(ped|all)?)$"
    "|(sms|text|repl[a-z]+|keyword)_stop|stop_(repl|keyword|e?mail|sms|contact|marketing)"
    "|(remov|left|leave|delet|cancel).*(_list|audience|newsletter|mail|marketing|subscri)|subscri.*(cancel|ended)"
    "|(consent|marketing|permission).*(declin|refus|denied|remov)|(declin|refus).*(consent|marketing)"
    "|ab(ge)?meld|widerruf|verstorben|sinscri|sabonn|(^|_)baja(_|$)|disiscri|af(ge)?meld|uit(ge)?schr"
)
_BAR_FILE = f"{OPT_OUT}|consent"
_PERMISSION = (
    "consent|opt(ed)?_?in|permission|subscribed|newsletter|mailable|contactable|marketable|^((e?mail|sms)_)?marketing$"
    "|(accepts?|allows?|can|ok_to)_?(e?mail|sms|contact|.*marketing)"
    "|(marketing|mail|sms|contact|subscri[a-z]+)_(ok|allowed|flag|pref|status|state)"
)
# A whole value that makes a column suspect whatever its name, and the rows of each table in which it is looked for.
_OPTED_OUT = "(?i)^(un-?subscribed?|opt(ed)?.?out|deceased|suppressed|do.?not.?(contact|e?mail)|gone.?away|complained)$"
_SEARCHED_ROWS = 200_000
_KEY = "_?(id|no|nr|num|number|key|ref|code|urn)"
_PLAIN_HOUSEHOLD = f"(^|_)(house_?hold|hh|hhld)({_KEY}|_name)?$"
_HOUSEHOLD = f"{_PLAIN_HOUSEHOLD}|(^|_)(family|home|address){_KEY}$|^family$"
# For each optional column that bears on a rule: what else a user might call it, and what it would be.
_OTHER_NAMES = {
    "customers.household_id": (_HOUSEHOLD, "a household"),
    "experiment.household": (_HOUSEHOLD, "a household"),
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
    "experiment": (f"{OPT_OUT}|{_PERMISSION}", "an opt-out"),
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
    kind: str  # `file`, `sheet` or `column`
    name: str
    could_be: str | None = None  # set if it stops the list
    way_out: str | None = None


def files(settings: Settings) -> Iterator[Unused]:
    for path in unused_files(settings):
        inside = [file for file in sorted(path.glob("*")) if re.search(_BAR_FILE, column_name(file.stem))]
        suspects = [found for file in (path, *inside) if (found := _suspect_file(file, settings))]
        if suspects and path.name not in settings.ignore:
            table, could_be = suspects[0]
            way_out = f'Add its rows to the {table} table, or dismiss it with ignore: ["{path.name}"].'
            yield Unused("input_dir", "file", path.name, could_be, way_out)
        else:
            yield Unused("input_dir", "file", path.name)


def _suspect_file(path: Path, settings: Settings) -> tuple[str, str] | None:
    """The table that the file may belong in, and what it could be."""
    table, name = resembles(path), column_name(path.stem)
    if path.suffix in NOT_DATA:
        return None
    if re.search(_BAR_FILE, name):
        return table or "suppressions", "an opt-out"
    if re.search("house_?hold", name):
        return "customers", "a household"
    # Choosing a table's file in `inputs` dismisses its namesake.
    is_passed_over = table == name and table in settings.inputs
    return (table, _RULE_TABLES[table]) if table in _RULE_TABLES and not is_passed_over else None


def in_source(
    table: str, source: Source, fields: list[Field], settings: Settings, connection: duckdb.DuckDBPyConnection
) -> Iterator[Unused]:
    yield from _sheets(table, source, settings)
    used = {field.position for field in fields}
    left = [i for i, header in enumerate(source.headers) if header and i not in used]
    supplied = [field.name for field in fields if field.position is not None]
    if table not in TABLES:
        # An experiment makes a feature of every column, which is no way to obey one.
        table, supplied = "experiment", ["household"] * ("household_id" in supplied)
        for field in fields:
            if field.is_extra and field.position is not None:
                found = column(table, source.origin, source.headers[field.position], supplied, settings)
                yield from [found] if found.could_be else []
    opted_out = _holding_opt_outs(source, left, connection) if table in _ALWAYS else set()
    for i in left:
        yield column(table, source.origin, source.headers[i], supplied, settings, i in opted_out)


def _sheets(table: str, source: Source, settings: Settings) -> Iterator[Unused]:
    chosen = {name: stated.sheet.casefold() for name, stated in settings.formats.items() if stated.sheet}
    for sheet in source.other_sheets:
        if sheet.casefold() in chosen.values():
            continue
        is_suspect = re.search(OPT_OUT, column_name(sheet)) or table in {"suppressions", "consent"} - chosen.keys()
        if is_suspect and (dismissal := _dismissal(table, sheet, settings)):
            yield Unused(
                source.origin, "sheet", sheet, "an opt-out", f"Move its rows to one that is read, or {dismissal}"
            )
        else:
            yield Unused(source.origin, "sheet", sheet)


def _holding_opt_outs(source: Source, positions: list[int], connection: duckdb.DuckDBPyConnection) -> set[int]:
    found: set[int] = set()
    if not positions:
        return found
    with closing(source.text_batches(connection, positions)) as batches:
        rows = 0
        for batch in batches:
            for i in positions:
                if pc.match_substring_regex(pc.unique(batch[f"c{i}"]), _OPTED_OUT).true_count:
                    found.add(i)
            if (rows := rows + len(batch)) >= _SEARCHED_ROWS:
                break
    return found


def column(
    table: str, origin: str, header: str, supplied: list[str], settings: Settings, holds_opt_outs: bool = False
) -> Unused:
    name, dismissal = column_name(header), _dismissal(table, header, settings)
    ours = [column.name for column in TABLES[table]] if table in TABLES else ["household"]
    absent = [other for other in ours if other not in supplied]
    setting = f"columns.{table}" if table in TABLES else table
    near = get_close_matches(name, absent, cutoff=0.85)
    for other in absent if dismissal else []:
        pattern, could_be = _OTHER_NAMES.get(f"{table}.{other}", ("", ""))
        if could_be and (other in near or re.search(pattern, name)):
            return Unused(origin, "column", header, could_be, f"Name it in {setting}.{other}, or {dismissal}")
    pattern, could_be = _ALWAYS.get(table, ("", ""))
    if dismissal and could_be and (holds_opt_outs or re.search(pattern, name)):
        home = "contact_cost or discount_cost" if table == "actions" else "consent or suppressions"
        return Unused(origin, "column", header, could_be, f"Put what it says in {home}, then {dismissal}")
    return Unused(
        origin, "column", header, way_out=f"If it is {near[0]}, name it in {setting}.{near[0]}." if near else None
    )


def as_household(table: str, found: Unused, settings: Settings) -> Unused:
    """While the customers have no households, a column of any table may be where they are."""
    is_suspect = found.kind == "column" and not found.could_be and re.search(_PLAIN_HOUSEHOLD, column_name(found.name))
    if is_suspect and table in TABLES and (dismissal := _dismissal(table, found.name, settings)):
        return replace(found, could_be="a household", way_out=f"Give it as household_id in customers, or {dismissal}")
    return found


def _dismissal(table: str, name: str, settings: Settings) -> str | None:
    """How to dismiss a column or a sheet, or None if that has been done."""
    is_dismissed = column_name(f"{table}.{name}") in map(column_name, settings.ignore)
    return None if is_dismissed else f'dismiss it with ignore: ["{table}.{name}"].'
