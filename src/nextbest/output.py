"""The output folder: which history owns it, and how its files are replaced."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

LIST_FILES = ("contact_list.csv", "tables/contact_list.parquet")
OWNER_FILE = ".owner.json"


class Owner(BaseModel, frozen=True):
    """A history, as the folder that it publishes to knows it."""

    database: Path
    from_folder: str  # the same path from the folder, so that the two can be moved or copied together
    target: str
    state_schema: str
    run_id: str | None = None  # of the last list

    @classmethod
    def of(cls, folder: Path) -> "Owner | None":
        try:
            return cls.model_validate_json((folder / OWNER_FILE).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValidationError):
            return None

    @classmethod
    def at(cls, database: Path, folder: Path, target: str = "", state_schema: str = "") -> "Owner":
        from_folder = os.path.relpath(database, folder)
        return cls(database=database, from_folder=from_folder, target=target, state_schema=state_schema)

    def is_kept_in(self, database: Path, folder: Path) -> bool:
        return self.database == database or self.from_folder == os.path.relpath(database, folder)

    def claim(self, folder: Path, run_id: str | None) -> None:
        with replacing(folder / OWNER_FILE) as draft:
            draft.write_text(self.model_copy(update={"run_id": run_id}).model_dump_json(indent=2), encoding="utf-8")


def withdraw_list(folder: Path) -> None:
    csv, parquet = (folder / name for name in LIST_FILES)
    csv.unlink(missing_ok=True)
    _remove(parquet)


def cannot_write(folder: Path, error: OSError) -> str:
    return f"{folder} cannot be written to ({error}). Put that right, or change output_dir."


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write aside and rename, so that a reader finds the old file or the new one, whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, old = (path.with_name(f".{path.name}.{stage}") for stage in ("draft", "old"))
    try:
        yield draft
        if path.exists() and (path.is_dir() or draft.is_dir()):
            # Spark writes a folder, which no rename can put over another: for an instant there is neither.
            _remove(old)
            path.replace(old)
        draft.replace(path)
        _remove(old)
    finally:
        _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
