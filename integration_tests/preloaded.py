"""Runs dbt in a fresh process that is forked with the libraries already imported, which saves seconds a command."""

import multiprocessing
import os
import subprocess
import sys
import tempfile

CONTEXT = multiprocessing.get_context("forkserver")
NODES = ("allocating", "claiming", "explaining", "lifetime", "reporting", "scoring", "training")
CONTEXT.set_forkserver_preload(
    ["dbt.cli.main", "dbt.adapters.duckdb", "pandas", *(f"nextbest.nodes.{name}" for name in NODES)]
)


def run(args, cwd, env, **_):
    with tempfile.NamedTemporaryFile("r") as log:
        process = CONTEXT.Process(target=_dbt, args=(list(map(str, args[1:])), cwd, env, log.name))
        process.start()
        process.join()
        return subprocess.CompletedProcess(args, process.exitcode, log.read())


def _dbt(arguments, cwd, env, log):
    sys.argv = ["dbt", *arguments]
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    file = os.open(log, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(file, stream)
    from dbt.cli.main import cli

    cli(arguments)
