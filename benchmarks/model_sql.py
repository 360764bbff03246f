"""Run a built model's own compiled SQL on tables of one's choosing: thousands of cases for the price of one build."""

import json
import re

import duckdb


class ModelSql:
    def __init__(self, workspace):
        nodes = json.loads((workspace.folder / "target/manifest.json").read_text())["nodes"].values()
        self.sql = {node["name"]: node.get("compiled_code") for node in nodes if node["resource_type"] == "model"}
        self._connection = duckdb.connect(config={"threads": 1})
        self._connection.execute(f"attach '{workspace.database}' as nextbest (read_only)")

    def give(self, **tables):
        """Stand each data frame in for the model or state table of that name. Columns left out are NULL."""
        for name, frame in tables.items():
            (schema,) = self._connection.execute(
                "select table_schema from information_schema.tables where table_catalog = 'nextbest' and table_name = ?"
                " order by table_schema desc limit 1",
                [name],
            ).fetchone()
            self._connection.execute(f"create or replace table {name} as from nextbest.{schema}.{name} limit 0")
            if len(frame):
                self._connection.from_df(frame).create_view("frame")
                self._connection.execute(f"insert into {name} by name from frame")
        return self

    def run(self, *names):
        """Build the models in order, each reading what was given or built before it, and return the last."""
        for name in names:
            own = {table for (table,) in self._connection.execute("show tables").fetchall()}
            sql = re.sub(
                r'"?nextbest"?\."?\w+"?\."?(\w+)"?',
                lambda found, own=own: found[1] if found[1] in own else found[0],
                self.sql[name],
            )
            self._connection.execute(f"create or replace table {name} as {sql}")
        return self._connection.execute(f"from {names[-1]}").df()

    def query(self, sql):
        return self._connection.execute(sql).fetchall()

    def close(self):
        self._connection.close()
