"""A workspace whose dbt target is Spark, and the comparison of what two workspaces hold."""

import subprocess
from pathlib import Path

import duckdb
import pandas as pd
from workspace import Workspace


class SparkWorkspace(Workspace):
    run = staticmethod(subprocess.run)  # so that Java ends with the command
    master = "local[2]"
    conf_dir = Path(__file__).with_name("small_spark")

    def command(self, *arguments, **settings):
        command = super().command(*arguments, "--target", "spark", **settings)
        command["env"] |= {
            "NEXTBEST_SPARK_DIR": str(self.folder / "nextbest.spark"),
            "NEXTBEST_SPARK_MASTER": self.master,
            "NEXTBEST_MEMORY": "3GB",
            "SPARK_CONF_DIR": str(self.conf_dir),
            "SPARK_LOCAL_IP": "127.0.0.1",
        }
        return command

    def table(self, name):
        """A table (not a view), read from its files so that no Spark has to start."""
        schema, _, table = name.rpartition(".")
        schema = (schema or "main").replace("main", "nextbest", 1)
        return read_parquet(self.folder / f"nextbest.spark/tables/{schema}.db/{table}")


def read_parquet(path):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        return connection.read_parquet(str(path / "*.parquet" if path.is_dir() else path)).df()


def assert_same_rows(expected, actual, name):
    """The same columns and rows in any order, with numbers equal up to floating point."""
    assert list(expected.columns) == list(actual.columns), name
    pd.testing.assert_frame_equal(
        _comparable(expected), _comparable(actual), check_dtype=False, rtol=1e-7, atol=1e-7, obj=name
    )


def _comparable(rows):
    columns = {}
    for name, values in rows.items():
        if values.isna().all() or pd.api.types.is_numeric_dtype(values):
            columns[name] = pd.to_numeric(values.astype(object).where(values.notna())).astype(float)
        else:
            is_time = pd.api.types.is_datetime64_any_dtype(values)
            columns[name] = (pd.to_datetime(values, utc=True) if is_time else values).astype(str)
    rows = pd.DataFrame(columns)
    # Text and whole numbers identify a row; fractions only break the ties that are left.
    keys = sorted(rows, key=lambda name: rows[name].dtype == float and bool((rows[name] % 1 > 0).any()))
    return rows.loc[rows.round(6).sort_values(keys).index].reset_index(drop=True)
