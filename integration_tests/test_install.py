"""nextbest outside its checkout: from a wheel, from a git URL, and as a package of a parent dbt project."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import yaml
from workspace import DBT, ROOT

PARENT = Path(__file__).with_name("parent_project")
MOTORING = ("vehicle", "mot_", "_mot", "fuel", "bike", "cycling", "service", "member", "plug_in")


def run(*command, cwd=None, site=None, succeeds=True):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("NEXTBEST_DB", "DBT_", "GIT_"))}
    env |= {"DO_NOT_TRACK": "1", "DBT_USE_COLORS": "false", "PYTHONPATH": str(site or "")}
    done = subprocess.run(command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert (done.returncode == 0) == succeeds, done.stdout[-4000:]
    return done.stdout


def pip(command, *arguments):
    run(sys.executable, "-m", "pip", command, "--no-deps", "--no-index", "--no-build-isolation", *arguments)


def install(requirement, site):
    pip("install", "--no-compile", "--upgrade", "--target", site, requirement)
    found = run(sys.executable, "-c", "import nextbest; print(nextbest.DBT_PROJECT)", cwd=site.parent, site=site)
    assert Path(found.strip()) == site / "nextbest/dbt"
    return site


def contents(site):
    files = (path for path in (site / "nextbest").rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(site): path.read_bytes() for path in files}


def query(project, sql):
    with duckdb.connect(project / "nextbest.duckdb") as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree's tracked files."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", "--initial-branch", "main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Release", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", "--wheel-dir", folder, repository)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("from_wheel") / "site")


@pytest.fixture(scope="module")
def from_git(repository, tmp_path_factory):
    return install(f"git+{repository.as_uri()}", tmp_path_factory.mktemp("from_git") / "site")


@pytest.fixture(scope="module")
def grocer(from_wheel, tmp_path_factory):
    """A project made by init from four exports. A coupon makes half of those who get it buy; odd ids have consented."""
    home = tmp_path_factory.mktemp("grocer")
    (exports := home / "my {{ exports }}").mkdir()
    treated = "i % 4 < 2"
    tables = {
        "orders": f"""
            select i as customer_id, current_date - ago::int as ordered_at, 10 + i % 9 as amount
            from range(600) as t (i), range(1, 700) as u (ago)
            where ago < 100 + i and md5_number(concat(i, ' ', ago)) % 20 = 0 or ago = 38 and {treated} and i % 8 < 4""",
        "assignments": f"""
            select 'spring' as campaign_id, 'coupon' as action_id, i as customer_id, current_date - 40 as assigned_at,
            {treated} as treated from range(600) as t (i)""",
        "actions": """
            select 'coupon' as action_id, 'email' as channel, 7 as window_days, 5 as margin, 0.1 as contact_cost""",
        "consent": """
            select i as customer_id, 'email' as purpose, i % 2 = 1 as granted, date '2020-01-01' as effective_at
            from range(600) as t (i)""",
    }
    for name, select in tables.items():
        duckdb.sql(select).write_csv(str(exports / f"{name}.csv"))
    run(from_wheel / "bin/nextbest", "init", "shop", "--input-dir", exports.name, cwd=home, site=from_wheel)
    settings = home / "shop/dbt_project.yml"
    edited = settings.read_text().replace("# waive: []", "waive: [suppressions]")
    settings.write_text(edited.replace("# learner: stack", "learner: t_learner"))
    (scheduler := home / "cron/job").mkdir(parents=True)
    place = ["--project-dir", "../../shop", "--profiles-dir", "../../shop"]
    run(DBT, "build", "--exclude-resource-type", "unit_test", *place, cwd=scheduler, site=from_wheel)
    return home / "shop"


def test_a_wheel_takes_a_grocer_from_init_to_a_list(grocer):
    listed = duckdb.read_csv(str(grocer / "output/contact_list.csv")).df()
    assert 200 < len(listed) <= 300
    assert (listed.customer_id % 2 == 1).all()
    [(effect,)] = query(grocer, "select average_effect from action_evidence")
    assert effect == pytest.approx(0.5 * 0.95**7, abs=0.1)


def test_a_grocer_sees_no_motoring_column(grocer):
    columns = duckdb.read_parquet(str(grocer / "output/tables/customer_features.parquet")).columns
    assert "total_spend" in columns
    assert [name for name in columns if any(word in name for word in MOTORING)] == []


def test_a_run_from_another_directory_keeps_everything_in_the_project(grocer):
    assert list((grocer.parent / "cron/job").iterdir()) == []
    assert query(grocer, "select count(*) > 200 from main_state.decision_log") == [(True,)]


def test_deps_clean_and_an_upgrade_harm_neither_project_nor_package(grocer, wheel, from_wheel):
    installed = contents(from_wheel)
    for command in ("deps", "clean"):
        run(DBT, command, cwd=grocer, site=from_wheel)
    assert contents(from_wheel) == installed
    linked = grocer / "dbt_packages/nextbest"
    (from_wheel / "nextbest/dbt/models/of_an_old_version.sql").touch()
    assert (linked / "models/of_an_old_version.sql").exists()
    install(wheel, from_wheel)
    assert not (linked / "models/of_an_old_version.sql").exists()
    assert (linked / "dbt_project.yml").exists()


def test_a_git_url_installs_what_the_wheel_does(from_git, from_wheel):
    assert contents(from_git) == contents(from_wheel)
    tracked = run("git", "ls-files", "analyses", "macros", "models", "seeds", "tests", cwd=ROOT).splitlines()
    assert [name for name in tracked if (ROOT / name).exists() != (from_git / "nextbest/dbt" / name).exists()] == []


@pytest.fixture(scope="module")
def parent(repository, from_git, tmp_path_factory):
    """A project with models, seeds and vars of its own. It is documented on an empty database, and then built."""
    folder = tmp_path_factory.mktemp("parent")
    shutil.copytree(PARENT, folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "profiles.yml", folder)
    packages = {"packages": [{"git": repository.as_uri(), "revision": "main", "warn-unpinned": False}]}
    (folder / "packages.yml").write_text(yaml.safe_dump(packages))
    run(DBT, "deps", cwd=folder, site=from_git)
    run(DBT, "docs", "generate", cwd=folder, site=from_git)
    shutil.copy(folder / "target/manifest.json", folder / "documented.json")
    query(folder, """
        create schema crm;
        create table crm.opt_ins as
        select i as member, 'post' as purpose, i % 3 > 0 as granted, date '2020-01-01' as effective_at
        from range(2000) as t (i)""")  # fmt: skip
    run(DBT, "build", "--exclude-resource-type", "unit_test", cwd=folder, site=from_git)
    return folder


def test_every_model_compiles_and_is_documented_before_any_build(parent):
    models = [
        n
        for n in json.loads((parent / "documented.json").read_text())["nodes"].values()
        if n["resource_type"] == "model"
    ]
    assert {"contact_list", "features_support"} <= {model["name"] for model in models}
    assert all(model["compiled"] for model in models)


def test_a_parent_supplies_models_sources_and_seeds(parent):
    listed = duckdb.read_csv(str(parent / "output/contact_list.csv")).df()
    assert set(listed.action_id) == {"apology"}
    assert (listed.customer_id % 3 > 0).all()
    assert 100 < len(listed) <= 150  # max_sends in the parent's seed of channels
    assert query(parent, "select count(*) from orders") == query(parent, "select count(*) from staged_orders")
    assert query(parent, "select protected from input_manifest where table_name = 'customers'") == [('["star_sign"]',)]


def test_scoped_settings_win_over_the_parents_own_vars_and_choose_the_history(parent):
    assert query(parent, "select budget, learner, state_schema from run_settings") == [(900, "t_learner", "main_state")]
    assert query(parent, "select count(*) > 100 from main_state.decision_log") == [(True,)]


def test_a_parents_family_is_trained_on_and_monitored(parent):
    [(driver,)] = query(parent, "select max_by(feature, uplift_importance) from uplift_drivers")
    assert driver == "tickets_365d"
    assert query(parent, "select status from feature_drift where feature = 'tickets_365d'") == [("ok",)]
    assert query(parent, "select distinct message from leakage_checks where family = 'features_support'") == [(None,)]
    assert query(parent, "select count(*) > 0 from lift_by_feature where features = 'order_count'") == [(True,)]


def test_a_parent_can_pause_an_action(parent, from_git):
    arguments = "{action: apology, by: ops, reason: out of stamps}"
    run(DBT, "run-operation", "pause", "--args", arguments, cwd=parent, site=from_git)
    assert query(parent, "select subject, event from main_state.control_log") == [("apology", "pause")]


def test_leaks_and_repeats_in_a_parents_families_are_caught(parent, from_git):
    """One feature reads the future of the parent's own model, and one counts the reference date's orders."""
    family = (parent / "models/features_support.sql").read_text()
    leaky = family.replace("tickets.known_on < spine.as_of", "true").replace("orders.known_on <", "orders.known_on <=")
    (parent / "models/features_support.sql").write_text(leaky)
    (parent / "models/features_twice.sql").write_text("select *, 1 as one from {{ ref('feature_spine') }}, range(2)")
    selected = ["leakage_checks", "no_feature_reads_the_future"]
    log = run(DBT, "build", "--select", *selected, cwd=parent, site=from_git, succeeds=False)
    assert "features_support reads the future" in log
    found = query(parent, "select distinct family, message from leakage_checks where message is not null")
    assert {family for family, _ in found} == {"features_support", "features_twice"}
    assert "features_twice returns several rows" in log
    assert any("tickets_365d, order_days changed" in message for _, message in found)
