"""The leakage test, with faulty feature families and honest ones that look like them, in one copy of the demo."""

import re

import pytest

TEST = "no_feature_reads_the_future"
SPINE, ORDERS = "{{ ref('feature_spine') }}", "{{ ref('staged_orders') }}"


def counting(table, condition="known.known_on < spine.as_of", value="count(*)"):
    return f"""
        select spine.customer_id, spine.as_of, {value} as FEATURE
        from {SPINE} as spine
        join {table} as known on spine.customer_id = known.customer_id and {condition}
        group by all"""


def conversions_either_side(action):
    near = f"known.action_id = '{action}' and known.known_on between spine.as_of - 7 and spine.as_of + 7"
    return counting("{{ ref('staged_conversions') }}", near)


# Each family's SQL, and what its message must say.
FAULTY = {
    "any_date": (counting(ORDERS, "true"), "reads the future: "),
    "same_day": (counting(ORDERS, "known.known_on <= spine.as_of"), "FEATURE changed when data from"),
    "later_end": (
        counting("{{ ref('staged_memberships') }}", value="count(known.ended_on)"),
        "future: FEATURE changed",
    ),
    "rare_conversions": (conversions_either_side("rare_offer"), "FEATURE changed when data from 2025-11-03 on"),
    "own_conversions": (conversions_either_side("own_offer"), "FEATURE changed when data from 2026-01-26 on"),
    "rare_assignments": (
        counting(
            "{{ ref('staged_assignments') }}", "known.known_on <= spine.as_of and known.action_id = 'quiet_offer'"
        ),
        "FEATURE changed when data from 2025-12-01 on",
    ),
    "forgets_as_of": (
        f"""with totals as (
            select spine.customer_id, max(orders.amount) as FEATURE
            from {SPINE} as spine
            join {ORDERS} as orders on spine.customer_id = orders.customer_id and orders.known_on < spine.as_of
            group by spine.customer_id
        )
        select * from {SPINE} left join totals using (customer_id)""",
        "mixes dates: FEATURE changed",
    ),
    "twice": (f"select *, 1 as FEATURE from {SPINE}, range(2) as copies (FEATURE_copy)", "returns several rows"),
    "undated": (counting("{{ ref('current_customers') }}", "true"), "current_customers has no known_on"),
    "qualified": (counting("main.staged_orders"), "reads main.staged_orders directly. Use ref()"),
    "bare": (counting("Staged_Orders"), "reads Staged_Orders directly. Use ref()"),
    "quoted": (counting('"main" . "staged_orders"'), '"staged_orders" directly. Use ref()'),
    "by_macro": (counting("{{ our_orders() }}"), "reads staged_orders directly. Use ref()"),
    "from_file": (counting("read_parquet('exports/orders.parquet')"), "read_parquet(orders.parquet) directly"),
    "bare_file": (counting("'exports/orders.parquet'"), "reads orders.parquet directly"),
    "after_comma": (counting(f"(select b.* from {ORDERS} as a, staged_events as b)"), "reads staged_events directly"),
    "bracketed": (counting("(from (staged_orders join staged_sites using (site_id)))"), "staged_orders, staged_sites"),
    "own_name": ("with staged_orders as (from staged_orders)" + counting("staged_orders"), "staged_orders directly"),
}
HONEST = {
    "table_names": f"""
        -- from main.staged_orders, which isn't read
        with recursive staged_orders (customer_id, known_on, staged_events) as materialized (
            select customer_id, known_on, 'it''s from staged_events' from {ORDERS} /* join staged_bikes */
        ),
        "Steps" as (select 1 as n union all select n + 1 from steps where n < 2)
        select
            spine.customer_id,
            spine.as_of,
            count(staged_bikes.staged_events) as FEATURE,
            max(extract(month from staged_bikes.known_on)) as staged_vehicles,
            bool_or(trim('i' from staged_events) is distinct from staged_events) as "from staged_sites"
        from {SPINE} as spine, steps, (values (1), (2)) as pair (k), lateral (select k as j), unnest([1, 2]) as u (i)
        join staged_orders as staged_bikes on i in (1, 2) and [i, i] = [1, i]
        where spine.customer_id = staged_bikes.customer_id and staged_bikes.known_on < spine.as_of
        group by spine.customer_id, spine.as_of""",
    "past_conversions": counting("{{ ref('staged_conversions') }}"),
    "past_assignments": counting("{{ ref('staged_assignments') }}"),
    "other_customers": f"""
        select customer_id, as_of, avg(order_count) over (partition by as_of) as FEATURE
        from {SPINE} join {{{{ ref('features_rfm') }}}} using (customer_id, as_of)""",
}

