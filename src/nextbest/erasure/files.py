"""The files' side of an erasure."""

from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nextbest.erasure.traces import Traces
from nextbest.inputs.names import literal
from nextbest.inputs.reader import parquet_scan
from nextbest.nodes.publishing import inert
from nextbest.output import replacing


def clean_tables(connection: duckdb.DuckDBPyConnection, folder: Path, traces: Traces) -> None:
    """The landed input, or an output folder with its dated lists and its draft."""

    def find(*patterns: str) -> list[Path]:
        return [path for pattern in patterns for home in (folder, folder / "draft") for path in home.glob(pattern)]

    for left in find(".*.draft", "tables/.*.draft", "lists/.*.draft"):
        left.unlink()
    for path in find("*.landed.parquet", "tables/*.parquet"):
        if select := traces.without(path.stem, parquet_scan(path)):
            with replacing(path) as draft:
                connection.execute(f"copy ({select}) to {literal(draft)} (format parquet, use_tmp_file false)")
    for path in find("contact_list.csv", "lists/????-??-??.csv"):
        _clean_list(path, traces.ids)
    for path in find("report.html"):
        # A short id cannot be told from the page's own figures.
        _clean_text(path, Traces(connection, [text for text in traces.ids if len(text) > 5]))


def _clean_list(path: Path, ids: list[str]) -> None:
    texts = dict.fromkeys(["decision_id", "customer_id", "household_id", "action_id", "channel"], pa.string())
    contacts = pyarrow.csv.read_csv(
        path,
        parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
        convert_options=pyarrow.csv.ConvertOptions(column_types=texts),
    )
    # The lists of format 1 have e-mail addresses as they were typed.
    customers, as_written = pc.field("customer_id"), inert(pa.table({"id": ids}))["id"]
    is_address = pc.match_substring(customers, "@") & pc.utf8_lower(customers).isin(as_written)
    if len(others := contacts.filter(~(customers.isin(as_written) | is_address))) < len(contacts):
        with replacing(path) as draft:
            pyarrow.csv.write_csv(others, draft)


def clean_logs(folder: Path, traces: Traces) -> None:
    for path in folder.glob("dbt.log*"):
        _clean_text(path, traces)


def _clean_text(path: Path, traces: Traces) -> None:
    if traces.ids and (cleaned := traces.unmentioned(text := _read(path))) != text:
        with replacing(path) as draft:
            draft.write_bytes(cleaned.encode(errors="surrogateescape"))


def clean_target(folder: Path, traces: Traces) -> None:
    """dbt writes these files again on its next run, so one that quotes an id is deleted."""
    patterns = ("*.json", "*.msgpack", "compiled/**/*.sql", "run/**/*.sql")
    for path in [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]:
        if traces.unmentioned(text := _read(path)) != text:
            path.unlink()


def _read(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")
