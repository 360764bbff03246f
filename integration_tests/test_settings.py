"""Settings: what is refused and how it is explained, where paths start from, and what `nextbest init` writes."""

import re
from datetime import date
from pathlib import Path

import pytest
import yaml
from dbt.clients.jinja import get_rendered
from workspace import ROOT, Workspace

from nextbest import UserError
from nextbest.cli import main
from nextbest.project import read_settings
from nextbest.settings import SECTIONS, Settings, parse

TRIAL = {"path": "trial.csv", "treatment": "arm", "control": "none", "outcome": "bought"}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"budget": True}, "budget cannot be True. It should be a number."),
        ({"budget": "£500"}, "budget cannot be '£500'. It should be a valid number"),
        ({"budget": float("nan")}, "budget cannot be nan"),
        ({"holdout_share": 5}, "holdout_share cannot be 5. It should be less than 1."),
        ({"psi_warn": 0}, "psi_warn cannot be 0. It should be greater than 0."),
        ({"psi_fail": -1}, "psi_fail cannot be -1. It should be greater than 0."),
        ({"psi_warn": 0.3, "psi_fail": 0.25}, "psi_warn (0.3) cannot be above psi_fail (0.25)."),
        ({"as_of": 1781481600}, "such as 2026-06-15"),
        ({"as_of": 0}, "such as 2026-06-15"),
        ({"as_of": "2026-06-15 09:30:00"}, "no time of day"),
        ({"as_of": "2026-06-15T00:00:00+01:00"}, "no time of day"),
        ({"as_of": "04/03/2026"}, "such as 2026-06-15"),
        ({"timezone": "Europe/Londn"}, "such as Europe/London."),
        ({"timezone": "america/new york"}, "such as America/New_York."),
        ({"timezone": "Europe"}, "It should be the name of a time zone"),
        ({"timezone": 1}, "It should be the name of a time zone"),
        ({"learner": "xlearner"}, "Did you mean x_learner?"),
        ({"retrain": True}, "It should be 'auto' or 'now'."),
        ({"waive": "suppression"}, "Did you mean suppressions?"),
        ({"input_dir": ""}, "input_dir cannot be ''. It is empty"),
        ({"input_dir": None}, "input_dir is empty"),
        ({"inputs": {}}, "inputs is empty"),
        ({"inputs": {"orders": ""}}, "inputs.orders cannot be ''"),
        ({"eligibility": "order_count > 2"}, "It should be a mapping"),
        ({"lift_by": [["a", "b", "c"]]}, "lift_by cannot be ['a', 'b', 'c']"),
        ({"experiment": TRIAL | {"outcome": True}}, "put it in quotes"),
        ({"experiment": TRIAL | {"randomized": False}}, "Did you mean randomised?"),
        ({"experiment": {k: v for k, v in TRIAL.items() if k != "control"}}, "experiment.control is required"),
        ({"formats": {"orders": {"dates": "dd/mm/yyyy"}}}, "formats.orders.dates is not a setting. Did you mean date?"),
    ],
)
def test_a_bad_setting_is_refused_in_one_plain_line(given, expected):
    with pytest.raises(UserError, match=re.escape(expected)) as refusal:
        parse(given)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("as_of", [20260615, "20260615", "2026-06-15", "2026-06-15 00:00:00", date(2026, 6, 15)])
def test_a_date_is_read_as_schedulers_write_it(as_of):
    assert parse({"as_of": as_of}).as_of == date(2026, 6, 15)


@pytest.mark.parametrize(
    ("given", "limits"),
    [
        ({}, (0.2, 0.25)),
        ({"psi_fail": 0.5}, (0.2, 0.5)),
        ({"psi_fail": 0.1, "psi_warn": None}, (0.1, 0.1)),
        ({"psi_warn": 0.4}, (0.4, 0.4)),
    ],
)
def test_an_unset_drift_limit_gives_way_to_the_one_that_is_set(given, limits):
    settings = parse(given)
    assert (settings.psi_warn, settings.psi_fail) == limits


def test_text_from_an_environment_variable_means_what_it_says():
    settings = parse({"budget": "500", "experiment": TRIAL | {"randomised": "false", "exclude": "spend"}})
    assert (settings.budget, settings.experiment.randomised, settings.experiment.exclude) == (500, False, ["spend"])


def parent(folder, **variables):
    (folder / "dbt_project.yml").write_text(yaml.safe_dump({"name": "shop", "vars": variables}))
    return folder


@pytest.mark.parametrize(
    ("variables", "command_line", "expected"),
    [
        ({"nextbest": {"holdout": 0.1}}, [], "Did you mean holdout_share?"),
        ({"budgte": 500}, [], "Did you mean budget?"),
        ({}, ["retrian"], "Did you mean retrain?"),
        ({"next_best": {"input_dir": "data"}}, [], "Did you mean nextbest?"),
        ({}, ["nextbest"], "Give the settings bare"),
    ],
)
def test_a_parents_misspelling_is_refused(tmp_path, variables, command_line, expected):
    with pytest.raises(UserError, match=re.escape(expected)):
        read_settings({}, parent(tmp_path, **variables), command_line)


def test_a_var_like_a_setting_is_the_parents_own_once_its_code_reads_it(tmp_path):
    parent(tmp_path, time_zone="UTC", start_date="2020-01-01", dbt_utils={"quoting": True})
    with pytest.raises(UserError, match=r"^time_zone is not a setting. Did you mean timezone\?$"):
        read_settings({}, tmp_path, [])
    (tmp_path / "models").mkdir()
    (tmp_path / "models/clock.sql").write_text("select '{{ var(\"time_zone\") }}' as zone")
    assert read_settings({}, tmp_path, []).is_demo


