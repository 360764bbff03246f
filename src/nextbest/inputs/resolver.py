"""Resolves every input table into one manifest, or into one error that lists all that is wrong."""

import json
import shutil
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import duckdb
import pyarrow as pa

from nextbest import UserError
from nextbest.inputs import experiment, fields, unused
from nextbest.inputs.contract import TABLES
from nextbest.inputs.delimited import open_text
from nextbest.inputs.locate import Place, Relation, locate
from nextbest.inputs.names import column_name, suggestion
from nextbest.inputs.reader import Reader, Table, parquet_scan
from nextbest.inputs.source import Source, open_parquet, open_relation
from nextbest.inputs.typed_select import empty_select
from nextbest.inputs.workbook import open_workbook
from nextbest.settings import Format, Settings

MAX_ACTIONS = 100
_LANDED = ".landed.parquet"  # no file of the user's ends so, and so none can be taken for a stale copy
_MANIFEST = pa.schema(
    [("table_name", pa.string()), ("provided", pa.bool_()), ("origin", pa.string()), ("rows_in", pa.int64())]
    + [(name, pa.string()) for name in ("columns", "extras", "unused", "select_sql")]
)


def resolve(
    settings: Settings,
    relations: dict[str, str],
    protected: set[str],
    connection: duckdb.DuckDBPyConnection,
    landing: Path,
    scan: Callable[[str], str] = str,
    erased: tuple[str, ...] = (),
) -> pa.Table:
    """One row for each input table, with a SELECT that gives its typed rows. Text files are landed under `landing`.

    `scan` gives the name by which the connection reads a relation. `erased` is as in `notation.Context`.
    """
    landing = landing.absolute()
    aside = landing / ".incoming"
    shutil.rmtree(aside, ignore_errors=True)  # what a killed run left
    aside.mkdir(parents=True)
    try:
        protected = set(map(column_name, protected))
        tables = _Resolution(settings, relations, protected, connection, aside, scan, erased).run()
        fresh = {path.replace(landing / path.name) for path in list(aside.glob(f"*{_LANDED}"))}
    finally:
        shutil.rmtree(aside)
    for stale in set(landing.glob(f"*{_LANDED}")) - fresh:
        stale.unlink()

    rows = []
    for name, table in tables.items():
        file = f"{name}{_LANDED}"
        select = table.select_sql.replace(parquet_scan(aside / file), parquet_scan(landing / file))
        left = [asdict(found) for found in _left_unused(name, tables, settings)]
        described = (table.origin, table.rows_in, *map(json.dumps, (table.columns, table.extras, left)), select)
        rows.append(dict(zip(_MANIFEST.names, (name, table.origin is not None, *described), strict=True)))
    return pa.Table.from_pylist(rows, _MANIFEST)


def _left_unused(name: str, tables: dict[str, Table], settings: Settings) -> list[unused.Unused]:
    found = list(tables[name].unused)
    if "household_id" not in tables["customers"].columns:
        found = [unused.as_household(name, column, settings) for column in found]
    # The folder's unused files belong to no table, and are listed with the orders.
    return [*found, *(unused.files(settings) if name == "orders" else ())]


