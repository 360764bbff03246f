"""Time and peak memory of whole commands, for the benchmarks."""

import subprocess
import sys
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from workspace import Workspace

NEXTBEST = Path(sys.executable).with_name("nextbest")
FIRST_DAY = date(2026, 6, 15)
# A child's peak memory starts from its parent's, so a fresh, small process starts each command.
STOPWATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print("", time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def measured(args, **options):
    options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run([sys.executable, "-c", STOPWATCH, *args], **options)
    assert done.returncode == 0, done.stdout[-3000:]
    return Cost(*map(float, done.stdout.split()[-2:]))


def scheduled(workspace: Workspace, day, *arguments):
    return measured(**workspace.command(*arguments, as_of=day))


def simulate(folder, customers):
    return measured([NEXTBEST, "simulate", folder, "--customers", str(customers), "--until", str(FIRST_DAY)])
