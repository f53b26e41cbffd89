"""Time and peak memory. Rivals take turns, so that a busy machine slows them alike."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

# A child inherits its parent's peak, so the command is started from a small process.
_LAUNCHER = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([code, time.perf_counter() - started, peak]))
"""
_PEAK_UNITS_IN_GIB = 2**30 if sys.platform == "darwin" else 2**20


class Timing(NamedTuple):
    wall: float
    cpu: float


def timed(work: Callable[[], object]) -> Timing:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return Timing(time.perf_counter() - wall, time.process_time() - cpu)


def in_turns(works: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, list[Timing]]:
    rounds = [{name: timed(work) for name, work in works.items()} for _ in range(repeats)]
    return {name: [each[name] for each in rounds] for name in works}


def compared(over: Sequence[Timing], under: Sequence[Timing], times: float = 1) -> dict[str, Any]:
    """The median of the rounds' ratios, each multiplied by `times`."""
    pairs = list(zip(over, under, strict=True))
    ratios = [times * a.wall / b.wall for a, b in pairs]
    return {
        "ratio": median(ratios),
        "ratio_range": [min(ratios), max(ratios)],
        "cpu_ratio": median(times * a.cpu / b.cpu for a, b in pairs),
        "seconds": [median(timing.wall for timing in side) for side in (over, under)],
    }


def run_bancada(*arguments: object) -> dict[str, float]:
    """The command's time and peak resident memory, in a process of its own."""
    command = [sys.executable, "-m", "dagster_bancada", *map(str, arguments)]
    printed = subprocess.check_output([sys.executable, "-c", _LAUNCHER, *command])
    code, seconds, peak = json.loads(printed)
    if code not in (0, 1):  # Both are verdicts.
        raise subprocess.CalledProcessError(code, command)
    return {"seconds": seconds, "peak_gib": peak / _PEAK_UNITS_IN_GIB}
