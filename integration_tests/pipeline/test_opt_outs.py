"""The list, the guardrails and the audit read a refusal alike, however it is written."""

import pandas as pd
import pytest

T = pd.Timestamp
GRANTED, SENT, LEFT, SENT_AGAIN = T("2026-01-01"), T("2026-06-08"), T("2026-06-09"), T("2026-06-10")
CHANNELS = {"email", "sms"}
BARS = ("purposes", "bars", "barred_ids", "opt_outs", "suppressions_on_file")
HOUSEHOLDS = ("current_customers", "seen_households", "known_households")
STOPS = {
    "email": {"email"},
    "sms": {"sms"},
    "all": CHANNELS,
    "marketing": CHANNELS,  # although somebody grants it
    "e-mail": CHANNELS,  # although somebody grants it
    "vehicle_data": set(),
    "surveys": set(),  # somebody grants it
    "phone": set(),  # it is in `channels`
}
EXPECTED = {f"{how} {name}": stops for how in ("withdrawal", "unsubscribe") for name, stops in STOPS.items()}
EXPECTED |= {"unsubscribe surveys": CHANNELS, "unsubscribe vehicle_data": CHANNELS}  # an event names a channel
EXPECTED |= {"complaint": CHANNELS, "email_open all": set()}


def pairs(rows, channel):
    return set(zip(rows.customer_id, rows[channel], strict=True))


@pytest.fixture
def refusals(model_sql):
    """Each customer is named for what they did on leaving, having consented to both channels."""
    done = pd.DataFrame({"customer_id": list(EXPECTED), "known_on": LEFT})
    done[["event", "channel"]] = done.customer_id.str.split(expand=True)
    everybody = done[["customer_id"]].merge(pd.DataFrame({"channel": sorted(CHANNELS)}), how="cross")
    grants = pd.concat(
        [everybody, pd.DataFrame({"customer_id": "other", "channel": ["marketing", "surveys", "e-mail"]})]
    )
    consent = [
        grants.assign(granted=True, effective_at=GRANTED, known_on=GRANTED),
        done[done.event == "withdrawal"].drop(columns="event").assign(granted=False, effective_at=LEFT),
    ]
    return model_sql.give(
        staged_actions=pd.DataFrame({"channel": sorted(CHANNELS)}),
        staged_channels=pd.DataFrame({"channel": ["phone"]}),
        staged_consent=pd.concat(consent).rename(columns={"channel": "purpose"}),
        staged_events=done[done.event != "withdrawal"].assign(occurred_at=LEFT, occurred_on=LEFT),
        staged_contacts=pd.concat(everybody.assign(sent_at=day, sent_on=day) for day in (SENT, SENT_AGAIN)),
        decision_log=everybody.assign(decision_id=everybody.index, as_of=SENT, arm="treated"),
        current_customers=done[["customer_id"]],
        staged_customers=done[["customer_id"]],
        staged_suppressions=[],
        bar_log=[],
    )


@pytest.mark.parametrize("is_waived", [False, True])
def test_the_list_and_the_audit_stop_the_same_channels(refusals, is_waived):
    expected = {(name, channel) for name, stops in EXPECTED.items() for channel in stops}
    if is_waived:
        settings = refusals.run("run_settings").assign(has_consent=False, waives_consent=True)
        refusals.give(run_settings=settings, staged_consent=[])
        expected = {pair for pair in expected if not pair[0].startswith("withdrawal")}
        expected |= {("unsubscribe surveys", channel) for channel in CHANNELS}  # nobody grants it now
    allowed = pairs(refusals.run(*BARS, "current_consent"), "purpose")
    assert {(name, channel) for name in EXPECTED for channel in CHANNELS} - allowed == expected
    found = refusals.run("household_history", "audited_sends", "send_violations")
    assert pairs(found, "channel") == expected
    assert set(zip(found.violation, found.sent_at, found.is_doubtful, strict=True)) == {("consent", SENT_AGAIN, False)}