def test_paths_start_from_where_they_were_written(tmp_path):
    given = {"input_dir": "data", "output_dir": "out", "inputs": {"orders": "sales.csv", "consent": "crm.opt_ins"}}
    settings = read_settings(given, parent(tmp_path), ["output_dir"])
    assert (settings.input_dir, settings.output_dir) == (tmp_path / "data", Path.cwd() / "out")
    assert settings.inputs == {"orders": str(tmp_path / "sales.csv"), "consent": "crm.opt_ins"}


def test_features_may_be_named_as_the_header_spells_them(tmp_path):
    given = {
        "lift_by": ["Zip Code", ["RECENCY", "lastVisit"]],
        "experiment": TRIAL | {"measured_before": ["Prior Spend"]},
    }
    settings = read_settings(given, parent(tmp_path), [])
    assert settings.lift_by == ["zip_code", ("recency", "last_visit")]
    assert settings.experiment.measured_before == ["prior_spend"]


@pytest.mark.parametrize(
    ("name", "words"), [("publish:false", "with a space after the colon"), ("dry_run", "Did you mean publish: false")]
)
def test_a_mistyped_draft_is_refused_even_in_a_parent_project(name, words):
    with pytest.raises(UserError, match=words):
        parse({}, shared_names=[name])


def test_dbt_stops_with_every_fault_and_no_traceback(tmp_path):
    run = Workspace(tmp_path).attempt("build", "--select", "+run_settings", budgte=500, input_dir=None)
    assert run.failed() == ["input_manifest"]
    assert "budgte is not a setting. Did you mean budget?" in run.log
    assert "The setting input_dir is empty" in run.log
    assert "Traceback" not in run.log
    assert "so this run uses a simulated retailer" not in run.log


def test_threads_follow_the_memory_unless_they_are_set(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path)
    workspace.project_file("models/probe.sql").write_text("select current_setting('threads') as threads")
    monkeypatch.setenv("NEXTBEST_MEMORY", "600MB")
    for given, expected in (("", 1), ("5", 5)):
        monkeypatch.setenv("NEXTBEST_THREADS", given)
        workspace.build("--select", "probe")
        assert workspace.table("probe").threads[0] == expected
    monkeypatch.setenv("NEXTBEST_THREADS", "0")
    assert "Set it to a whole number above 0" in workspace.attempt("build", "--select", "+run_settings").log


def test_dbt_passes_on_every_setting():
    names = re.search(r"for name in \[(.*?)\]", (ROOT / "macros/inputs/vars.sql").read_text(), re.DOTALL)[1]
    assert sorted(re.findall(r"'(\w+)'", names)) == sorted(Settings.model_fields)


@pytest.mark.parametrize("section", [Settings, *SECTIONS.values()])
def test_the_manual_gives_every_settings_meaning(section):
    rows = (ROOT / "docs/settings.md").read_text().replace("`", "").splitlines()
    for name, field in section.model_fields.items():
        assert any(row.startswith(f"| {name} |") and row.endswith(f"| {field.description} |") for row in rows), name


def written(folder):
    return yaml.safe_load((folder / "dbt_project.yml").read_text())["vars"]["nextbest"]


def init_trial(control):
    Path("trial.csv").touch()
    return main(
        ["init", "shop", "--experiment", "trial.csv", "--treatment", "on", "--outcome", "1e3", "--control", control]
    )


@pytest.mark.parametrize(
    "control", ["No E-Mail", "no", "0", "007", "null", 'it\'s "x": #1', "a\\n", "{{ 6 * 7 }} {% {#", "nö"]
)
def test_init_keeps_text_as_text(tmp_path, monkeypatch, control):
    monkeypatch.chdir(tmp_path)
    assert init_trial(control) == 0
    rendered = {key: get_rendered(text, {}) for key, text in written(Path("shop"))["experiment"].items()}
    assert rendered == {"path": "../trial.csv", "treatment": "on", "outcome": "1e3", "control": control}


def test_init_shows_every_setting_with_its_true_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    init_trial("none")
    as_written, file = parse(written(Path("shop"))), Path("shop/dbt_project.yml")
    file.write_text(re.sub(r"(?m)^( +)# ( *)(?:# )?(?=\w+:|##)", r"\1\2", file.read_text()))
    everything = written(Path("shop"))
    assert list(everything) == list(Settings.model_fields)
    assert all(list(everything[name]) == list(section.model_fields) for name, section in SECTIONS.items())
    assert parse(everything) == as_written


@pytest.mark.parametrize("name", ["dbt_project.yml", "profiles.yml", "packages.yml"])
def test_init_overwrites_nothing(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    assert main(["init", str(tmp_path)]) == 1
    assert f"already has {name}" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


def test_init_keeps_a_gitignore(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / ".gitignore").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--input-dir", "nowhere"], "nowhere is not a folder"),
        (["--experiment", "x.csv", "--outcome", "y"], "Add --treatment, --control"),
    ],
)
def test_init_refuses_bad_options_before_writing(tmp_path, capsys, options, expected):
    assert main(["init", str(tmp_path / "shop"), *options]) == 1
    assert expected in capsys.readouterr().err
    assert not (tmp_path / "shop").exists()
