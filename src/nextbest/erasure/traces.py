"""Where a customer shows in a table, and the same table without them. It serves the database and the files alike."""

import re
import secrets

import duckdb

from nextbest.inputs.names import identifier, literal

# In these a decision outlives its customer. Everywhere else the customer's rows go.
HISTORY = ("decision_log", "list_log", "list_changes", "decisions")
PROSE = ("message", "reason", "near_match", "word", "name", "way_out")  # format 1 had near_match


class Traces:
    """Reads the temporary tables erased_ids, erased_households, erased_rows and erased_decisions."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, ids: list[str]) -> None:
        self._connection, self.ids = connection, ids
        longest_first = sorted(ids, key=len, reverse=True)
        either = "|".join(map(re.escape, longest_first))
        # An id is a whole word, though a log may have an escaped line end or a colour code just before it.
        start = r"(?:(?<![^\W_])(?<!\d[.:])|(?<=\\[nrt])|(?<=\[0m))"
        self._mention = re.compile(rf"{start}(?i:{either})(?:\.0)?(?![^\W_])(?![.:]\d)")
        # A decision's id is a digest of its day and household, which anybody could take again. This salt is never kept.
        self._salt = secrets.token_hex(16)

    def unmentioned(self, text: str) -> str:
        return self._mention.sub("[erased]", text)

    def without(self, name: str, relation: str) -> str | None:
        """A SELECT of the relation with no trace of the customers, or None if it has none."""
        described = self._connection.sql(f"from {relation}")
        texts = [column for column, kind in zip(described.columns, described.types, strict=True) if kind == "VARCHAR"]
        changes = self._mentions(relation, texts)
        if name in HISTORY:
            theirs, gone = "decision_id in (from erased_decisions)", "false"
            unlinked = {"decision_id": f"'erased-' || left(md5('{self._salt}' || decision_id), 20)"}
            unlinked |= {column: "null" for column in ("customer_id", "household_id") if column in texts}
            changes |= {column: (theirs, value) for column, value in unlinked.items()}
        else:
            gone = _their_rows(described.columns)
        anywhere = " or ".join([gone, *(condition for condition, _ in changes.values())])
        if not self._connection.execute(f"select 1 from {relation} where {anywhere} limit 1").fetchall():
            return None
        replaced = [
            f"if({condition}, {value}, source.{identifier(column)}) as {identifier(column)}"
            for column, (condition, value) in changes.items()
        ]
        columns = f"* replace ({', '.join(replaced)})" if replaced else "*"
        return f"select {columns} from {relation} as source where not coalesce({gone}, false)"

    def _mentions(self, relation: str, texts: list[str]) -> dict[str, tuple[str, str]]:
        """For each column whose text quotes an id: which rows do, and their text without it."""
        prose, rows = [column for column in texts if column in PROSE], "true"
        if "rejected_because" in texts:  # in a row that could not be read, any value may be in any column
            prose = [column for column in texts if column not in ("customer_id", "household_id")]
            rows = "rejected_because is not null"
        changes = {}
        for column in prose:
            name = identifier(column)
            found = self._connection.execute(f"select distinct {name} from {relation} where {rows}").fetchall()
            if quoting := [text for (text,) in found if text and self._mention.search(text)]:
                cases = (f"when {literal(text)} then {literal(self.unmentioned(text))}" for text in quoting)
                changes[column] = (
                    f"({rows} and {name} in ({', '.join(map(literal, quoting))}))",
                    f"case {name} {' '.join(cases)} end",
                )
        return changes


def _their_rows(columns: list[str]) -> str:
    # Where a row names its customer, that decides: an earlier member of the same household is somebody else.
    keys = {"customer_id": "erased_ids", "other_id": "erased_ids", "written_id": "erased_ids"}
    if "customer_id" not in columns:
        keys = {"household_id": "erased_households", "row_id": "erased_rows"}
    return " or ".join(f"{key} in (from {table})" for key, table in keys.items() if key in columns) or "false"
