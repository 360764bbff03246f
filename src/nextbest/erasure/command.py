"""The steps of an erasure.

The files are done first, while the database still says where to look, and each step can be repeated. So a kill at any
point damages nothing, and running the command again finishes the work.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from nextbest import UserError
from nextbest.damage import refuse_damaged
from nextbest.erasure import files
from nextbest.erasure.store import Store, in_one_case
from nextbest.erasure.traces import Traces
from nextbest.inputs.erased import blank_erased, digest
from nextbest.inputs.names import identifier, listing, literal
from nextbest.output import replacing


def erase(database: Path, customer_ids: Sequence[str], earlier_outputs: Sequence[Path] = ()) -> list[str]:
    """Erase the customers, and return what to tell the user."""
    if not (ids := sorted({in_one_case(text.strip()) for text in customer_ids} - {""})):
        raise UserError("Name the customers to erase, or give --file with one id on each line.")
    if not database.is_file():
        raise UserError(f"There is no database at {database}. Set NEXTBEST_DB, or give --database.")
    if missing := [str(folder) for folder in earlier_outputs if not folder.is_dir()]:
        raise UserError(f"--output-dir: {listing(missing)} is not a folder. Nothing was changed.")
    refuse_damaged(database, every_table=True)
    with _rewritten(database.resolve()) as connection:
        store = Store(connection, database)
        spellings, unknown = store.find(ids)
        traces = Traces(connection, spellings)
        landing = Path(f"{database}.inputs") / "landed"
        shutil.rmtree(landing / ".incoming", ignore_errors=True)
        blank_erased(connection, landing, [digest(text) for text in spellings])
        for folder in (landing, *store.outputs, *store.drafts, *earlier_outputs):
            files.clean_tables(connection, folder, traces)
        for folder in store.logs:
            files.clean_logs(folder, traces)
        for folder in store.targets:
            files.clean_target(folder, traces)
        store.remove(traces)

    notes = [f"Erased {len(ids):,} customer{'s' * (len(ids) > 1)} from {database}."]
    notes += [
        f"Cleaned {folder}." if folder.is_dir() else f"{folder} does not exist. If it was moved, give --output-dir."
        for folder in (*store.outputs, *earlier_outputs)
    ]
    notes += [f"{folder} belongs to another database, and was left as it was." for folder in store.foreign_outputs]
    if unknown:
        notes.append(f"Not among the last run's customers, but barred from now on: {listing(unknown)}. Check the ids.")
    if store.others:
        notes.append(f"These tables are not nextbest's and remain as they were: {', '.join(store.others)}.")
    return [*notes, "Your own exports, backups and lists already handed on remain as they were."]


@contextmanager
def _rewritten(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open the database, and afterwards swap it for a fresh copy, since deleted rows stay in a file's bytes."""
    spill = Path(f"{path}.tmp")
    config = {"memory_limit": os.environ.get("NEXTBEST_MEMORY", "2GB"), "temp_directory": str(spill)}
    with duckdb.connect(config={**config, "autoinstall_known_extensions": False}) as connection:
        try:
            connection.execute(f"attach {literal(path)} (type duckdb)")
        except duckdb.Error as error:
            if "lock" in str(error):
                raise UserError(f"{path} is in use. Wait for dbt to end, or close what has it open.") from None
            raise UserError(f"{path} cannot be opened: {str(error).splitlines()[0]}") from None
        [(name,)] = connection.execute("select database_name from duckdb_databases() where path is not null").fetchall()
        connection.execute(f"use {identifier(name)}")
        # What a killed build or erasure left behind. We hold the lock, so none of it is in use.
        shutil.rmtree(spill, ignore_errors=True)
        for left in (f".{path.name}.draft", f".{path.name}.draft.wal"):
            path.with_name(left).unlink(missing_ok=True)
        yield connection
        try:
            # The checkpoint empties the write-ahead log, which must never be replayed into the other file.
            connection.execute("checkpoint")
            with replacing(path) as draft:
                connection.execute(f"attach {literal(draft)} as nextbest_draft (type duckdb)")
                shutil.copymode(path, draft)
                connection.execute(f"copy from database {identifier(name)} to nextbest_draft")
                connection.execute("checkpoint nextbest_draft")
        except duckdb.Error as error:
            raise UserError(
                f"The rows are deleted, but stay in the bytes of {path}, which could not be copied: "
                f"{str(error).splitlines()[0]} Put that right, and run this command again."
            ) from None
        # Both files stay locked through the swap, and the new one is let go last.
        connection.execute(f"use nextbest_draft; detach {identifier(name)}")
