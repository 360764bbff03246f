"""`nextbest erase`: removes customers from the database, its bytes, the landed input and the published files.

The files are done first, while the database still says where to look, and each step can be repeated. So a kill at any
point damages nothing, and running the command again finishes the work.
"""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nextbest import UserError
from nextbest.inputs.erased import blank_erased, digest
from nextbest.inputs.names import identifier, listing, literal
from nextbest.inputs.reader import parquet_scan
from nextbest.nodes.publishing import inert, replacing
from nextbest.traces import Traces

STATE_FORMAT = 1  # the macro state_format is the same number
RECORDS = ("erasure_log", "inherited_suppressions")


def erase(database: Path, customer_ids: Sequence[str], earlier_outputs: Sequence[Path] = ()) -> list[str]:
    """Erase the customers, and return what to tell the user."""
    if not (ids := sorted({text.strip() for text in customer_ids} - {""})):
        raise UserError("Name the customers to erase, or give --file with one id on each line.")
    if not database.is_file():
        raise UserError(f"There is no database at {database}. Set NEXTBEST_DB, or give --database.")
    if missing := [str(folder) for folder in earlier_outputs if not folder.is_dir()]:
        raise UserError(f"--output-dir: {listing(missing)} is not a folder. Nothing was changed.")
    with _rewritten(database.resolve()) as connection:
        store = _Store(connection, database)
        unknown = store.find(ids)
        traces = Traces(connection, ids)
        landing = Path(f"{database}.inputs") / "landed"
        shutil.rmtree(landing / ".incoming", ignore_errors=True)
        blank_erased(connection, landing, [digest(text) for text in ids])
        for folder in (landing, *store.outputs, *earlier_outputs):
            _clean_folder(connection, folder, traces, ids)
        store.remove(traces)

    notes = [f"Erased {len(ids):,} customer{'s' * (len(ids) > 1)} from {database}."]
    notes += [
        f"Cleaned {folder}." if folder.is_dir() else f"{folder} does not exist. If it was moved, give --output-dir."
        for folder in (*store.outputs, *earlier_outputs)
    ]
    if unknown:
        notes.append(f"Not among the last run's customers, but barred from now on: {listing(unknown)}. Check the ids.")
    if store.others:
        notes.append(f"These tables are not nextbest's and remain as they were: {', '.join(store.others)}.")
    return [*notes, "Your own exports, backups and copies of earlier lists remain as they were."]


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


