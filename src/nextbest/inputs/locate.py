"""The one rule that says where each table comes from."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from nextbest import UserError
from nextbest.inputs.contract import TABLES
from nextbest.inputs.names import column_name, identifier, listing, positions, suggestion
from nextbest.settings import Settings

SUFFIXES = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz", ".parquet", ".xlsx")
NOT_DATA = (".md", ".py", ".sql", ".yml", ".yaml")
_NAME_PART = r'"(?:[^"]|"")+"|[\w$-]+'


@dataclass(frozen=True)
class Relation:
    sql: str


Place = Path | Relation


def locate(table: str, settings: Settings, relations: dict[str, str]) -> Place | None:
    if table in relations:
        return Relation(relations[table])
    if table not in TABLES:
        key = "path" if table == "experiment" else "score"
        path = getattr(settings.experiment, key, None)
        return _existing(path, f"experiment.{key}") if path else None
    if table in settings.inputs:
        return _file_or_relation(settings.inputs[table], f"inputs.{table}")
    return _in_folder(table, settings) if settings.input_dir else None


def _existing(path: Path, setting: str) -> Path:
    path = path.expanduser().absolute()
    if not path.exists():
        neighbours = [other.name for other in path.parent.glob("*")]
        raise UserError(f"{setting}: {path} does not exist.{suggestion(path.name, neighbours)}")
    return path


def _file_or_relation(text: str, setting: str) -> Place:
    is_name = re.fullmatch(rf"(?:{_NAME_PART})(?:\.(?:{_NAME_PART})){{0,2}}", text)
    if not is_name or text.lower().endswith(SUFFIXES) or Path(text).exists():
        return _existing(Path(text), setting)
    return Relation(".".join(part if part[0] == '"' else identifier(part) for part in re.findall(_NAME_PART, text)))


def _in_folder(table: str, settings: Settings) -> Path | None:
    found = [path for path in _entries(settings) if _is_named_for(table, path) and path.name not in settings.ignore]
    if len(found) > 1:
        raise UserError(
            f"{found[0].parent} has more than one {table} table: {listing([path.name for path in found])}. "
            f"Keep one, or choose one with inputs.{table}."
        )
    for path in [] if found else unused_files(settings):
        if resembles(path) == table and path.name not in settings.ignore:
            raise UserError(
                f"{path} looks like the {table} table, but would not be read. Save it as {table}.csv, .parquet or "
                f".xlsx, or name it in inputs.{table}. If it is something else, list it in ignore."
            )
    return found[0] if found else None


def unused_files(settings: Settings) -> list[Path]:
    """What is in `input_dir` and is the source of no table."""
    trial = settings.experiment
    named = [*settings.inputs.values(), *([trial.path, trial.score or ""] if trial else [])]
    in_use = {Path(path).expanduser().resolve() for path in [*named, settings.output_dir]}
    by_name = [table for table in TABLES if table not in settings.inputs]
    return [
        path
        for path in (_entries(settings) if settings.input_dir else [])
        if path.suffix not in NOT_DATA
        and path.resolve() not in in_use
        and (path.name in settings.ignore or not any(_is_named_for(table, path) for table in by_name))
    ]


def _entries(settings: Settings) -> list[Path]:
    assert settings.input_dir
    folder = _existing(settings.input_dir, "input_dir")
    if not folder.is_dir():
        raise UserError(f"input_dir: {folder} is not a folder. Name a single file under inputs.")
    # Hidden files and a spreadsheet's lock files are nobody's data.
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))


def _is_named_for(table: str, path: Path) -> bool:
    stem, dot, suffix = path.name.partition(".")
    return bool(positions(table, [column_name(stem)])) and (path.is_dir() or (dot + suffix).lower() in SUFFIXES)


@cache
def resembles(path: Path) -> str | None:
    """The table that a file was probably meant for: `suppression`, `consents`, `suppression_list`, `orders (1)`."""
    stem = column_name(path.name.partition(".")[0])
    if stem == "contact_list":
        return None  # what nextbest publishes
    if word := re.search("suppress|consent", stem):
        return "consent" if word[0] == "consent" else "suppressions"
    words = re.sub(r"\d+|(?<![a-z])(list|export|data|table|copy|final|latest|new|v)(?![a-z])", "", stem)
    return next(iter(get_close_matches(words.strip("_"), TABLES, n=1, cutoff=0.82)), None)
