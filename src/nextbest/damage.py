"""Finds out whether the database file is damaged, before anything is written to it."""

import os
import re
from pathlib import Path

import duckdb

from nextbest import UserError
from nextbest.inputs.names import identifier

# DuckDB raises the same types of error for a locked or forbidden file, so damage is told by its words.
_DAMAGE = re.compile("not a valid DuckDB database|Could not read enough bytes|Corrupt database|Failed to deserialize")
_HEADER_BYTES = 3 * 4096  # what a DuckDB file holds before its first block
_BLOCK_BYTES = "select total_blocks * block_size from pragma_database_size()"


def refuse_damaged(database: Path, every_table: bool = False) -> None:
    """Raise UserError for a damaged file. Any other trouble is left for whoever opens the file next to report.

    DuckDB checks a block only when it reads it. Reading every table would slow each run, so unless that is asked for
    or the file looks cut short, only the history is read: it is the part that no build can make again.
    """
    if not database.is_file():
        return
    config = {"memory_limit": os.environ.get("NEXTBEST_MEMORY", "2GB"), "autoinstall_known_extensions": "false"}
    try:
        with duckdb.connect(database, read_only=True, config={**config}) as connection:
            [(block_bytes,)] = connection.execute(_BLOCK_BYTES).fetchall()
            # A sound file can be short too, when its last blocks were free.
            is_short = database.stat().st_size < _HEADER_BYTES + block_bytes
            tables = connection.execute("select schema_name, table_name from duckdb_tables()").fetchall()
            history_schemas = {schema for schema, name in tables if name == "state_format"}
            for schema, name in tables:
                if every_table or is_short or schema in history_schemas:
                    table = f"{identifier(schema)}.{identifier(name)}"
                    connection.execute(f"select max(hash(columns(*))) from {table}").fetchall()
    except duckdb.Error as error:
        if _DAMAGE.search(str(error)):
            raise UserError(
                f"{database} is damaged: part of the file is missing or cannot be read. Nothing was changed. "
                "Restore it from a backup, and do not send any list left in the output folder."
            ) from None