def test_a_waived_tables_counts_are_empty_unless_something_is_found(model_sql):
    quarters = pd.DataFrame({"quarter": [T("2025-10-01"), T("2026-01-01")]})
    model_sql.give(
        run_settings=model_sql.run("run_settings").assign(has_consent=False, waives_consent=True),
        audited_sends=quarters,
        send_violations=quarters[1:].assign(violation="consent", is_doubtful=False),
    )
    audits = model_sql.run("new_audits").sort_values("quarter")
    assert audits.consent_violations.fillna(-1).tolist() == [-1, 1]
    assert audits.suppression_violations.tolist() == [0, 0]


def test_the_guardrails_count_the_same_refusals(refusals):
    complaint = {"customer_id": "withdrawal phone", "reason": "complaint", "channel": "all", "starts_at": LEFT}
    refusals.give(staged_suppressions=pd.DataFrame([complaint | {"starts_on": LEFT, "known_on": LEFT}]))
    rates = refusals.run(*BARS, "guardrails").set_index(["monitor", "subject"]).value
    for channel in CHANNELS:
        assert rates["unsubscribe_rate", channel] == pytest.approx(10 / len(EXPECTED))
        assert rates["complaint_rate", channel] == pytest.approx(2 / len(EXPECTED))


@pytest.mark.parametrize(
    ("exported", "logged", "protected", "findings"),
    [
        ({"dead": None, "widow": "h1"}, ["h1"], {"h1", "customer dead"}, {"dead": False, "widow": False}),
        ({"widow": "h1"}, ["h1"], {"h1"}, {"dead": False, "widow": False}),
        ({"widow": "h1"}, ["h1", "h2"], {"h1"}, {"dead": False, "widow": True}),
        ({"dead": "h2", "widow": "h1"}, ["h1", "h2"], {"h2"}, {"dead": False}),
        ({"son": "h1"}, ["h1"], {"h1"}, {"dead": False, "widow": False}),
    ],
    ids=["blanked", "left the export", "left, and had had two homes", "had moved out", "both left"],
)
def test_a_bereavement_protects_the_logged_household_on_the_list_and_in_the_audit(
    model_sql, exported, logged, protected, findings
):
    customers = pd.DataFrame(exported.items(), columns=["customer_id", "household_id"])
    model_sql.give(
        staged_customers=customers.assign(in_audience=True, known_on=GRANTED, effective_on=GRANTED),
        household_log=pd.DataFrame(
            {"customer_id": ["widow"] + ["dead"] * len(logged), "household_id": ["h1", *logged]}
        ),
        staged_suppressions=pd.DataFrame([{"customer_id": "dead", "known_on": GRANTED}]),
        staged_contacts=pd.DataFrame({"customer_id": ["dead", "widow"], "channel": "post"}).assign(
            sent_at=SENT, sent_on=SENT
        ),
    )
    assert set(model_sql.give(bar_log=[]).run(*HOUSEHOLDS, *BARS, "suppressed_households").household_id) == protected
    found = model_sql.run("household_history", "audited_sends", "send_violations")
    found = found[found.violation == "suppression"]
    assert sorted(zip(found.customer_id, found.is_doubtful, strict=True)) == sorted(findings.items())


@pytest.mark.parametrize("neighbours_home", ["h2", None], ids=["both blanked", "the whole column blanked"])
def test_a_widow_whose_own_household_is_blanked_stays_protected(model_sql, neighbours_home):
    names = ["dead", "widow", "neighbour"]
    customers = pd.DataFrame({"customer_id": names, "household_id": [None, None, neighbours_home]})
    model_sql.give(
        staged_customers=customers.assign(in_audience=True, known_on=GRANTED, effective_on=GRANTED),
        household_log=pd.DataFrame({"customer_id": names, "household_id": ["h1", "h1", "h2"]}),
        staged_suppressions=pd.DataFrame([{"customer_id": "dead", "known_on": GRANTED}]),
    )
    today = model_sql.run("current_customers")
    barred = model_sql.give(bar_log=[]).run(*HOUSEHOLDS, *BARS, "suppressed_households").household_id
    assert set(today.customer_id[today.household_id.isin(barred)]) == {"dead", "widow"}
