"""Published files. A fault comes back as a row with a `message`, which SQL raises without a traceback."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from nextbest import engine
from nextbest.engine import Relation
from nextbest.output import LIST_FILES, Owner, cannot_write, replacing, withdraw_list

# A spreadsheet runs a cell that starts with one of these, unless the whole cell is a plain number.
FORMULA, PLAIN_NUMBER = r"^[=+\-@\t\r]", r"^[+\-][0-9]+(\.[0-9]+)?$"
DRAFT_MARK = "DRAFT: do not send"
WRITTEN = pa.schema({"path": pa.string(), "messages": pa.int64(), "published_run": pa.int32(), "message": pa.string()})


def publish(session: Any, run_settings: Relation, write: Callable[[Path], dict[str, Any]]) -> pa.Table:
    """Call `write` with the folder that this run may write to. It returns a row of WRITTEN."""
    [settings] = engine.rows(run_settings)
    folder, row = Path(settings["output_folder"]), {"message": settings["output_refusal"]}
    if settings["database_path"] != str(engine.database_path(session)):
        row = {"message": f"These tables were built in {settings['database_path']}. Run a whole dbt build here first."}
    try:
        row = row if row["message"] else write(folder if settings["publish"] else folder / "draft")
    except OSError as error:
        row = {"message": cannot_write(folder, error)}
    return pa.Table.from_pylist([row], WRITTEN)


def publish_tables(session: Any, run_settings: Relation, tables: dict[str, Relation]) -> pa.Table:
    def write(folder: Path) -> dict[str, Any]:
        for name, relation in tables.items():
            with replacing(folder / f"tables/{name}.parquet") as draft:
                engine.write_parquet(relation, draft)
        return {"path": str(folder / "tables")}

    return publish(session, run_settings, write)


def publish_list(
    session: Any, run_settings: Relation, this_run: Relation, messages: Relation, decisions: Relation
) -> pa.Table:
    [settings], [run] = engine.rows(run_settings), engine.rows(this_run)

    def write_draft(folder: Path) -> dict[str, Any]:
        with replacing(folder / LIST_FILES[0]) as csv, replacing(folder / LIST_FILES[1]) as parquet:
            return {"path": str(folder / LIST_FILES[0]), "messages": _write_list(messages, parquet, csv, DRAFT_MARK)}

    def write_live(folder: Path) -> dict[str, Any]:
        owner = Owner.of(folder)
        assert owner, "The run claims the folder as it starts."
        try:
            # The files take their places in the reverse order, so the one that is sent comes last.
            with (
                replacing(folder / LIST_FILES[0]) as csv,
                replacing(folder / LIST_FILES[1]) as parquet,
                replacing(folder / f"lists/{run['as_of']}.csv") as kept,
                replacing(folder / "tables/decisions.parquet") as log,
            ):
                count = _write_list(messages, parquet, csv)
                shutil.copy(csv, kept)
                engine.write_parquet(decisions, log)
                owner.claim(folder, run["run_id"])
        except OSError:
            withdraw_list(folder)
            owner.claim(folder, owner.run_id)
            raise
        return {"path": str(folder / LIST_FILES[0]), "messages": count, "published_run": run["run_number"]}

    if not settings["makes_list"]:
        return publish(session, run_settings, lambda _: {"published_run": run["run_number"]})
    return publish(session, run_settings, write_live if settings["publish"] else write_draft)


def _write_list(messages: Relation, parquet: Path, csv: Path, mark: str | None = None) -> int:
    """The CSV is copied a batch at a time, so that a list of any length fits in memory. Returns the number of rows."""
    engine.write_parquet(messages, parquet, "expected_value desc, decision_id")
    parts, rows = sorted(parquet.glob("*.parquet")) if parquet.is_dir() else [parquet], 0
    schema = pyarrow.parquet.read_schema(parts[0])
    schema = schema.append(pa.field("draft", pa.string())) if mark else schema
    with pyarrow.csv.CSVWriter(csv, schema) as writer:
        for part in parts:
            for batch in pyarrow.parquet.ParquetFile(part).iter_batches():
                table = inert(pa.table(batch))
                writer.write(
                    (table.append_column("draft", pa.repeat(mark, len(table))) if mark else table).cast(schema)
                )
                rows += len(batch)
    return rows


def inert(table: pa.Table) -> pa.Table:
    """Put an apostrophe before any text that a spreadsheet would run. All other text is left exactly as it is."""

    def defuse(values: pa.ChunkedArray) -> pa.ChunkedArray:
        runs = pc.and_not(pc.match_substring_regex(values, FORMULA), pc.match_substring_regex(values, PLAIN_NUMBER))
        return pc.if_else(runs, pc.binary_join_element_wise("'", values, ""), values)

    return pa.table([defuse(c) if pa.types.is_string(c.type) else c for c in table.columns], table.column_names)