class _Store:
    """The database, as its last run describes it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, database: Path) -> None:
        self._connection = connection
        here = "where database_name = current_database()"
        tables = connection.execute(
            f"select schema_name, table_name from duckdb_tables() {here} order by all"
        ).fetchall()
        views = connection.execute(f"select schema_name, view_name, sql from duckdb_views() {here}").fetchall()
        self._states = [schema for schema, name in tables if name == "state_format"]
        invocations = [_quoted(*table) for table in tables if table[1] == "given_vars"]
        for schema in self._states:
            found = self._values(f"select format_version from {_quoted(schema, 'state_format')}")
            if found != [str(STATE_FORMAT)]:
                raise UserError(
                    f"The state in {schema} has format {', '.join(found) or 'none'}, and this release of nextbest "
                    f"reads format {STATE_FORMAT}. Nothing was changed. Upgrade nextbest."
                )
        if not (self._states and invocations):
            raise UserError(f"nextbest has not run in {database}. Set NEXTBEST_DB, or give --database.")
        own = {
            (schema.lower(), name.lower())
            for table in invocations
            for invocation in self._values(f"select invocation from {table}")
            for schema, name in json.loads(invocation)["own_relations"]
        }

        def is_own(schema: str, name: str) -> bool:
            # A killed run leaves a model's draft or backup beside it.
            return schema in self._states or (schema.lower(), name.partition("__dbt_")[0].lower()) in own

        self._tables = [table for table in tables if is_own(*table)]
        self._staged = [view for view in views if is_own(*view[:2]) and view[1].startswith("staged_")]
        self.others = [".".join(table) for table in tables if not is_own(*table)]
        self.outputs = [database.parent / path for path in self._values(self._all("run_settings", "output_path"))]

    def find(self, ids: list[str]) -> list[str]:
        """Note everything that stands for these customers. Returns the ids that nothing is known of."""
        theirs = "customer_id in (from erased_ids)"
        self._connection.execute(
            "create temp table erased_ids as select unnest($1::varchar[]) as customer_id",
            [ids],
        )
        housed = self._all("current_customers", "customer_id", "has_household")
        trained_on = self._all("training_assignments", "customer_id", "row_id")
        self._connection.execute(f"""
            create temp table members as {self._all("current_customers", "customer_id", "household_id")};
            insert into members from ({self._all("household_log", "customer_id", "household_id")})
                anti join (from ({housed}) where has_household::boolean) using (customer_id);
            create temp table erased_households as
                select household_id from members group by all having bool_and({theirs});
            create temp table erased_rows as
                select row_id::bigint from ({trained_on}) where {theirs};
            create temp table erased_decisions as
                select decision_id from ({self._all("decision_log", "customer_id", "decision_id")}) where {theirs};
        """)
        return self._values(f"""
            select customer_id from erased_ids anti join members using (customer_id)
            where sha256(customer_id) not in ({self._all("erasure_log", "customer_digest")})
        """)

    def remove(self, traces: Traces) -> None:
        self._connection.begin()
        for schema in self._states:
            self._record(schema)
        for schema, name in self._tables:
            if name not in RECORDS and (select := traces.without(name, _quoted(schema, name))):
                self._connection.execute(f"create or replace table {_quoted(schema, name)} as {select}")
            if name == "erased_keys":  # for a partial build, which may not make this table again
                self._connection.execute(
                    f"insert into {_quoted(schema, name)} select hash(customer_id) from erased_ids"
                )
        self._connection.commit()
        self._hide_from_staging()

    def _record(self, schema: str) -> None:
        erasures, inherited = (_quoted(schema, name) for name in RECORDS)
        # The households that we see are those of the last run's input, and mean nothing in another input's state.
        is_current = schema in self._values(self._all("run_settings", "state_schema"))
        emptied = f"{is_current} and household_id in (from erased_households)"
        held = self._all("suppressions_on_file", "customer_id", "channel", "starts_at", "ends_on", "known_on")
        self._connection.execute(f"""
            insert into {erasures} (customer_digest, household_id, erased_on)
                select distinct sha256(customer_id), if({is_current}, household_id, null), current_date
                from erased_ids left join members using (customer_id)
                where sha256(customer_id) not in (select customer_digest from {erasures});
            insert into {inherited} (household_id, channel, starts_at, ends_on, known_on)
                select distinct household_id, channel, starts_at::timestamp, ends_on::date, known_on::date
                from ({held}) join members using (customer_id) semi join erased_ids using (customer_id)
                where {is_current};
            update {erasures} set household_id = null where {emptied};
            delete from {inherited} where {emptied};
        """)

    def _hide_from_staging(self) -> None:
        """These views read the user's own files and tables, and would show the customers until the next build."""
        for schema, name, definition in self._staged:
            select = definition.partition(" AS ")[2].rstrip("; \n")
            # A view with no customer_id fails here, as does one whose source is out of reach. Neither holds any data.
            with suppress(duckdb.Error):
                self._connection.execute(f"""
                    create or replace view {_quoted(schema, name)} as
                    select * from ({select}) where hash(customer_id) not in ({self._all("erased_keys", "key_hash")})
                """)

    def _all(self, name: str, *columns: str) -> str:
        """These columns from every table of ours with this name. There are none if no run has got that far."""
        selects = [f"select {', '.join(columns)} from {_quoted(*table)}" for table in self._tables if table[1] == name]
        nothing = f"select {', '.join(f'null::varchar as {column}' for column in columns)} where false"
        return " union all ".join(selects) or nothing

    def _values(self, query: str) -> list[str]:
        return sorted(str(value) for (value,) in self._connection.execute(query).fetchall())


def _quoted(schema: str, name: str) -> str:
    return f"{identifier(schema)}.{identifier(name)}"


def _clean_folder(connection: duckdb.DuckDBPyConnection, folder: Path, traces: Traces, ids: list[str]) -> None:
    for draft in [*folder.glob(".*.draft"), *folder.glob("tables/.*.draft")]:
        draft.unlink()
    for path in [*folder.glob("*.landed.parquet"), *folder.glob("tables/*.parquet")]:
        if select := traces.without(path.stem, parquet_scan(path)):
            with replacing(path) as draft:
                connection.execute(f"copy ({select}) to {literal(draft)} (format parquet, use_tmp_file false)")
    if (path := folder / "contact_list.csv").exists():
        texts = dict.fromkeys(["decision_id", "customer_id", "household_id", "action_id", "channel"], pa.string())
        contacts = pyarrow.csv.read_csv(
            path,
            parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
            convert_options=pyarrow.csv.ConvertOptions(column_types=texts),
        )
        as_written = inert(pa.table({"id": ids}))["id"]
        with replacing(path) as draft:
            pyarrow.csv.write_csv(contacts.filter(~pc.field("customer_id").isin(as_written)), draft)
