"""Time and peak memory of whole commands, for the benchmarks."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from workspace import Workspace

NEXTBEST = Path(sys.executable).with_name("nextbest")
FIRST_DAY = date(2026, 6, 15)


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def measured(args, **options):
    started = time.perf_counter()
    with subprocess.Popen(args, **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options) as process:
        log = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, log[-3000:]
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 2**20)


def scheduled(workspace: Workspace, day, *arguments):
    """One dbt command on a day. As on a schedule, the vars are the same every day, so dbt reuses its last parse."""
    command = workspace.command(*arguments, as_of="{{ env_var('BENCHMARK_DAY') }}")
    return measured(**command | {"env": command["env"] | {"BENCHMARK_DAY": str(day)}})


def simulate(folder, customers):
    return measured([NEXTBEST, "simulate", folder, "--customers", str(customers), "--until", str(FIRST_DAY)])
