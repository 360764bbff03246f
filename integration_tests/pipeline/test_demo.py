"""The default build, against the simulator's truth and against calculations that share none of its SQL."""

import json
import re

import numpy as np
import pandas as pd
import profit
import pytest
import yaml
from baseline import features as baseline
from workspace import ROOT


@pytest.fixture(scope="module")
def retailer(demo):
    return demo.folder / "nextbest.duckdb.inputs/demo"


@pytest.fixture(scope="module")
def truth(demo, retailer):
    """Each past assignment with its true expected outcomes."""
    assignments = pd.read_parquet(retailer / "assignments")
    return assignments.merge(pd.read_parquet(retailer / "truth/assignments")).merge(demo.table("staged_actions"))


def test_a_healthy_build_warns_of_nothing_and_says_where_the_list_is(demo):
    log = (demo.folder / "build.log").read_text()
    assert "WARN=0 ERROR=0 SKIP=0" in log
    assert re.search(r"output/contact_list\.csv", log)
    assert "mot_reminder: fitting stack" in log
    published = pd.read_csv(demo.output / "contact_list.csv", dtype=str)
    assert sorted(published.decision_id) == sorted(demo.table("contact_list").decision_id)
    assert published.customer_id.str.startswith("0").any()


def test_the_list_earns_more_than_as_many_contacts_by_propensity_or_at_random(demo, retailer):
    """The rivals obey the same rules, limits and withholding, but spend nothing on tests."""
    options = profit.true_options(demo, retailer / "truth")
    options["luck"] = np.random.default_rng(0).random(len(options))
    ours = options[options.is_listed]
    for ranking in ("propensity", "luck"):
        rival = profit.greedy(options[~options.is_withheld], ranking, demo.table("limits"), most=len(ours))
        assert len(rival) == len(ours)
        assert ours.profit.sum() > max(0, rival.profit.sum())


def test_under_a_binding_budget_it_earns_twice_what_propensity_does(demo, retailer, tmp_path):
    workspace = demo.copy(tmp_path)
    workspace.sql("delete from main_demo_state.decision_log")
    workspace.dbt("run", "--select", "+published_list", budget=1000)
    budget = workspace.sql("select * from limit_use where kind = 'budget'").iloc[0]
    assert 995 < budget.used <= 1000
    assert budget.shadow_price > 0
    assert workspace.table("allocation_summary").gap_to_bound.item() < 0.02
    profits = profit.compare(workspace, retailer / "truth")
    assert profits["oracle"] > profits["nextbest"] > 2 * max(0, profits["greedy by propensity"])


def test_average_effects_match_the_truth_even_where_nothing_was_randomised(demo, truth):
    evidence = demo.table("action_evidence").set_index("action_id").sort_index()
    std_error = (evidence.average_effect_high - evidence.average_effect) / 1.96
    assert ((evidence.average_effect - truth.groupby("action_id").uplift.mean()).abs() < 3 * std_error).all()

    push = demo.sql("select treated, avg(outcome) as y from training_rows where action_id = 'app_push' group by 1")
    naive = push.y[push.treated].item() - push.y[~push.treated].item()
    assert naive > evidence.average_effect_high["app_push"]
    assert evidence.design["app_push"] == "observational"
    assert "observational" in evidence.summary["app_push"]
    balance = demo.table("covariate_balance")
    confounders = balance[balance.imbalance_before.abs() > 0.2]
    assert len(confounders) > 2
    assert confounders.imbalance_after.abs().max() < 0.1
    assert demo.table("sensitivity_bounds").sort_values("gamma").p_value_bound.is_monotonic_increasing


def test_verdicts_tell_real_rankings_from_an_action_that_does_nothing(demo):
    evidence = demo.table("action_evidence").set_index("action_id")
    assert set(evidence.verdict[["mot_reminder", "club_upgrade", "bike_service"]]) == {"ranks"}
    assert evidence.verdict["brand_newsletter"] == "no_effect_shown"
    assert set(evidence.evaluated_on) == {"out_of_time"}
    overlap = demo.sql("""
        select action_id from fitting_set group by 1
        having max(closes_on) filter (where trains_evaluation) > min(assigned_on) filter (where is_held_out)
    """)
    assert overlap.empty


