"""Reads one source: chooses each column's notation and, for a text file, lands the typed rows as Parquet."""

import glob
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nextbest import UserError
from nextbest.inputs import typed_select as sql
from nextbest.inputs.census import Census
from nextbest.inputs.delimited import STREAM
from nextbest.inputs.fields import EXTRA, Field
from nextbest.inputs.names import literal
from nextbest.inputs.notation import Context, Notation
from nextbest.inputs.source import Source
from nextbest.inputs.unused import Unused
from nextbest.settings import Format, Settings

_EXTRA_TYPES = {"double": "number", "varchar": "text", "timestamp": "time"}
# Giving up early on a dictionary of ids saves a fifth of the time to write them.
_PARQUET_OPTIONS = "format parquet, parquet_version v2, dictionary_size_limit 2000, write_bloom_filter false"


@dataclass(frozen=True)
class Table:
    """A row of the manifest."""

    select_sql: str
    origin: str | None
    rows_in: int
    columns: list[str]
    extras: dict[str, str]
    unused: tuple[Unused, ...] = ()


def parquet_scan(path: Path) -> str:
    return f"read_parquet({literal(glob.escape(str(path)))}, hive_partitioning = false)"


class Reader:
    def __init__(
        self,
        table: str,
        source: Source,
        fields: list[Field],
        settings: Settings,
        connection: duckdb.DuckDBPyConnection,
        erased: tuple[str, ...],
    ) -> None:
        self.erased = erased
        self.source, self.fields, self.connection, self.zone = source, fields, connection, settings.timezone.key
        stated = settings.formats.get(table, Format())
        self.censuses = {
            field: Census(field, table, f"{source.origin}, column {source.headers[field.position]}", stated)
            for field in fields
            if field.position is not None and Census.is_needed(field) and not self._natively(field)
        }

    def read(self, landed: Path) -> Table:
        select, rows, readings = self._land(landed) if self.source.stream else self._in_place()
        columns = [f.name for f in self.fields if f.position is not None and not f.is_extra]
        extras = {r.field.name.removeprefix(EXTRA): _EXTRA_TYPES[r.sql_type] for r in readings if r.field.is_extra}
        return Table(select, self.source.origin, rows, columns, extras)

    def _in_place(self) -> tuple[str, int, list[sql.Reading]]:
        for field in self.censuses:  # One at a time, so that an empty column costs nothing.
            self._count([field], until_decisive=False)
        readings = [self._unless_clean(reading) for reading in self._readings(self._verdicts())]
        [(rows,)] = self.connection.execute(f"select count(*) from ({self.source.sql})").fetchall()
        return sql.typed_select(self.source, readings, []), rows, readings

    def _unless_clean(self, reading: sql.Reading) -> sql.Reading:
        """A column that reading would not change is taken as it is, so that no later scan pays for tidying it."""
        field = reading.field
        if field.position is None or self.source.types[field.position] != reading.sql_type.upper():
            return reading
        column, written = f"c{field.position}", sql.written(field)
        # An id column with a notation, such as 12.0, changes throughout.
        is_plain_text = reading.sql_type == "varchar" and not (field in self.censuses and self.censuses[field].best())
        suspects = f"({self.source.sql}) where {field.is_suspect_sql(column) if is_plain_text else 'true'}"
        seen = f"select {'distinct' * is_plain_text} {column}, {reading.written} as {written} from {suspects}"
        if self._has_row(f"({seen}) where ({reading.value}) is distinct from {column}"):
            return reading
        can_be_empty = field.required and self._has_row(f"({self.source.sql}) where {column} is null")
        return sql.Reading(replace(field, required=can_be_empty), column, written, reading.sql_type)

    def _has_row(self, rows: str) -> bool:
        return bool(self.connection.execute(f"select 1 from {rows} limit 1").fetchall())

    def _land(self, path: Path) -> tuple[str, int, list[sql.Reading]]:
        """Choose on the first rows, and read the file once. Go round again only if what did not fit casts doubt."""
        complete = self._count([*self.censuses], until_decisive=True)
        chosen = self._verdicts() if complete else {field: census.best() for field, census in self.censuses.items()}
        readings = self._readings(chosen)
        unverified = [] if complete else [field for field, notation in chosen.items() if notation]
        rows = self._copy(readings, unverified, path)
        if any(self._is_in_doubt(field, path) for field in unverified):
            self._count([*self.censuses], until_decisive=False)
            if (revised := self._readings(self._verdicts())) != readings:
                self._copy(readings := revised, [], path)
        names = ", ".join(field.name for field in self.fields)
        location = f"'{self.source.unit} ' || row_location as row_location"
        return f"select {names}, {location}, rejected_because from {parquet_scan(path)}", rows, readings

    def _count(self, fields: list[Field], until_decisive: bool) -> bool:
        """Take each column's census from the top. True if it covers every row that could matter."""
        counting = {field: self.censuses[field].afresh() for field in fields}
        self.censuses |= counting
        if not counting:
            return True
        with closing(self.source.text_batches(self.connection, [f.position or 0 for f in counting])) as batches:
            for n, batch in enumerate(batch for batch in batches if len(batch)):
                if n and until_decisive and all(census.is_decisive() for census in counting.values()):
                    return False
                batch = batch.filter(pc.is_null(batch["fault"]))  # the values of a ragged row are out of place
                for field, census in list(counting.items()):
                    census.add(batch[f"c{field.position}"], batch["location"], self.source.unit)
                    if field.kind == "id" and census.counts and census.best() is None:
                        del counting[field]  # one ordinary id settles it
                if not counting:
                    break
        return True

    def _verdicts(self) -> dict[Field, Notation | None]:
        chosen, problems = {}, []
        for field, census in self.censuses.items():
            try:
                chosen[field] = census.verdict()
            except UserError as error:
                problems.append(str(error))
        if problems:
            raise UserError("\n".join(problems))
        return chosen

    def _is_in_doubt(self, field: Field, path: Path) -> bool:
        misfits, text = self.censuses[field].afresh(), sql.misfit(field)
        query = f"select {text}, row_location from {parquet_scan(path)} where {text} is not null"
        for batch in self.connection.sql(query).to_arrow_reader():
            misfits.add(batch[0], batch[1], self.source.unit)
        if not misfits.counts:
            return False
        [(fitted,)] = self.connection.execute(f"select count({field.name}) from {parquet_scan(path)}").fetchall()
        return self.censuses[field].is_reopened_by(misfits, fitted)

    def _natively(self, field: Field) -> sql.Reading | None:
        if field.position is None:
            return sql.absent(field)
        return sql.natively(field, self.source.types[field.position], self.zone)

    def _readings(self, chosen: dict[Field, Notation | None]) -> list[sql.Reading]:
        def from_text(field: Field) -> sql.Reading:
            notation = chosen.get(field)
            plain = Context(self.zone, erased=self.erased)
            return sql.from_text(
                field, notation, self.censuses[field].context(notation, self.zone) if notation else plain
            )

        return [self._natively(field) or from_text(field) for field in self.fields]

    def _tidied(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        texts = {sql.written(f): f.tidy(batch[f"c{f.position}"]) for f in self.fields if f.position is not None}
        return pa.record_batch(texts | {name: batch[name] for name in ("location", "ordinal", "fault")})

    def _copy(self, readings: list[sql.Reading], keep_misfits: list[Field], path: Path) -> int:
        assert self.source.stream
        select = sql.typed_select(self.source, readings, keep_misfits)
        batches = map(self._tidied, self.source.stream())
        first = next(batches)
        failures: list[Exception] = []

        def guarded() -> Iterator[pa.RecordBatch]:
            # An exception that passes through DuckDB loses its type.
            try:
                yield from chain([first], batches)
            except Exception as error:
                failures.append(error)

        self.connection.register(
            STREAM, pa.RecordBatchReader.from_batches(first.schema, guarded()).__arrow_c_stream__()
        )
        try:
            self.connection.execute(f"copy ({select}) to {literal(path)} ({_PARQUET_OPTIONS})")
        finally:
            self.connection.unregister(STREAM)
        if failures:
            raise failures[0]
        return int(pq.read_metadata(path).num_rows)
