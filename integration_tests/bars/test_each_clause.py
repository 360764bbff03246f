"""The SQL that bars people gives the answers worked out by hand, and gives others once any one clause is changed."""

import copy
import hashlib
import json
import re
from contextlib import closing

import duckdb
import pandas as pd
import pytest
from model_sql import ModelSql

T = pd.Timestamp
TODAY, YESTERDAY, JANUARY, MARCH, MAY = map(T, ["2025-11-03", "2025-11-02", "2025-01-01", "2025-03-01", "2025-05-01"])
NOON, LONG_AGO = pd.Timedelta(hours=12), T("2024-01-01")
ERASED = hashlib.sha256(b"erased").hexdigest()
BOTH, EMAIL, SMS, NEITHER = {"email", "sms"}, {"email"}, {"sms"}, set()
MODELS = [
    "purposes", "bars", "seen_households", "known_households", "barred_ids", "opt_outs", "suppressions_on_file",
    "current_consent", "suppressed_households",
]  # fmt: skip


def suppressed(**row):
    return "staged_suppressions", row


def consent(granted, at, purpose="email"):
    return "staged_consent", {"granted": granted, "effective_at": at, "purpose": purpose}


def event(name, at=MARCH, **row):
    return "staged_events", {"event": name, "occurred_at": at} | row


def remembered(kind="suppression", seen_at=MARCH, **row):
    return "bar_log", {"kind": kind, "seen_at": seen_at} | row


def waiting(**row):
    return "waiting_bars", {"kind": "suppression", "seen_at": MAY} | row


def lives_in(household_id, **row):
    return "current_customers", {"household_id": household_id, "has_household": True} | row


def lived_in(household_id, **row):
    return "household_log", {"household_id": household_id} | row


# Each customer granted both channels in January and lives alone, unless a row says otherwise.
CASES = {
    "plain": (NEITHER, event("email_open")),
    "suppressed": (BOTH, suppressed()),
    "suppressed on sms": (SMS, suppressed(channel="sms")),
    "suppressed on a channel with no action": (NEITHER, suppressed(channel="phone")),
    "suppressed on what is no channel": (BOTH, suppressed(channel="surveys")),
    "ends today": (BOTH, suppressed(ends_on=TODAY)),
    "ended": (NEITHER, suppressed(ends_on=YESTERDAY)),
    "007": (BOTH, suppressed(customer_id=" 7.0")),
    "Cased": (EMAIL, event("complaint", customer_id="cASED", channel="email")),
    "lost": (BOTH, remembered()),
    "lifted": (NEITHER, remembered(bar_id="lifted"), ("bar_end_log", {"bar_id": "lifted"})),
    "given an end": (NEITHER, remembered(starts_at=MARCH + NOON), suppressed(starts_at=MARCH, ends_on=YESTERDAY)),
    "still open beside an ended one": (BOTH, remembered(), suppressed(), suppressed(ends_on=YESTERDAY)),
    "lost beside an ended one": (BOTH, remembered(), remembered(ends_on=MAY, seen_at=MAY), suppressed(ends_on=MAY)),
    "lost with its end": (BOTH, remembered(), waiting(ends_on=MAY)),
    "seen by a blocked run": (BOTH, waiting()),
    "seen by one with an ended one": (
        BOTH,
        waiting(), waiting(ends_on=MAY),
        suppressed(ends_on=MAY),
    ),
    "seen in another history": (NEITHER, waiting(state_schema="main_demo_state")),
    "another reason ended": (BOTH, remembered(reason="bereavement"), suppressed(reason="complaint", ends_on=MAY)),
    "another channel ended": (BOTH, remembered(), suppressed(channel="sms", ends_on=MAY)),
    "another start ended": (BOTH, remembered(starts_at=JANUARY), suppressed(starts_at=MARCH, ends_on=MAY)),
    "unsubscribed as it began": (BOTH, remembered(starts_at=LONG_AGO), event("unsubscribe", LONG_AGO)),
    "0 Erased": (BOTH, ("erasure_log", {"loose_digest": ERASED})),
    "widow": (BOTH, lives_in("h1"), lives_in("H1.0", customer_id="dead"), suppressed(customer_id="dead")),
    "widow of one who left": (BOTH, lives_in("h2"), lived_in("h2", customer_id="left"), suppressed(customer_id="left")),
    "widow with no household": (BOTH, lived_in("h2")),
    "moved away from them": (NEITHER, lives_in("h3"), lived_in("h2")),
    "widow with a household today only": (BOTH, ("staged_customers", {"household_id": "h2"})),
    "widow seen by a blocked run": (BOTH, ("waiting_households", {"household_id": "h2"})),
    "widow on a rejected row": (BOTH, lives_in("h6")),
    "on a repeated row": (NEITHER, lives_in("h7")),
    "housed in another history": (NEITHER, ("waiting_households", {"household_id": "h2", "state_schema": "other"})),
    "widow of one erased": (SMS, lives_in("h4"), ("erased_suppressions", {"household_id": "h4", "channel": "sms"})),
    "widow of another": (BOTH, lives_in("h5"), ("erased_suppressions", {"household_id": "h5", "channel": "surveys"})),
    "withdrew": (EMAIL, consent(False, MARCH)),
    "withdrew all": (BOTH, consent(False, MARCH, "all"), consent(True, MAY, "all")),
    "withdrew a misspelling": (BOTH, consent(False, MARCH, "e-mail"), consent(True, MAY, "e-mail")),
    "withdrew surveys": (NEITHER, consent(True, JANUARY, "surveys"), consent(False, MARCH, "surveys")),
    "withdrew what nobody grants": (BOTH, consent(False, MARCH, "offers")),
    "withdrew vehicle data": (NEITHER, consent(False, MARCH, "vehicle_data")),
    "unsubscribed from surveys": (BOTH, event("unsubscribe", channel="surveys")),
    "withdrawal lost": (EMAIL, remembered("withdrawal", written_channel="email", starts_at=MARCH)),
    "granted again": (SMS, event("unsubscribe"), consent(True, MAY)),
    "granted again today": (NEITHER, consent(False, MARCH), consent(True, TODAY + NOON)),
    "granted again tomorrow": (EMAIL, consent(False, MARCH), consent(True, TODAY + 2 * NOON)),
    "granted in a tie": (EMAIL, consent(False, MARCH + NOON), consent(True, MARCH + NOON)),
    "granted on the day of a withdrawal with no time": (EMAIL, consent(False, MARCH), consent(True, MARCH + NOON)),
    "granted later that day": (NEITHER, consent(False, MARCH + NOON / 2), consent(True, MARCH + NOON)),
    "left twice in a day": (EMAIL, *(consent(n == 2, MAY + n * NOON / 2) for n in (1, 2, 3))),
    "never asked": (BOTH,),
    "never asked till tomorrow": (BOTH, consent(True, TODAY + 2 * NOON)),
    "given an end with no start": (NEITHER, remembered(), suppressed(ends_on=MAY)),
    "not yet a customer": (NEITHER, suppressed(customer_id="stranger")),
    "housed nowhere": (NEITHER, ("staged_customers", {})),
    "withdrew vehicle data long ago": (NEITHER, ("staged_consent", {"granted": False, "is_remembered": True})),
}  # fmt: skip
EXPECTED = {(name, channel) for name, (channels, *_) in CASES.items() for channel in channels}
REJECTED = """
    ('widow on a rejected row', 'h2', 'created_at is not a date'), ('on a repeated row', 'h2', 'exact repeat'),
    (null, 'h2', 'customer_id is empty')"""


