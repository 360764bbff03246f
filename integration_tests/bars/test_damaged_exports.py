"""One shop's exports are damaged in the ordinary ways, day after day."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest
from small_shop import (
    IDS,
    SUPPRESSED,
    UNSUBSCRIBED,
    WITHDRAWN,
    barred,
    clean_export,
    history,
    listed,
    people,
    rows,
    with_housemates,
    write,
)

LOST, ENDED = SUPPRESSED[:20], SUPPRESSED[20:24]
REGRANTED = WITHDRAWN[:3] + UNSUBSCRIBED[:3]
MISWRITTEN = dict(zip(people(220, 230), ["0000220.0", "222", "224.0", "000 0226", "'0000228"], strict=True))
NEVER_ENDS = dict(zip(people(230, 236), ["31-Dec-99", "01-Jan-70", "31-Dec-50"], strict=True))
SENDERS_WORDS = dict(zip(people(240, 246), ["Unsubscribed", "Marked Email as Spam", "spamreport"], strict=True))
OPENER, CLICKER, LEFT_IN_THE_REPEATED_HOUR, JOINED_IN_IT, BOUNCED, DECEASED, REMOVED, IN_SECOND_FILE = people(250, 266)


def second_export():
    export = clean_export()
    kept = rows(SUPPRESSED[20:], reason="bereavement", starts_at="2025-09-01")
    export["suppressions"] = pd.concat(
        [
            kept.assign(ends_at=["03-Nov-25" if text in ENDED else None for text in kept.customer_id]),
            rows([*MISWRITTEN.values(), "never bought"]),
            rows(NEVER_ENDS, starts_at="2025-09-01", ends_at=list(NEVER_ENDS.values())),
        ]
    )
    clocks_went_back = ["2025-10-26T00:40:00Z", "2025-10-26T01:10:00Z"]
    export["consent"] = pd.concat(
        [
            export["consent"].query("granted == 'yes'"),
            rows(REGRANTED, purpose="email", granted="yes", effective_at="2025-11-03T12:00:00Z"),
            rows(
                [LEFT_IN_THE_REPEATED_HOUR] * 2, purpose="email", granted=["yes", "no"], effective_at=clocks_went_back
            ),
            rows([JOINED_IN_IT] * 2, purpose="email", granted=["no", "yes"], effective_at=clocks_went_back),
        ]
    )
    words = SENDERS_WORDS | {OPENER: "Open", CLICKER: "Clicked Email", BOUNCED: "Bounced"}
    export["events"] = rows(words, occurred_at="2025-11-03 10:00", event=list(words.values()))
    export["customers"] = export["customers"].query("customer_id not in @LOST[:5]").assign(colour="blue")
    return export


@pytest.fixture(scope="module")
def damaged(first_day, tmp_path_factory):
    shop = first_day.copy(tmp_path_factory.mktemp("damaged"))
    write(shop, second_export())
    (shop.folder / "export/notes.txt").write_text("Exported on Tuesday.")
    run = shop.build(as_of="2025-11-04")
    return SimpleNamespace(shop=shop, run=run, barred=barred(shop), report=(shop.output / "report.html").read_text())


def test_exactly_those_barred_on_either_day_are_kept_off(damaged):
    suppressed = with_housemates([*SUPPRESSED, *MISWRITTEN, *NEVER_ENDS]) - with_housemates(ENDED) - set(LOST[:5])
    opted_out = {*WITHDRAWN, *UNSUBSCRIBED, *SENDERS_WORDS, LEFT_IN_THE_REPEATED_HOUR} - set(REGRANTED)
    assert damaged.barred == suppressed | opted_out
    assert len(listed(damaged.shop)) > 30


@pytest.mark.parametrize(
    "words", ["20 suppressions seen earlier", "27 withdrawals seen earlier", "27 unsubscribes seen"]
)
def test_what_the_export_has_lost_is_reported(damaged, words):
    assert words in damaged.run.log
    assert words in damaged.report
    assert damaged.run.warned() == ["suppressions_and_opt_outs_are_whole"]
    missing = pd.read_parquet(damaged.shop.output / "tables/missing_bars.parquet")
    assert set(missing.customer_id) == {*LOST, *WITHDRAWN, *UNSUBSCRIBED} - set(REGRANTED)


def test_senders_words_for_opens_and_clicks_are_features(damaged):
    features = damaged.shop.table("customer_features").set_index("customer_id")
    assert features.decayed_email_opens[OPENER] == pytest.approx(0.5 ** (1 / 30), abs=1e-5)
    assert features.decayed_email_clicks[CLICKER] == pytest.approx(0.5 ** (1 / 30), abs=1e-5)


@pytest.mark.parametrize("name", ["bounced", "colour", "notes.txt"])
def test_every_unused_word_column_and_file_is_named(damaged, name):
    assert f"not used: {name}." in damaged.run.log
    assert f"not used: {name}." in damaged.report


def third_export():
    export = second_export()
    export["customers"] = export["customers"].rename(columns={"household_id": "Household No"})
    export["customers"]["Do Not Mail"] = "no"
    export["actions"] = export["actions"].assign(discount=2, cooldown=30)
    export["assignments"] = rows(IDS[-2:], campaign_id="c", action_id="offer", assigned_at="2025-01-05")
    export["assignments"] = export["assignments"].assign(treated=[1, 0], randomized="no")
    export["events"] = rows([REMOVED], occurred_at="2025-11-04 10:00", event="Removed from list")
    return export


@pytest.fixture(scope="module")
def blocked(damaged, tmp_path_factory):
    shop = damaged.shop.copy(tmp_path_factory.mktemp("blocked"))
    export = third_export()
    export["suppressions"] = pd.concat([export["suppressions"], rows([DECEASED])])
    opens = rows(IDS[-20:], occurred_at="2025-11-04 10:00", event="open")
    export["events"] = pd.concat([export["events"], opens, rows(IDS[-1:], event="Unsubscribed")])
    purposes = {"purpose": ["do_not_contact", "email_marketing", "email_marketing"], "granted": ["yes", "yes", "no"]}
    export["consent"] = pd.concat([export["consent"], rows(IDS[-3:], effective_at="2025-06-01", **purposes)])
    write(shop, export | {"suppressions (1)": rows([IN_SECOND_FILE])})
    return SimpleNamespace(shop=shop, run=shop.attempt("build", as_of="2025-11-05"))


@pytest.mark.parametrize(
    "words",
    [
        "file suppressions (1).csv could be an opt-out",
        "column Household No could be a household, but no rule reads it. Name it in columns.customers.household_id",
        "column Do Not Mail could be an opt-out",
        "column discount could be a cost",
        "column cooldown could be a limit",
        "column randomized could be a design",
        "word removed from list could be an opt-out",
        "word do_not_contact could be an opt-out",
        "word email_marketing could be an opt-out",
        "1 rows of the opt-out unsubscribed cannot be used",
    ],
)
def test_what_could_bear_on_a_rule_stops_the_list(blocked, words):
    assert blocked.run.failed() == ["inputs_are_fit_to_publish_from"]
    assert words in blocked.run.log
    assert words in (blocked.shop.output / "report.html").read_text()


def test_a_blocked_run_leaves_no_list_to_send_and_no_history(damaged, blocked):
    assert list(blocked.shop.output.rglob("contact_list*")) == []
    assert blocked.shop.table("contact_list").empty
    assert "List: BLOCKED. There is no contact_list.csv to send." in blocked.run.log
    assert history(blocked.shop) == history(damaged.shop)
    assert listed(blocked.shop, "lists/2025-11-04.csv").equals(listed(damaged.shop))


def unsuppress(shop, **arguments):
    arguments = {"by": "the CRM team", "reason": "it was the wrong person's"} | arguments
    return shop.attempt("run-operation", "unsuppress", "--args", json.dumps(arguments))


def test_the_right_run_follows_with_the_bereavement_that_only_the_blocked_one_saw(damaged, blocked, tmp_path):
    shop, freed = blocked.shop.copy(tmp_path), LOST[-1]
    assert "has no remembered suppression" in unsuppress(shop, customer=WITHDRAWN[-1]).log
    assert unsuppress(shop, customer=[freed, SUPPRESSED[-1]]).code == 0  # the export still has the second
    export = third_export()
    export["suppressions"] = pd.concat([export["suppressions"], rows([IN_SECOND_FILE])])
    write(shop, export | {"suppressions (1)": rows([IN_SECOND_FILE])})
    shop.build(
        "--select",
        "+published_list",
        as_of="2025-11-05",
        columns={
            "customers": {"household_id": "Household No"},
            "actions": {"discount_cost": "discount", "cooldown_days": "cooldown"},
            "assignments": {"randomised": "randomized"},
        },
        values={"events": {"event": {"Removed from list": "unsubscribe"}}},
        ignore=["suppressions (1).csv", "customers.Do Not Mail"],
    )
    newly = with_housemates([DECEASED, IN_SECOND_FILE]) | {REMOVED}
    assert barred(shop) == (damaged.barred | newly) - with_housemates([freed])
    lifted = shop.table("main_state.bar_end_log where ended_because = 'lifted' order by customer_id")
    assert lifted[["customer_id", "decided_by"]].to_numpy().tolist()[0] == [freed, "the CRM team"]


def test_a_table_of_current_suppressions_may_lose_a_row_but_not_many(first_day, tmp_path):
    shop, export = first_day.copy(tmp_path), clean_export()
    shop.settings |= {"current_suppressions_only": True, "as_of": "2025-11-04"}
    write(shop, export | {"suppressions": export["suppressions"][20:]})
    assert "has lost 20 of the 50 rows in force" in shop.attempt("run", "--select", "+published_list").log
    assert not (shop.output / "contact_list.csv").exists()
    write(shop, export | {"suppressions": export["suppressions"][1:]})
    shop.dbt("run", "--select", "+published_list")
    assert barred(shop) == barred(first_day) - with_housemates(SUPPRESSED[:1])