def test_each_training_row_has_the_features_and_label_of_its_own_date(demo, retailer):
    rows = demo.sql("select * from training_set where action_id = 'bike_service' order by row_id limit 1500")
    orders = pd.read_parquet(retailer / "orders").drop_duplicates(["order_id", "line_id", "ordered_at", "amount"])
    orders["known_at"] = orders[["ordered_at", "loaded_at"]].max(axis=1)
    pairs = rows[["row_id", "customer_id", "assigned_at", "assigned_on"]].merge(orders.astype({"amount": float}))
    before = pairs[pairs.known_at < pairs.assigned_on]
    spend = before.groupby("row_id").amount.sum().reindex(rows.row_id, fill_value=0)
    assert rows.assigned_on.nunique() == 12
    np.testing.assert_allclose(rows.feature__total_spend, spend, atol=1e-6)

    in_window = (pairs.ordered_at >= pairs.assigned_at) & (pairs.ordered_at < pairs.assigned_on + pd.Timedelta(days=21))
    buyers = pairs.row_id[in_window & (pairs.category == "bike_service") & (pairs.amount >= 0)]
    assert len(buyers) > 20
    assert list(rows.outcome) == list(rows.row_id.isin(buyers))


def test_measured_profit_covers_the_true_profit(demo, truth):
    sent = truth[truth.treated & truth.randomised]
    true_profit = sent.uplift * sent.margin - sent.contact_cost - sent.discount_cost * sent.outcome_if_treated
    month = sent.assigned_at.dt.to_period("M").dt.to_timestamp().rename("month")
    months = true_profit.groupby([sent.action_id, month]).sum().rename("true").reset_index()
    months = months.merge(demo.table("incrementality")).dropna()
    assert len(months) > 60
    assert months.true.between(months.incremental_profit_low, months.incremental_profit_high).mean() > 0.87


def test_expected_value_follows_the_formula_and_the_verdict(demo):
    rows = demo.sql("""
        select scores.*, actions.*, candidates.expected_value as policy_value, evidence.verdict, evidence.average_effect
        from customer_scores as scores
        join staged_actions as actions using (action_id)
        join action_evidence as evidence using (action_id)
        join candidates using (customer_id, action_id)
    """)
    cost = rows.contact_cost + rows.discount_cost * rows.outcome_if_treated
    np.testing.assert_allclose(rows.expected_value, rows.uplift * rows.margin - cost, atol=1e-9)
    used = np.select([rows.verdict == "ranks", rows.verdict == "average_only"], [rows.uplift, rows.average_effect], 0)
    np.testing.assert_allclose(rows.policy_value, used * rows.margin - cost, atol=1e-9)
    assert len(rows) == 7 * len(demo.table("customer_features"))


def test_segments_are_borne_out_by_the_truth(demo, retailer):
    true = pd.read_parquet(retailer / "truth/effects")[["customer_id", "action_id", "eligible", "uplift"]]
    rows = demo.table("customer_scores").drop(columns="uplift").merge(true).query("eligible")
    assert set(rows.segment[rows.action_id == "brand_newsletter"]) == {"uncertain"}
    mot = rows[rows.action_id == "mot_reminder"]
    persuadable = mot.segment == "persuadable"
    assert mot.uplift[persuadable].mean() > 2 * mot.uplift[~persuadable].mean()
    assert (rows.segment[rows.action_id == "bike_service"] == "do_not_disturb").mean() < 0.01


