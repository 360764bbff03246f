"""What a dbt relation is on DuckDB; spark.py registers the same functions for Spark. All else takes and gives Arrow."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import singledispatch
from itertools import chain, islice
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from dbt_common.events.functions import fire_event
from dbt_common.events.types import Note
from joblib import cpu_count

Relation = Any
BatchFunction = Callable[[pa.RecordBatch], Iterator[pa.RecordBatch]]
BATCH_ROWS = 50_000


def threads() -> int:
    """How many fits or batches Python works on at once. Each takes memory, so more cores are used only if asked for."""
    return int(os.environ.get("NEXTBEST_THREADS") or min(cpu_count(), 2))


def say(message: str) -> None:
    """Write a line to dbt's console and log."""
    fire_event(Note(msg=f"nextbest: {message}"))


@singledispatch
def database_path(session: Any) -> Path:
    """Where the history is kept."""
    query = "select coalesce(path, database_name) from duckdb_databases() where database_name = current_database()"
    return Path(session.execute(query).fetchall()[0][0]).resolve()


@singledispatch
def collect(relation: Relation, order_by: str | None = None, **equal_to: object) -> pa.Table:
    """Bring a small or capped relation into memory. `order_by` lists columns, which are sorted ascending."""
    for column, value in equal_to.items():
        relation = relation.filter(duckdb.ColumnExpression(column) == duckdb.ConstantExpression(value))
    return (relation.order(order_by) if order_by else relation).to_arrow_table()


def rows(relation: Relation, order_by: str | None = None) -> list[dict[str, Any]]:
    return list(collect(relation, order_by).to_pylist())


@singledispatch
def map_batches(relation: Relation, function: BatchFunction, schema: pa.Schema) -> Relation:
    """Stream a relation of any size through `function`. No other query may run until the result is consumed."""
    batches = iter(relation.to_arrow_reader(BATCH_ROWS))

    def results() -> Iterator[pa.RecordBatch]:
        with ThreadPoolExecutor(threads()) as pool:
            while wave := list(islice(batches, threads())):
                yield from chain.from_iterable(pool.map(lambda batch: list(function(batch)), wave))

    return pa.RecordBatchReader.from_batches(schema, results())


@singledispatch
def write_parquet(relation: Relation, path: Path, order_by: str | None = None) -> None:
    """One file on DuckDB; on Spark, a folder of parts whose names are in the rows' order."""
    try:
        (relation.order(order_by) if order_by else relation).write_parquet(str(path))
    except duckdb.IOException as error:
        raise OSError(error) from error


@dataclass
class InputReader:
    """Inputs are read with DuckDB on every engine. Where it is also the engine, nothing has to be moved."""

    connection: duckdb.DuckDBPyConnection

    def scan(self, relation: str) -> str:
        """The name by which `connection` reads one of the engine's relations."""
        return relation

    def hand_over(self, table: dict[str, Any]) -> dict[str, Any]:
        """A row of the manifest, with a query that the engine can run."""
        return table


@singledispatch
def input_reader(session: Any, schema: str, folder: Path) -> InputReader:
    """An engine that needs its own copy of the inputs keeps it in `schema` and `folder`."""
    return InputReader(session)
