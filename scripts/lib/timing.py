"""Running and timing the programs that the benchmarks compare."""

import os
import resource
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

Command = list[str]
CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Timed:
    wall: float
    cpu: float
    output: str


def run(command: Command, folder: Path) -> Timed:
    """Runs a command to its end. A failure raises RuntimeError."""

    def now() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    before = now()
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise RuntimeError(
            f"{command[0]} is missing. Run scripts/build, and install Debian's lammps and openmpi-bin"
        ) from None
    if done.returncode:
        raise RuntimeError(f"{shlex.join(command)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    after = now()
    return Timed(after[0] - before[0], after[1] - before[1], done.stdout)


def on_every_core(mpirun: str, lammps: str) -> Command:
    """Starts LAMMPS with one rank for each core, talking through shared memory."""
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    return [mpirun, *as_root, "--use-hwthread-cpus", "--mca", "btl", "self,vader", "-np", str(CORES), lammps]
