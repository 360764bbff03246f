"""Spark's side of `engine`. The dbt adapter imports it, so DuckDB users need no Spark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from nextbest import UserError, engine
from nextbest.engine import BatchFunction, Relation

# A relation's notations are chosen on this many of its rows. A later value that does not fit is a rejected row.
SAMPLE_ROWS = 200_000


def save(session: Any, result: Relation, name: str) -> None:
    """Store what a Python model returned."""
    frame = session.createDataFrame(result).coalesce(1) if isinstance(result, pa.Table) else result
    frame.write.saveAsTable(name, mode="overwrite")


@engine.database_path.register(SparkSession)
def _database_path(session: Any) -> Path:
    return Path(session.conf.get("spark.sql.warehouse.dir").removeprefix("file:")).resolve().parent


@engine.collect.register(DataFrame)
def _collect(relation: Relation, order_by: str | None = None, **equal_to: object) -> pa.Table:
    for column, value in equal_to.items():
        relation = relation.filter(relation[column] == value)
    table = relation.toArrow()
    table = table.cast(pa.schema((f.name, _on_the_clock(f.type)) for f in table.schema))
    # Sorted here, which saves a shuffle and puts nulls last, as DuckDB does.
    return table.sort_by([(name.strip(), "ascending") for name in order_by.split(",")]) if order_by else table


def _on_the_clock(kind: pa.DataType) -> pa.DataType:
    return pa.timestamp("us") if pa.types.is_timestamp(kind) else kind


@engine.map_batches.register(DataFrame)
def _map_batches(relation: Relation, function: BatchFunction, schema: pa.Schema) -> Relation:
    return relation.mapInArrow(
        lambda batches: (out for batch in batches for out in function(batch)), from_arrow_schema(schema)
    )


@engine.write_parquet.register(DataFrame)
def _write_parquet(relation: Relation, path: Path, order_by: str | None = None) -> None:
    if order_by:
        relation = relation.sparkSession.sql(f"select * from {{rows}} order by {order_by}", rows=relation)
    relation.write.parquet(_location(path), mode="overwrite")


def _location(path: Path) -> str:
    return f"file:{path.resolve()}"


@engine.input_reader.register(SparkSession)
def _input_reader(session: Any, schema: str, folder: Path) -> engine.InputReader:
    session.sql(f"create schema if not exists {schema}")
    return _Landing(_embedded(), session, schema, folder)


def _embedded(**config: Any) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"TimeZone": "UTC", "autoinstall_known_extensions": False, **config})


@dataclass
class _Landing(engine.InputReader):
    """Makes each input a Spark table. DuckDB types the rows: a file's on the driver, a relation's on the executors."""

    session: Any
    schema: str
    folder: Path
    relations: dict[str, tuple[str, Relation]] = field(default_factory=dict)

    def scan(self, relation: str) -> str:
        name = re.sub(r'"((?:[^"]|"")+)"', lambda m: "`" + m[1].replace('""', '"').replace("`", "``") + "`", relation)
        if not self.session.catalog.tableExists(name):
            raise UserError(f"{relation} is not a table or view in Spark's catalog. Check the name in inputs.")
        frame = self.session.table(name)
        alias, _ = self.relations.setdefault(relation, (f"relation_{len(self.relations)}", frame))
        self.connection.register(alias, frame.limit(SAMPLE_ROWS).toArrow())
        return alias

    def hand_over(self, table: dict[str, Any]) -> dict[str, Any]:
        name, select = f"{self.schema}.{table['table_name']}", table["select_sql"]
        self.session.sql(f"drop table if exists {name}")
        types = self.connection.sql(select).limit(0).to_arrow_table().schema
        if table["origin"] in self.relations:
            if table["table_name"].startswith("experiment") and '"customer_id"' not in table["columns"]:
                raise UserError(f"{table['origin']} has no id, and Spark's rows have no order. Set experiment.id.")
            alias, frame = self.relations[table["origin"]]
            save(self.session, _map_batches(frame, partial(_typed, select, alias), types), name)
            table = table | {"rows_in": frame.count()}
        else:
            path = self.folder / table["table_name"] / "rows.parquet"
            path.parent.mkdir(parents=True, exist_ok=True)
            self.connection.sql(select).write_parquet(str(path))
            self.session.catalog.createTable(name, _location(path.parent), "parquet", from_arrow_schema(types))
        return table | {"select_sql": f"select * from {name}"}


def _typed(select: str, alias: str, batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    with _embedded(threads=1) as connection:
        connection.register(alias, pa.table(batch))
        rows = connection.sql(select).to_arrow_table()
    in_utc = pa.timestamp("us", "UTC")
    yield from rows.cast(
        pa.schema((f.name, in_utc if pa.types.is_timestamp(f.type) else f.type) for f in rows.schema)
    ).to_batches()
