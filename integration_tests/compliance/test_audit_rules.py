"""Each kind of violation is planted beside the sends that look like it and are allowed."""

import hashlib
from contextlib import closing

import pandas as pd
import pytest
from model_sql import ModelSql

T = pd.Timestamp
SENT, LONG_AGO = T("2026-02-10 09:00"), T("2025-01-01")


def draw(household):
    return int(hashlib.md5(f"nextbest:holdout:{household}".encode()).hexdigest()[:10], 16) / 2**40


def household_between(low, high):
    return next(name for n in range(1000) if low <= draw(name := f"h{n}") < high)


HOME, HELD, LATER_HELD = household_between(0.5, 1), household_between(0, 0.05), household_between(0.05, 0.1)


@pytest.fixture(scope="module")
def violations(built_shop):
    """The findings for one send to ann, who lives with bob and has consented, unless the case says otherwise."""

    def found(send=(), suppression=None, consent=((True, LONG_AGO, LONG_AGO),), decision=None, home=HOME, moved=None):
        customers = [("ann", home, LONG_AGO, 1), ("bob", home, LONG_AGO, 1)]
        customers += [("ann", "elsewhere", moved, 2)] if moved else []
        customers = pd.DataFrame(customers, columns=["customer_id", "household_id", "effective_on", "version_order"])
        contact = {"customer_id": "ann", "channel": "email", "action_id": "offer", "sent_at": SENT} | dict(send)
        days = [{"as_of": T("2026-02-01"), "holdout_share": 0.05}, {"as_of": T("2026-03-01"), "holdout_share": 0.1}]
        logged = {"decision_id": "d1", "customer_id": "bob", "household_id": home, "action_id": "offer"} | days[0]
        held = {"customer_id": "bob", "starts_at": LONG_AGO, "known_on": LONG_AGO}
        models.give(
            staged_customers=customers.assign(known_on=customers.effective_on),
            staged_contacts=pd.DataFrame([contact | {"sent_on": contact["sent_at"].normalize()}] * 2),
            staged_suppressions=pd.DataFrame([] if suppression is None else [held | suppression]),
            staged_consent=pd.DataFrame(consent, columns=["granted", "effective_at", "known_on"]).assign(
                customer_id=contact["customer_id"], purpose="email"
            ),
            staged_channels=pd.DataFrame({"channel": ["email", "sms"]}),
            decision_log=pd.DataFrame(days + ([logged | decision] if decision else [])),
        )
        rows = models.give(bar_log=[]).run(
            "purposes",
            "bars",
            "barred_ids",
            "opt_outs",
            "suppressions_on_file",
            "household_history",
            "audited_sends",
            "send_violations",
        )
        return sorted(row.violation + "?" * row.is_doubtful for row in rows.itertuples())

    with closing(ModelSql(built_shop)) as models:
        yield found