def planted():
    tables = {"staged_actions": [{"channel": name} for name in BOTH], "staged_channels": [{"channel": "phone"}]}
    for name, (_, *rows) in CASES.items():
        rows += [] if name.startswith("never asked") else [consent(True, JANUARY, channel) for channel in BOTH]
        if not any(table == "current_customers" and "customer_id" not in row for table, row in rows):
            rows.append(lives_in(f"customer {name}", has_household=False))
        for number, (table, row) in enumerate(rows):
            keys = {"bar_id": f"{name} {number}"} if "bar" in table else {}
            keys |= {} if table in ("erased_suppressions", "erasure_log") else {"customer_id": name}
            tables.setdefault(table, []).append(
                keys | ({"state_schema": "main_state"} if "waiting" in table else {}) | row
            )
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


class Rules:
    """The models as a second day's run compiles them, on the planted rows."""

    def __init__(self, models):
        self.models, self.tables = models, planted()
        self.settings = models.run("run_settings").assign(as_of=TODAY)
        models.give(**self.tables)
        # The rows that were rejected are read from the landed file.
        landed = re.search(r"read_parquet\(.*?\)", models.sql["seen_households"])[0]
        models.query(f"create table landed as from {landed} limit 0")
        models.query(f"insert into landed (customer_id, household_id, rejected_because) values {REJECTED}")
        models.sql["seen_households"] = models.sql["seen_households"].replace(landed, "landed")

    def answers(self):
        """Who is barred from what: as given, with consent waived, and with only current suppressions in the table."""
        for change in (
            {},
            {"has_consent": False, "waives_consent": True},
            {"waives_consent": True, "current_suppressions_only": True},
            {"has_consent": False, "current_suppressions_only": True, "has_suppressions": False},
        ):
            self.models.give(run_settings=self.settings.assign(**change)).run(*MODELS)
            yield set(self.models.query("""
                from (select customer_id, channel from current_customers, staged_actions where customer_id <> 'dead')
                except (
                    from current_consent
                    except select customer_id, actions.channel
                    from current_customers join suppressed_households as held using (household_id)
                    join staged_actions as actions on actions.channel = coalesce(held.channel, actions.channel)
                )"""))  # fmt: skip
            yield set(self.models.query("""
                select customer_id, ended_because, is_unrecorded, length(bar_id) from bars
                union all select customer_id, household_id, is_unrecorded, null from seen_households
                union all select customer_id, reason, null, null from suppressions_on_file"""))  # fmt: skip