@dataclass
class _Resolution:
    settings: Settings
    relations: dict[str, str]
    protected: set[str]
    connection: duckdb.DuckDBPyConnection
    aside: Path
    scan: Callable[[str], str]
    erased: tuple[str, ...]

    def run(self) -> dict[str, Table]:
        tables: dict[str, Table] = {}
        problems = self._unknown_names()
        for name in (*TABLES, *experiment.FIELDS):
            place = None
            try:
                place = locate(name, self.settings, self.relations)
                tables[name] = self._read(name, place, tables) if place else self._absent(name, tables)
            except UserError as error:
                problems.append(str(error))
            except (duckdb.Error, OSError, EOFError, zlib.error) as error:
                where = place.sql if isinstance(place, Relation) else place or self.settings.input_dir
                cause = str(error).partition("\n")[0].rstrip(".!")
                problems.append(f"{where} cannot be read as {name}: {cause}. Check the name, or export it again.")
        if problems:
            raise UserError("\n".join(dict.fromkeys(problems)))
        return tables

    def _unknown_names(self) -> list[str]:
        settings = self.settings
        named = [
            ("inputs", {*settings.inputs}, [*TABLES]),
            ("inputs", {*self.relations}, [*TABLES, *experiment.FIELDS]),
            ("columns", {*settings.columns}, [*TABLES]),
            ("values", {*settings.values}, [*TABLES]),
            ("formats", {*settings.formats}, [*TABLES, *experiment.FIELDS]),
        ]
        for setting, tables in (("columns", settings.columns), ("values", settings.values)):
            for table in sorted(tables.keys() & TABLES.keys()):
                named.append(
                    (f"{setting}.{table}", {*map(column_name, tables[table])}, [c.name for c in TABLES[table]])
                )
        return [
            f"{setting}.{name} is not known.{suggestion(name, known) or ' Use one of: ' + ', '.join(known) + '.'}"
            for setting, names, known in named
            for name in sorted(names.difference(known))
        ]

    def _absent(self, name: str, tables: dict[str, Table]) -> Table:
        settings = self.settings
        if name == "orders" and not settings.experiment:
            where = f" in {settings.input_dir}" if settings.input_dir else ""
            raise UserError(
                f"There is no orders table{where}. Put orders.csv, .parquet or .xlsx in input_dir, "
                "or name a file or relation in inputs.orders."
            )
        if name == "customers" and settings.static_features and not settings.experiment:
            raise UserError("static_features names columns of customers, and there is no such table. Add it.")
        columns = fields.absent_fields(name) if name in TABLES else experiment.FIELDS[name]
        extras = tables["experiment"].extras if name == "experiment_score" and "experiment" in tables else {}
        return Table(empty_select(columns + experiment.extra_fields(extras)), None, 0, [], extras)

    def _read(self, name: str, place: Place, tables: dict[str, Table]) -> Table:
        settings, trial = self.settings, self.settings.experiment
        if name in TABLES:
            source = self._open(name, place, fields.required_names(name, settings))
            columns = fields.contract_fields(name, source, settings, self.protected)
        elif trial is None:
            raise UserError(f"{name} is given as an input, but the experiment setting that describes it is not.")
        elif name == "experiment":
            source = self._open(name, place, [trial.treatment, trial.outcome])
            columns = experiment.experiment_fields(source, trial, self.protected)
        elif "experiment" in tables:
            extras = tables["experiment"].extras
            source = self._open(name, place, [trial.id or "customer_id", *extras][:20])
            columns = experiment.score_fields(source, trial, extras, self.protected)
        else:
            return self._absent(name, tables)  # its columns are unknown until the experiment is put right

        reader = Reader(name, source, columns, settings, self.connection, self.erased)
        table = reader.read(self.aside / f"{name}{_LANDED}")
        table = replace(table, unused=tuple(unused.in_source(name, source, columns, settings, self.connection)))
        if not table.rows_in and (name not in TABLES or (name == "orders" and not trial)):
            raise UserError(f"{source.origin} has a header and no rows. Export it again.")
        if name == "actions" and table.rows_in > MAX_ACTIONS:
            raise UserError(
                f"{source.origin} has {table.rows_in:,} rows, and the limit is {MAX_ACTIONS} actions. "
                "Give one row for each kind of offer, not for each campaign or product, and leave out retired ones."
            )
        return experiment.mark_control(table, trial, self.connection) if trial and name == "experiment" else table

    def _open(self, name: str, place: Place, wanted: list[str]) -> Source:
        if isinstance(place, Relation):
            return open_relation(self.connection, place.sql, self.scan(place.sql))
        if place.is_file() and not place.stat().st_size:
            raise UserError(f"{place.name} is empty. Export it again; a table with no rows still needs its header.")
        stated = self.settings.formats.get(name, Format())
        if place.is_dir() or place.suffix.lower() in (".parquet", ".pq"):
            return open_parquet(self.connection, place)
        if place.suffix.lower() == ".xlsx":
            return open_workbook(place, wanted, name, stated, self.aside)
        return open_text(place, wanted, name, stated.encoding, self.aside)