# Three campaigns of one customer each, on dates of their own. Nobody else would put these customers in the sample.
RARE_CAMPAIGNS = """
    create temporary table rare as
    select * from (
        select customer_id, row_number() over (order by customer_id desc) as n
        from current_customers anti join leakage_sample using (customer_id)
    )
    join (
        values
            (1, 'rare_offer', date '2025-11-03'),
            (2, 'quiet_offer', date '2025-12-01'),
            (3, 'own_offer', date '2026-01-26')
    ) as t (n, action_id, day) using (n);
    insert into staged_actions
    select actions.* replace (rare.action_id as action_id) from rare, (from staged_actions limit 1) as actions;
    insert into main_demo_state.decision_log by name
    select customer_id, action_id, day as as_of, 'treated' as arm from rare where n = 3;
    create table more_assignments as from staged_assignments union all by name
    select customer_id, action_id, day::timestamp as assigned_at, day as known_on, true as treated
    from rare where n < 3;
    create table more_conversions as from staged_conversions union all by name
    select customer_id, action_id, (day + 3)::timestamp as converted_at, day + 3 as known_on from rare where n <> 2;
    create or replace view staged_assignments as from more_assignments;
    create or replace view staged_conversions as from more_conversions
"""


def family_file(workspace, name):
    return workspace.project_file(f"models/features/features_{name}.sql")


def messages(run):
    """What the test printed, by family."""
    return dict(re.findall(r"nextbest: features_(\w+) (.*)", run.log))


@pytest.fixture(scope="module")
def planted(demo, tmp_path_factory):
    workspace = demo.copy(tmp_path_factory.mktemp("leaks"))
    workspace.sql(RARE_CAMPAIGNS)
    workspace.project_file("macros/our_orders.sql").write_text("{% macro our_orders() %}staged_orders{% endmacro %}")
    for name, sql in (HONEST | {name: sql for name, (sql, _) in FAULTY.items()}).items():
        family_file(workspace, name).write_text(sql.replace("FEATURE", name))
    (workspace.output / "report.html").unlink()
    return workspace, workspace.attempt("build", "--select", "leakage_assignments+", "--exclude", "list_files+")


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_family_is_named_with_its_fault(planted, name):
    assert FAULTY[name][1].replace("FEATURE", name) in messages(planted[1])[name]


def test_no_honest_family_is_accused(planted):
    workspace, run = planted
    assert set(messages(run)) == set(FAULTY)
    assert {f"features_{name}" for name in HONEST} < set(workspace.table("leakage_checks").family)


def test_no_message_quotes_a_customer(planted):
    workspace, _ = planted
    words = set(re.findall(r"[\w-]+", " ".join(workspace.table("leakage_checks").message.dropna())))
    assert words.isdisjoint(workspace.table("current_customers").customer_id)


def test_a_leak_blocks_a_build_which_still_writes_the_report(planted):
    workspace, run = planted
    assert run.failed() == [TEST]
    assert run.statuses["recorded_history"] == "skipped"
    assert "features_forgets_as_of mixes dates" in (workspace.output / "report.html").read_text(encoding="utf-8")


def test_a_leak_blocks_a_run_without_tests(planted):
    run = planted[0].attempt("run", "--select", "recorded_history")
    assert run.failed() == ["recorded_history"]
    assert "features_same_day reads the future" in run.log


def test_dbt_test_judges_the_sql_as_it_is_now(planted):
    workspace, _ = planted
    for name in FAULTY:
        family_file(workspace, name).unlink()
    assert workspace.dbt("test", "--select", TEST).statuses[TEST] == "pass"

    family_file(workspace, "never_built").write_text(counting("staged_orders"))
    rfm = family_file(workspace, "rfm")
    rfm.write_text(rfm.read_text().replace("spine.as_of > orders.known_on", "spine.as_of >= orders.known_on"))
    run = workspace.attempt("test", "--exclude-resource-type", "unit_test")
    assert run.statuses[TEST] == "fail"
    assert set(messages(run)) == {"never_built", "rfm", "other_customers"}
