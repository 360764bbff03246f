import re
from datetime import date, timedelta
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from nextbest.report import figures, render

ATTACK = '"><img src=x onerror=alert(1)></svg><script>alert(1)</script> $\\frac$ {{ 7 * 7 }} 顧客'


def numbers(text):
    return [float(n.replace(",", "").replace("\N{MINUS SIGN}", "-")) for n in re.findall(r"\u2212?\d[\d,.]*", text)]


def cells(page, selector):
    rows = page.locator(f"{selector} tbody tr").evaluate_all(
        "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
    )
    return {row[0].strip(): row[1:] for row in rows}


def interval(row, name):
    return np.array([row[name], row[f"{name}_low"], row[f"{name}_high"]])


@pytest.fixture(params=["demo", "hillstrom"])
def built(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("width", [1280, 375])
def test_report_opens_offline_without_errors_and_fits_the_screen(built, open_page, width):
    page = open_page(built.output / "report.html", width)
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.faults == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("h1").inner_text().endswith("Monday 15 June 2026")
    assert (built.output / "report.html").stat().st_size < 500_000
    assert not re.search(r"\b(None|nan|inf)\b(?! is)|£", page.locator("body").text_content())


def test_figures_equal_the_tables(built, open_page):
    page = open_page(built.output / "report.html")
    for action in built.table("action_evidence").to_dict("records"):
        card = page.locator(f'[data-action="{action["action_id"]}"]')
        scale = 1 if action["action_id"] == "app_push" else 100
        for tile, name in zip(card.locator("dd").all(), ["average_effect", "top_decile_lift", "qini"], strict=False):
            assert numbers(tile.text_content()) == pytest.approx(
                scale * interval(action, name), abs=0.0051, rel=0.005 * (scale == 1)
            )
        assert card.locator("svg").count() >= 4
        assert cells(page, ".verdicts")[action["action_id"]][1] == action["summary"]

    ours = built.table("policy_value").set_index("policy").loc["nextbest"]
    shown = numbers(cells(page, ".policies")["This policy"][1])
    assert shown == pytest.approx(interval(ours, "profit_per_customer"), rel=0.005)

    earned = cells(page, ".earned")
    for action_id, months in (
        built.table("incrementality").dropna(subset="incremental_profit_high").groupby("action_id")
    ):
        reach = np.linalg.norm(months.incremental_profit_high - months.incremental_profit)
        expected = months.incremental_profit.sum() + np.array([0, -reach, reach])
        assert numbers(earned.pop(action_id)[0]) == pytest.approx(expected, abs=0.51)
    assert not earned


def test_first_screen_agrees_with_the_published_list(demo, open_page):
    page, sent = open_page(demo.output / "report.html"), pd.read_csv(demo.output / "contact_list.csv")
    cost = demo.sql("select sum(expected_cost) as cost from decisions where arm = 'treated'").cost[0]
    shown = [numbers(text)[0] for text in page.locator("#send dd").all_text_contents()]
    assert shown[:3] == pytest.approx([len(sent), cost, sent.expected_value.sum()], abs=0.51)
    by_action = {action: numbers(row[2])[0] for action, row in cells(page, ".verdicts").items()}
    assert {action: n for action, n in by_action.items() if n} == sent.action_id.value_counts().to_dict()
    assert numbers(" ".join(cells(page, ".funnel")["On the list"])) == [len(sent), len(sent)]


def test_customer_value_equals_the_tables(demo, open_page):
    page = open_page(demo.output / "report.html")
    channels = {name.split()[0]: row for name, row in cells(page, ".channels").items()}
    for row in demo.sql("select * from channel_rates where level <> reference_level").to_dict("records"):
        assert numbers(channels[row["level"]][1]) == pytest.approx(interval(row, "dropout_ratio"), rel=0.005)
    best = demo.sql("from forecaster_scorecard where forecaster = 'pareto_nbd' order by cutoff desc, customers desc")
    shown = numbers(page.locator(".scorecard .ours").first.inner_text())
    assert shown[:3] == pytest.approx(list(best.loc[0, ["customers", "mae", "rmse"]]), abs=0.00051)


def test_flat_experiment_gets_only_the_sections_it_has_data_for(hillstrom, open_page):
    page = open_page(hillstrom.output / "report.html")
    assert page.locator("section").evaluate_all("s => s.map(x => x.id)") == ["send", "earnings", "evidence", "health"]
    assert "makes no contact list" in page.locator(".banner").inner_text()
    assert page.locator(".monitors").count() == 0


def test_report_names_no_customer(demo):
    text = re.sub(r"<svg.*?</svg>|\d{4}-\d\d-\d\d-\w{8}", "", (demo.output / "report.html").read_text(), flags=re.S)
    ids = demo.sql("select customer_id from audience union select household_id from audience").customer_id
    assert not set(re.findall(r"\w+", text)) & set(ids)


def test_histogram_counts_every_scored_customer_in_the_right_bin(demo):
    scores = demo.sql("select action_id, uplift from customer_scores where uplift is not null")
    for action_id, bins in demo.sql("select * from uplift_histogram order by all").groupby("action_id"):
        uplift = scores.uplift[scores.action_id == action_id]
        below = [(uplift < edge).sum() for edge in bins.uplift_to[:-1]]
        assert list(bins.customers.cumsum()) == pytest.approx([*below, len(uplift)], abs=1)


def test_same_tables_give_the_same_page(demo, tables):
    assert render(tables) == (demo.output / "report.html").read_text(encoding="utf-8")


def test_users_text_stays_text(tables, open_page, tmp_path):
    for rows in tables.values():
        for row in rows:
            for name in row.keys() & {
                "action_id",
                "feature",
                "subject",
                "resource",
                "protected_group",
                "reason",
                "level",
            }:
                row[name] = row[name] and row[name] + ATTACK
    (tmp_path / "report.html").write_text(render(tables), encoding="utf-8")
    page = open_page(tmp_path / "report.html", 375)
    assert page.faults == []
    assert page.locator("img, script").count() == 0
    assert "mot_reminder" + ATTACK in cells(page, ".verdicts")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_report_with_no_data_is_one_section(tables):
    kept = {"run_settings", "check_results", "allocation_summary"}
    tables["allocation_summary"][0]["messages"] = 0
    html = render({name: rows if name in kept else [] for name, rows in tables.items()})
    assert re.findall(r'<section id="(\w+)"', html) == ["send"]
    assert "nothing to send" in html


def test_figures_that_could_not_be_estimated_do_not_stop_the_report(tables):
    for rows in tables.values():
        for row in rows:
            row.update({name: None for name in row if name.endswith(("_low", "_high"))})
    assert not re.search(r"\b(None|nan)\b(?! is)", render(tables))


def test_harmful_action_is_not_said_to_work(tables):
    for action in tables["action_evidence"]:
        action.update(verdict="average_only", average_effect=-0.02)
    assert "Works on average" not in render(tables)
    for action in tables["list_by_action"]:
        action["direction"] = -1
    assert "Harms on average" not in render(tables)


def test_trouble_is_on_the_first_screen_and_charted_over_time(tables, open_page, tmp_path):
    day = date(2026, 6, 15)
    reading = {"monitor": "calibration", "subject": "club_upgrade", "n": 900, "threshold": 0.03}
    tables["all_readings"] = [
        reading | {"as_of": day - timedelta(ago), "value": value, "status": status}
        for ago, value, status in [(14, 0.01, "ok"), (7, 0.02, "ok"), (0, 0.0812, "miscalibrated")]
    ]
    stop = {"event_number": 1, "as_of": day, "scope": "channel", "subject": "sms", "event": "stop"}
    tables["controls"] = tables["all_controls"] = [stop | {"decided_by": "nextbest", "reason": "complaints"}]
    tables["feature_drift"][0].update(status="retrain", psi=0.4)
    (tmp_path / "report.html").write_text(render(tables), encoding="utf-8")
    page = open_page(tmp_path / "report.html")
    assert page.locator(".alerts li").all_inner_texts() == [
        "Stop (channel: sms) since 15 June 2026: complaints",
        f"Customers have drifted for {tables['feature_drift'][0]['action_id']}.",
        "Recent predictions are off for club_upgrade.",
    ]
    assert "0.0812" in cells(page, ".monitors")["Calibration"][0]
    assert page.locator("#health svg").count() == 1


def test_chart_puts_points_where_its_axis_says_and_keeps_nothing_of_the_last(tables):
    rows = [row for row in tables["uplift_deciles"] if row["action_id"] == "mot_reminder"]
    card = render(tables).partition('data-action="mot_reminder"')[2]
    svg = ElementTree.fromstring(re.findall("<svg.*?</svg>", card)[1].replace("xlink:", ""))
    lines = [path for path in svg.iter("path") if "#e5e7eb" in path.get("style", "")]
    labels = [text for text in svg.iter("text") if "text-anchor: end" in text.get("style")]
    heights = [numbers(line.get("d"))[1] for line in lines]
    scale = np.polyfit(heights, [numbers(label.text)[0] for label in labels], 1)
    dots = [float(use.get("y")) for use in svg.iter("use") if "fill: #0072b2" in use.get("style")]
    assert np.polyval(scale, dots) == pytest.approx([100 * row["observed_lift"] for row in rows], abs=0.02)


@pytest.mark.parametrize(
    ("value", "text"),
    [(1234567.8, "1,234,568"), (0.012345, "0.0123"), (-2.5, "\u22122.50"), (-1e-12, "0"), (float("nan"), "\u2013")],
)
def test_numbers_are_written_plainly(value, text):
    assert figures.number(value) == text
