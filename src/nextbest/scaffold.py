"""`nextbest init`: a small dbt project that has the installed nextbest as its one package."""

import os
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic_core import to_jsonable_python

from nextbest import DBT_PROJECT, UserError
from nextbest.settings import SECTIONS, Experiment, Section, Settings

PROJECT = """\
name: {name}
profile: {name}

flags:
  send_anonymous_usage_stats: false
  warn_error_options:
    # nextbest is meant to read this project's seeds and models.
    silence: [PackageNodeDependsOnRootProjectNode]

# Each setting is shown with its default: remove the "# " to change one. Paths start from this folder.
vars:
  nextbest:
{settings}
"""

PACKAGES = """\
# dbt_packages/nextbest links to the installed Python package, so `pip install --upgrade` upgrades both.
# In another Python environment, put here what this prints, and run `dbt deps`:
#   python -c "import nextbest; print(nextbest.DBT_PROJECT)"
packages:
  - local: {path}
"""

GITIGNORE = """\
# The database holds the history of models and decisions. Back it up, but keep customers' data out of git.
*.duckdb
*.duckdb.*
output/
ci/
dbt_packages/
package-lock.yml
logs/
target/
.user.yml
"""


def init(folder: Path, input_dir: Path | None = None, experiment: dict[str, str] | None = None) -> None:
    """Write the project. An existing .gitignore is kept, and any other file in the way stops it."""
    given: dict[str, Any] = {"output_dir": "output"}
    if input_dir:
        if not input_dir.expanduser().is_dir():
            raise UserError(f"--input-dir: {input_dir} is not a folder. Name the folder that holds your orders table.")
        given["input_dir"] = _seen_from(folder, input_dir)
    if experiment:
        if not (file := Path(experiment["path"])).expanduser().exists():
            raise UserError(f"--experiment: {file} does not exist. Check the name.")
        given["experiment"] = experiment | {"path": _seen_from(folder, file)}

    # With a profile of its own name, the project cannot pick up another's profiles.yml, and so another's history.
    name = "nextbest_" + re.sub(r"[^a-z0-9]+", "_", folder.resolve().name.lower())
    profile = (DBT_PROJECT / "profiles.yml").read_text(encoding="utf-8")
    files = {
        "dbt_project.yml": PROJECT.format(
            name=name, settings=textwrap.indent("\n".join(_commented(Settings, given)), " " * 4)
        ),
        "profiles.yml": re.sub(r"^nextbest:", f"{name}:", profile, flags=re.MULTILINE),
        "packages.yml": PACKAGES.format(path=_quoted(str(DBT_PROJECT))),
    }
    link = folder / "dbt_packages/nextbest"
    if taken := [path.name for path in (*(folder / file for file in files), link) if os.path.lexists(path)]:
        raise UserError(f"{folder} already has {', '.join(taken)}. Nothing was written: choose another folder.")
    if not os.path.lexists(folder / ".gitignore"):
        files[".gitignore"] = GITIGNORE

    # This is the link that `dbt deps` would make. That command empties dbt_packages, which removes only the link.
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(DBT_PROJECT, target_is_directory=True)
    for file_name, text in files.items():
        (folder / file_name).write_text(text, encoding="utf-8")


def _seen_from(folder: Path, path: Path) -> str:
    """A relative path stays relative, so that the project and its data can move together."""
    path = path.expanduser()
    if path.is_absolute():
        return str(path)
    relative = os.path.relpath(path.parent.resolve() / path.name, folder.resolve())
    return f"./{relative}" if relative.startswith("~") else relative


def _commented(section: type[Section], given: dict[str, Any]) -> Iterator[str]:
    """Each setting under its meaning: with the value given, or else as a comment with its default."""
    for name, field in section.model_fields.items():
        yield from ["", f"## {field.description}"]
        if name in SECTIONS:
            keys = [f"  {line}" for line in _commented(SECTIONS[name], given.get(name, {})) if line]
            yield from (line if name in given else f"# {line}" for line in [f"{name}:", *keys])
        elif name in given:
            yield f"{name}: {_quoted(given[name])}"
        elif section is Experiment and field.is_required():
            yield f"{name}:"
        else:
            default = None if field.is_required() else to_jsonable_python(field.default, fallback=str)
            yield f"# {name}: {yaml.safe_dump(default, default_flow_style=True).splitlines()[0]}"


def _quoted(text: str) -> str:
    """Text that neither YAML nor Jinja will take for anything else."""
    inert = re.sub(r"\{(?=[{%#])", "{{ '{' }}", text)
    return yaml.safe_dump(inert, default_style='"', allow_unicode=True, width=2**31).strip()