def test_logged_probabilities_are_the_real_ones(demo):
    decisions = demo.table("decisions")
    assert decisions.household_id.is_unique
    for _, group in decisions.groupby(decisions.chosen_by == "explore"):
        chance = group.probability.iloc[0]
        assert (group.arm == "treated").mean() == pytest.approx(chance, abs=3.5 * np.sqrt(0.25 / len(group)))
    assert (decisions.arm == "holdout").mean() == pytest.approx(0.05, abs=0.01)

    # Each test decision stands for 1 / selection_probability of those who were eligible.
    newsletter = decisions[decisions.action_id == "brand_newsletter"]
    eligible = demo.sql("select 1 from candidates where action_id = 'brand_newsletter' and excluded_because is null")
    assert set(newsletter.chosen_by) == {"explore"}
    assert (newsletter.arm != "holdout").sum() <= 2000
    assert (1 / newsletter.selection_probability).sum() == pytest.approx(len(eligible), rel=0.07)


def test_the_funnel_and_the_fairness_audit_add_up(demo, retailer):
    funnel, contacts = demo.table("exclusion_funnel"), demo.table("contact_list")
    assert set(funnel.groupby("action_id").customers.sum()) == {len(demo.table("customer_features"))}
    assert funnel.customers[funnel.step == "sent"].sum() == len(contacts)
    customers = pd.read_parquet(retailer / "customers").drop_duplicates("customer_id")
    rates = customers.customer_id.isin(contacts.customer_id).groupby(customers.gender).mean()
    audit = demo.sql("select * from fairness_audit where attribute = 'gender'").set_index("protected_group")
    np.testing.assert_allclose(audit.contact_rate[rates.index], rates, atol=1e-6)
    assert not {"gender", "date_of_birth"} & set(demo.table("feature_catalog").feature)


def test_the_pipeline_never_reads_the_truth(demo):
    assert demo.sql("select * from input_manifest where select_sql like '%/truth/%'").empty
    assert not demo.sql("select * from input_manifest where select_sql like '%/orders/%'").empty


def test_every_model_and_published_column_is_described(demo):
    nodes = json.loads((demo.folder / "target/manifest.json").read_text())["nodes"].values()
    models = {node["name"]: node for node in nodes if node["resource_type"] == "model"}
    assert [name for name, model in models.items() if not model["description"]] == []
    state = yaml.safe_load((ROOT / "models/state.yml").read_text())["sources"][0]["tables"]
    logs = {table["name"]: {column["name"] for column in table["columns"]} for table in state}
    logs["decisions"] = logs["decision_log"]
    features = set(re.findall(r"`([^`]+)`", (ROOT / "docs/features.md").read_text()))
    for path in (demo.output / "tables").glob("*.parquet"):
        described = {name for name, column in models[path.stem]["columns"].items() if column["description"]}
        missing = set(pd.read_parquet(path).columns) - described - logs.get(path.stem, set())
        if path.stem == "customer_features":
            patterns = [re.sub(r"<\w+>", r"\\w+", re.escape(name)) for name in features]
            missing = {name for name in missing if not any(re.fullmatch(pattern, name) for pattern in patterns)}
        assert not missing, path.stem


def test_every_feature_equals_the_pandas_baselines(demo, retailer):
    tables, ours = baseline.load(retailer), demo.sql("from customer_features order by customer_id")
    theirs = baseline.features(tables, pd.Timestamp(demo.settings["as_of"]), tables["customers"].index)
    assert set(theirs) == set(ours) - {"customer_id", "as_of"}
    for name in theirs:
        if pd.api.types.infer_dtype(theirs[name]) == "string":
            assert list(ours[name].fillna("")) == list(theirs[name].fillna("")), name
        else:
            np.testing.assert_allclose(ours[name].astype(float), theirs[name].astype(float), atol=1e-3, err_msg=name)


def test_data_flows_through_the_folders_in_the_order_that_the_manual_gives(demo):
    order = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    nodes = json.loads((demo.folder / "target/manifest.json").read_text())["nodes"]
    place = {key: order.index(node["fqn"][1]) for key, node in nodes.items() if node["resource_type"] == "model"}
    edges = [(parent, key) for key in place for parent in nodes[key]["depends_on"]["nodes"] if parent in place]
    assert [edge for edge in edges if place[edge[0]] > place[edge[1]]] == []
