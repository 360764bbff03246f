"""A table as the user keeps it, before any typing. Relations and Parquet files are queried where they are."""

import glob
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb
import pyarrow as pa

from nextbest import UserError
from nextbest.inputs.names import column_name, identifier, literal

MAX_COLUMNS = 2_000
BATCH_ROWS = 50_000


@dataclass
class Source:
    origin: str
    headers: list[str]
    types: list[str]
    # A SELECT of the columns as c0, c1, ..., then `location`, `ordinal` (from 1, or null) and `fault` (of the row).
    sql: str
    # A text file has no relation to query: its rows are streamed, and `location` is a number of this unit.
    stream: Callable[[], Generator[pa.RecordBatch]] | None = None
    unit: str = ""
    other_sheets: tuple[str, ...] = ()  # of a workbook, if they hold anything

    def __post_init__(self) -> None:
        if (width := len(self.headers)) > MAX_COLUMNS:
            raise UserError(f"{self.origin} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Export fewer.")

    @cached_property
    def names(self) -> list[str]:
        return [column_name(header) for header in self.headers]

    def text_batches(self, connection: duckdb.DuckDBPyConnection, columns: Sequence[int]) -> Generator[pa.RecordBatch]:
        """These columns as text, with `location` and `fault`. Rows in which all are null may be left out."""
        if self.stream:
            yield from self.stream()
        else:
            texts = ", ".join(f"cast(c{i} as varchar) as c{i}" for i in sorted(set(columns)))
            filled = " or ".join(f"c{i} is not null" for i in columns)
            query = f"select {texts}, location, fault from ({self.sql}) where {filled}"
            with connection.sql(query).to_arrow_reader(BATCH_ROWS) as batches:
                yield from batches


def open_relation(connection: duckdb.DuckDBPyConnection, relation: str, scan: str) -> Source:
    return _queried(connection, relation, scan, "cast(null as varchar)")


def open_parquet(connection: duckdb.DuckDBPyConnection, path: Path) -> Source:
    parts = _parts(path) if path.is_dir() else [path]
    files = ", ".join(literal(glob.escape(str(part))) for part in parts)
    partitioned = any("=" in str(part.parent.relative_to(path)) for part in parts if part != path)
    # Parquet's statistics leave NaN out, and unless told so DuckDB concludes from them that there is none.
    options = f"can_have_nan = true, union_by_name = true, hive_partitioning = {partitioned}"
    options += ", hive_types_autocast = false" if partitioned else ""
    scan = f"read_parquet([{files}], {options})"
    row = "file_row_number + 1"
    if path.is_dir():
        location = f"substr(filename, {len(str(path)) + 2}) || ' row ' || ({row})"
        return _queried(connection, f"{path.name}/", scan, location)
    return _queried(connection, path.name, scan, f"'row ' || ({row})", row)


def _parts(folder: Path) -> list[Path]:
    if (folder / "_delta_log").exists():
        raise UserError(f"{folder} is a Delta table, whose files include deleted rows. Export it as plain Parquet.")
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)
    )
    others = [path.name for path in files if path.suffix.lower() != ".parquet"]
    if others or not files:
        held = f"holds {others[0]}" if others else "is empty"
        raise UserError(f"{folder} {held}. A table's folder must hold .parquet files and nothing else.")
    return files


def _queried(
    connection: duckdb.DuckDBPyConnection, origin: str, scan: str, location: str, ordinal: str = "null"
) -> Source:
    described = connection.execute(f"describe select * from {scan}").fetchall()
    headers, types = [row[0] for row in described], [row[1] for row in described]
    columns = ", ".join(f"source.{identifier(header)} as c{i}" for i, header in enumerate(headers))
    bookkeeping = f"{location} as location, {ordinal} as ordinal, cast(null as varchar) as fault"
    return Source(origin, headers, types, f"select {columns}, {bookkeeping} from {scan} as source")
