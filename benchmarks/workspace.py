"""A scratch folder in which to run the dbt project as a user would. Tests and benchmarks share it."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb

ROOT = Path(__file__).parents[1]
DBT = Path(sys.executable).with_name("dbt")
PROJECT_FILES = ["dbt_project.yml", "profiles.yml", "analyses", "macros", "models", "seeds", "tests"]


@dataclass
class Run:
    code: int
    log: str
    statuses: dict

    def failed(self):
        return sorted(name for name, status in self.statuses.items() if status in ("error", "fail"))

    def warned(self):
        return sorted(name for name, status in self.statuses.items() if status == "warn")


class Workspace:
    run = staticmethod(subprocess.run)

    def __init__(self, folder, **settings):
        self.folder, self.settings = Path(folder), settings
        self.folder.mkdir(parents=True, exist_ok=True)
        self.database, self.output = self.folder / "nextbest.duckdb", self.folder / "output"

    def command(self, *arguments, **settings):
        """The arguments of subprocess.run or Popen for one dbt command."""
        project = self.folder / "project" if (self.folder / "project").exists() else ROOT
        given = {"output_dir": "output"} | self.settings | settings
        # dbt parses the whole project again if the vars or the database's path change. As on a schedule, they do not.
        day = {"WORKSPACE_DAY": str(given["as_of"])} if "as_of" in given else {}
        given = json.dumps(given | ({"as_of": "{{ env_var('WORKSPACE_DAY') }}"} if day else {}), default=str)
        return {
            "args": [DBT, *arguments, "--project-dir", project, "--profiles-dir", project, "--vars", given],
            "cwd": self.folder,
            "env": os.environ
            | day
            | {
                "NEXTBEST_DB": os.path.relpath(self.database, self.folder),
                "DBT_TARGET_PATH": str(self.folder / "target"),
                "DBT_LOG_PATH": str(self.folder / "logs"),
                "DBT_USE_COLORS": "false",
                "DO_NOT_TRACK": "1",
            },
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
            "text": True,
        }

    def attempt(self, *arguments, **settings):
        """Run dbt, whether or not it succeeds."""
        results = self.folder / "target/run_results.json"
        results.unlink(missing_ok=True)
        done = self.run(**self.command(*arguments, **settings))
        nodes = json.loads(results.read_text())["results"] if results.exists() else []
        return Run(done.returncode, done.stdout, {node["unique_id"].split(".")[2]: node["status"] for node in nodes})

    def dbt(self, *arguments, **settings):
        run = self.attempt(*arguments, **settings)
        assert run.code == 0, run.log[-4000:]
        return run

    def build(self, *arguments, **settings):
        """`dbt build` without dbt's unit tests, which do not depend on the input."""
        return self.dbt("build", "--exclude-resource-type", "unit_test", *arguments, **settings)

    def sql(self, query):
        with duckdb.connect(self.database) as connection:
            return connection.execute(query).df()

    def table(self, name):
        return self.sql(f"select * from {name}")

    def copy(self, folder):
        """The same database, state and published files in another folder, to change without harm to this one."""
        shutil.copytree(
            self.folder, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("logs", "compiled", "run")
        )
        copy = Workspace(folder, **self.settings)
        # A partial run publishes wherever the last whole one did.
        copy.sql(f"update run_settings set output_folder = '{copy.output}', database_path = '{copy.database}'")
        copy.sql(f"update checked_settings set as_json = replace(as_json, '{self.output}', '{copy.output}')")
        return copy

    def start_afresh(self):
        self.database.unlink(missing_ok=True)
        shutil.rmtree(self.output, ignore_errors=True)

    def project_file(self, path):
        """A file of this workspace's own copy of the dbt project, in which to plant a fault."""
        project = self.folder / "project"
        if not project.exists():
            project.mkdir()
            for name in PROJECT_FILES:
                (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, project / name)
        return project / path
