"""The database's side of an erasure."""

import json
import re
from contextlib import suppress
from pathlib import Path

import duckdb

from nextbest import UserError
from nextbest.erasure.traces import Traces
from nextbest.inputs.names import identifier
from nextbest.output import Owner

STATE_FORMAT = 2  # the macro state_format is the same number
RECORDS = ("erasure_log", "inherited_suppressions")


def loose_id(customer_id: str) -> str:
    """The macro of this name is the same."""
    return re.sub(r"[.,]0+$", "", re.sub("[ \t\u00a0\u202f\u200b]", "", customer_id.lower())).lstrip("0+'")


def in_one_case(customer_id: str) -> str:
    return customer_id.lower() if "@" in customer_id else customer_id


class Store:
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
            if found not in (["1"], [str(STATE_FORMAT)]):
                raise UserError(
                    f"The state in {schema} has format {', '.join(found) or 'none'}, and this release of nextbest "
                    f"reads up to format {STATE_FORMAT}. Nothing was changed. Upgrade nextbest."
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
        self._find_folders(database.resolve())

    def _find_folders(self, database: Path) -> None:
        def last_runs(name: str) -> set[Path]:
            return {database.parent / path for path in self._values(self._all("run_settings", name))}

        self.logs = sorted(last_runs("log_path") | {database.parent / "logs"})
        self.targets = sorted(last_runs("target_path") | {database.parent / "target"})
        latest, earlier = last_runs("output_path"), map(Path, self._values(self._all("run_log", "output_folder")))
        owners = {folder: Owner.of(folder) for folder in sorted(latest.union(earlier))}
        ours = {folder for folder, owner in owners.items() if owner and owner.is_kept_in(database, folder)}
        self.outputs = sorted(ours | {folder for folder in latest if not owners[folder]})
        # No log knows where an earlier draft went.
        self.drafts = sorted(path.parent for path in database.parent.glob("*/draft/tables"))
        self.foreign_outputs = sorted(latest.difference(self.outputs))

    def find(self, ids: list[str]) -> tuple[list[str], list[str]]:
        """Note everything that stands for these customers. Returns their spellings, and the ids that are not known."""
        theirs = "customer_id in (from erased_ids)"
        spellings = self._spellings(ids)
        self._connection.execute(
            "create temp table spellings as select unnest($1::text[]) as customer_id, unnest($2::text[]) as loose_id",
            [spellings, list(map(loose_id, spellings))],
        )
        housed = self._all("current_customers", "customer_id", "has_household")
        trained_on = self._all("training_assignments", "customer_id", "row_id")
        self._connection.execute(f"""
            create temp table erased_ids as select customer_id from spellings;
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
        known = self._values(f"""
            from erased_ids
            where customer_id in (select customer_id from members)
                or sha256(customer_id) in ({self._all("erasure_log", "customer_digest")})
        """)
        return spellings, sorted(set(ids).difference(map(in_one_case, known)))

    def _spellings(self, ids: list[str]) -> list[str]:
        """The ids, the same addresses in another case, and the ways in which bars miswrite them."""
        given, loosely = set(ids), set(map(loose_id, ids))
        people = " union ".join(self._all(name, "customer_id") for name in ("current_customers", "decision_log"))
        barred = " union ".join(self._all(name, "customer_id") for name in ("bars", "opt_outs", "suppressions_on_file"))
        cased = self._values(f"from ({people}) where contains(customer_id, '@') and customer_id <> lower(customer_id)")
        strays = self._values(f"from ({barred}) anti join ({people}) using (customer_id) where customer_id is not null")
        return sorted(
            given
            | {text for text in cased if text.lower() in given}
            | {text for text in strays if loose_id(text) in loosely}
        )

    def remove(self, traces: Traces) -> None:
        for schema in self._states:  # The next build upgrades the rest of format 1.
            self._connection.execute(
                f"alter table {_quoted(schema, 'erasure_log')} add column if not exists loose_digest varchar"
            )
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
            insert into {erasures} (customer_digest, household_id, erased_on, loose_digest)
                with homes as (select loose_id, household_id from spellings join members using (customer_id))
                select distinct
                    sha256(customer_id), if({is_current}, household_id, null), current_date, sha256(loose_id)
                from spellings left join homes using (loose_id)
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
        """These columns, from every table of ours with this name that has them. A run may not have got that far."""
        tables = [_quoted(*table) for table in self._tables if table[1] == name]
        tables = [table for table in tables if set(columns) <= set(self._connection.sql(f"from {table}").columns)]
        selects = [f"select {', '.join(columns)} from {table}" for table in tables]
        nothing = f"select {', '.join(f'null::varchar as {column}' for column in columns)} where false"
        return " union all ".join(selects) or nothing

    def _values(self, query: str) -> list[str]:
        return sorted(str(value) for (value,) in self._connection.execute(query).fetchall())


def _quoted(schema: str, name: str) -> str:
    return f"{identifier(schema)}.{identifier(name)}"