GRANT = (True, LONG_AGO, LONG_AGO)
MORNING, EVENING, EARLIER, LATER = T("2026-02-10 07:00"), T("2026-02-10 21:00"), T("2026-02-05"), T("2026-02-20")
CASES = {
    "an ordinary send": ({}, []),
    "a housemate's suppression": ({"suppression": {}}, ["suppression"]),
    "a suppressed id that is no customer's": (
        {"send": {"customer_id": "x"}, "suppression": {"customer_id": "x"}},
        ["suppression"],
    ),
    "a suppression of another channel": ({"suppression": {"channel": "sms"}}, []),
    "a suppression of a misspelt channel": ({"suppression": {"channel": "emial"}}, ["suppression"]),
    "a suppression that had ended": ({"suppression": {"ends_on": EARLIER}}, []),
    "a suppression that has ended since": ({"suppression": {"ends_on": LATER}}, ["suppression"]),
    "a complaint that evening": ({"suppression": {"starts_at": EVENING, "known_on": EVENING}}, []),
    "a suppression that morning": ({"suppression": {"starts_at": MORNING, "known_on": MORNING}}, ["suppression?"]),
    "a suppression loaded late": ({"suppression": {"known_on": LATER}}, ["suppression?"]),
    "an undated suppression": ({"suppression": {"starts_at": None, "known_on": None}}, ["suppression?"]),
    "a suppressed household that she had left": ({"suppression": {}, "moved": EARLIER}, []),
    "a suppressed household that she has left since": ({"suppression": {}, "moved": LATER}, ["suppression"]),
    "no consent": ({"consent": []}, ["consent"]),
    "consent to another channel": ({"send": {"channel": "sms"}}, ["consent"]),
    "consent given afterwards": ({"consent": [(True, LATER, LATER)]}, ["consent"]),
    "consent given before and loaded late": ({"consent": [(True, EARLIER, LATER)]}, []),
    "a withdrawal": ({"consent": [GRANT, (False, EARLIER, EARLIER), (True, LATER, LATER)]}, ["consent"]),
    "a withdrawal that ties": ({"consent": [GRANT, (False, LONG_AGO, LONG_AGO)]}, ["consent"]),
    "a withdrawal that morning": ({"consent": [GRANT, (False, MORNING, MORNING)]}, ["consent?"]),
    "a withdrawal that evening": ({"consent": [GRANT, (False, EVENING, EVENING)]}, []),
    "a withdrawal loaded late": ({"consent": [GRANT, (False, EARLIER, LATER)]}, ["consent?"]),
    "a later withdrawal that overwrote its grant": ({"consent": [(False, LATER, LATER)]}, ["consent?"]),
    "the holdout": ({"home": HELD}, ["holdout"]),
    "the holdout, with somebody else's action": ({"home": HELD, "send": {"action_id": "receipt"}}, []),
    "the holdout, before the first decision": ({"home": HELD, "send": {"sent_at": T("2026-01-20")}}, []),
    "a household that the holdout had not yet grown to": ({"home": LATER_HELD}, []),
    "that household once it had": ({"home": LATER_HELD, "send": {"sent_at": T("2026-03-02")}}, ["holdout"]),
    "that household, from a list made just before": (
        {
            "home": LATER_HELD,
            "send": {"sent_at": T("2026-03-02"), "decision_id": "d1"},
            "decision": {"arm": "treated", "customer_id": "ann"},
        },
        [],
    ),
    "a housemate's control": ({"decision": {"arm": "control"}}, ["control"]),
    "a control whose window had closed": ({"decision": {"arm": "control"}, "send": {"sent_at": T("2026-02-15")}}, []),
    "a control of another action": ({"decision": {"arm": "control", "action_id": "other"}}, []),
    "a control named by its decision": (
        {"decision": {"arm": "control"}, "send": {"action_id": None, "decision_id": "d1"}},
        ["control"],
    ),
    "several at once": ({"home": HELD, "consent": [], "suppression": {}}, ["consent", "holdout", "suppression"]),
}


@pytest.mark.parametrize("case", CASES)
def test_a_send_is_judged_by_what_was_in_force_and_on_file(violations, case):
    given, expected = CASES[case]
    assert violations(**given) == expected


@pytest.mark.parametrize(
    ("as_of", "has_consent", "waives_consent", "quarters"),
    [
        ("2026-04-07", True, False, 0),
        ("2026-04-08", True, False, 1),
        ("2026-04-08", False, False, 0),
        ("2026-04-08", False, True, 1),
    ],
)
def test_a_quarter_waits_a_week_and_for_a_missing_table(built_shop, as_of, has_consent, waives_consent, quarters):
    settings = {"as_of": as_of, "has_consent": has_consent, "waives_consent": waives_consent, "has_suppressions": True}
    with closing(ModelSql(built_shop)) as models:
        assert len(models.give(run_settings=pd.DataFrame([settings])).run("quarters_to_audit")) == quarters
