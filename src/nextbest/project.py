"""The settings of one dbt invocation, read in the light of the project that it runs in."""

import re
from pathlib import Path
from typing import Any

import yaml

from nextbest import UserError
from nextbest.inputs import column_name
from nextbest.inputs.locate import SUFFIXES
from nextbest.settings import Settings, parse

CODE_FOLDERS = {
    "model-paths": "models",
    "macro-paths": "macros",
    "test-paths": "tests",
    "snapshot-paths": "snapshots",
    "analysis-paths": "analyses",
    "packages-install-path": "dbt_packages",
}


def read_settings(given: dict[str, Any], folder: Path, command_line_names: list[str]) -> Settings:
    """Validate the vars of the root project in `folder`, and make their paths and feature names unambiguous."""
    if "nextbest" in command_line_names:
        raise UserError("dbt ignores a nextbest: section in --vars. Give the settings bare, as in '{budget: 500}'.")
    project = _project(folder)
    in_file = project.get("vars") or {}
    scoped, unscoped = list(in_file.get("nextbest") or {}), [*in_file, *command_line_names]
    if project["name"] == "nextbest":
        settings = parse(given, scoped + unscoped)
    else:
        settings = parse(given, scoped, sorted(set(unscoped) - _vars_in_use(folder, project)))
    return _with_feature_names(_anchored(settings, folder, command_line_names))


def read_output_dir(given: dict[str, Any], folder: Path, command_line_names: list[str]) -> Path:
    """That one setting, which is needed even when others are wrong."""
    settings = parse({"output_dir": given.get("output_dir")})
    return _anchored(settings, folder, command_line_names).output_dir.resolve()


def target_path(folder: Path) -> str:
    """Where dbt writes compiled SQL and results, unless a flag says otherwise."""
    return str(_project(folder).get("target-path", "target"))


def _project(folder: Path) -> Any:
    return yaml.safe_load((folder / "dbt_project.yml").read_text(encoding="utf-8"))


def _vars_in_use(folder: Path, project: dict[str, Any]) -> set[str]:
    """The vars that a parent's code reads. However like a setting one of them looks, it is no misspelling."""
    files = list(folder.glob("*.yml"))
    for key, default in CODE_FOLDERS.items():
        paths = project.get(key, default)
        for path in [paths] if isinstance(paths, str) else paths:
            files += [file for suffix in ("sql", "yml", "yaml") for file in (folder / path).rglob(f"*.{suffix}")]
    code = (file.read_text(encoding="utf-8", errors="replace") for file in files if file.is_file())
    return {name for text in code for name in re.findall(r"""\bvar\(\s*['"]+([^'"]+)""", text)}


def _anchored(settings: Settings, folder: Path, command_line_names: list[str]) -> Settings:
    """A path in the project file starts from the project, wherever dbt is run. One in --vars starts from there."""

    def anchor(setting: str, path: Path | None) -> Path | None:
        return path and ((Path() if setting in command_line_names else folder) / path.expanduser()).absolute()

    def file_or_relation(text: str) -> str:
        path = str(anchor("inputs", Path(text)))
        return path if text.lower().endswith(SUFFIXES) or Path(path).exists() else text

    trial = settings.experiment
    return settings.model_copy(
        update={
            "input_dir": anchor("input_dir", settings.input_dir),
            "output_dir": anchor("output_dir", settings.output_dir),
            "inputs": {table: file_or_relation(text) for table, text in settings.inputs.items()},
            "experiment": trial
            and trial.model_copy(update={key: anchor("experiment", getattr(trial, key)) for key in ("path", "score")}),
        }
    )


def _with_feature_names(settings: Settings) -> Settings:
    """Users name a feature as their file's header does."""
    trial = settings.experiment
    return settings.model_copy(
        update={
            "lift_by": [
                column_name(by) if isinstance(by, str) else tuple(map(column_name, by)) for by in settings.lift_by
            ],
            "experiment": trial
            and trial.model_copy(update={"measured_before": list(map(column_name, trial.measured_before))}),
        }
    )