@pytest.fixture(scope="module")
def rules(second_list):
    with closing(ModelSql(second_list.shop)) as models:
        yield Rules(models)


def test_each_case_has_the_answer_worked_out_by_hand(rules):
    given, logged, waived, _, current_only, *_ = rules.answers()
    assert given == EXPECTED
    assert ("withdrew surveys", False) in {row[:3:2] for row in logged}
    assert {name for name, ended, *_ in logged if ended == "replaced"} == {"given an end", "given an end with no start"}
    assert {("suppressed", True), ("seen by a blocked run", True), ("lost", False)} < {row[:3:2] for row in logged}
    assert waived == {pair for pair in EXPECTED if not pair[0].startswith("never asked")}
    lost = {name for name in CASES if name.startswith(("lost", "seen by", "another", "unsubscribed as"))}
    assert current_only == {pair for pair in EXPECTED if pair[0] not in lost}


# Changes that no input to a run that publishes could show.
HARMLESS = {
    # `is_unrecorded` and `is_kept` have a clause for drafts, which can be left out whole or in half.
    "bars": 2,
    "seen_households": 1,
    # A withdrawal read twice, or as a grant that it ties with (2); rows for a waiver that another clause decides (2);
    # and the parts of consent_stands that only the audit needs (2).
    "current_consent": 6,
}
NEIGHBOURS = {"GREATERTHAN": "GREATERTHANOREQUALTO", "LESSTHAN": "LESSTHANOREQUALTO", "NOT_DISTINCT_FROM": "EQUAL"}
NEIGHBOURS |= {"GREATERTHANOREQUALTO": "GREATERTHAN", "LESSTHANOREQUALTO": "LESSTHAN"}


def parsed(sql):
    return json.loads(duckdb.execute("select json_serialize_sql(?)", [sql]).fetchall()[0][0])


def written(tree):
    return duckdb.execute("select json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()[0][0]


def changes(node):
    """The nodes that differ from this one by a single clause: left out, or with its edge moved."""
    if node.get("type") in ("CONJUNCTION_AND", "CONJUNCTION_OR", "OPERATOR_COALESCE") and len(node["children"]) > 1:
        others = ([other for other in node["children"] if other is not child] for child in node["children"])
        yield from (
            rest[0] | {"alias": node["alias"]} if len(rest) == 1 else node | {"children": rest} for rest in others
        )
    if neighbour := NEIGHBOURS.get(str(node.get("type")).removeprefix("COMPARE_")):
        yield node | {"type": f"COMPARE_{neighbour}"}
    for clause in ("where_clause", "having", "filter"):
        if node.get(clause) and node[clause]["class"] != "CONJUNCTION":
            yield node | {clause: None}
    if node.get("join_type") in ("LEFT", "ANTI"):
        yield node["left"] if node["join_type"] == "ANTI" else node | {"join_type": "INNER"}
    if node.get("type") == "SET_OPERATION_NODE":
        for number, branch in enumerate(node["children"]):
            if branch["type"] == "SELECT_NODE":
                emptied = branch | {"where_clause": parsed("select false")["statements"][0]["node"]["select_list"][0]}
                yield node | {"children": [*node["children"][:number], emptied, *node["children"][number + 1 :]]}


def mutants(tree):
    if isinstance(tree, dict):
        yield from changes(tree)
    for key, child in tree.items() if isinstance(tree, dict) else enumerate(tree if isinstance(tree, list) else []):
        for mutant in mutants(child):
            changed = copy.copy(tree)
            changed[key] = mutant
            yield changed


@pytest.mark.parametrize("model", MODELS)
def test_changing_any_clause_changes_an_answer(rules, model):
    sound, answers, survivors = rules.models.sql[model], list(rules.answers()), []
    try:
        for mutant in map(written, [parsed(sound), *mutants(parsed(sound))]):
            rules.models.sql[model] = mutant
            if all(map(set.__eq__, rules.answers(), answers)):
                survivors.append(mutant)
    finally:
        rules.models.sql[model] = sound
    assert survivors[0] == written(parsed(sound))
    assert len(survivors[1:]) == HARMLESS.get(model, 0)
