"""Run the studies, and keep each one's figures as JSON: `python -m benchmarks [STUDY]...`."""

import argparse
import json
import os
import platform
import sys
import time
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name

QUICK_SCALE = 0.1
# Each takes `scale`, the share of its full number of trials or rows.
RATES = {
    "alerts": "alerts:measure",
    "stories": "stories:measure",
    "businesses": "stories:measure_varied",
    "nannyml": "peer:measure",
    "watch": "watch:measure",
    "watch-nannyml": "watch:measure_peer",
    "nannyml-stories": "peer:measure_stories",
    "public": "public_data:measure",
    "diagnosis": "diagnosis:measure",
    "advice": "advice:measure",
    "verdicts": "verdicts:measure",
    "coverage": "coverage:measure",
    "data-missing": "data_missing:measure",
    "populations": "populations:measure",
    "falsification": "falsification:measure",
}
SPEED = {
    "handbook": "speed:measure_handbook",
    "interval": "speed:measure_interval",
    "scaling": "speed:measure_scaling",
    "dagster-month": "dagster_month:measure",
    "scans": "upkeep:measure_scans",
    "idle": "upkeep:measure_idle",
    "years": "years:measure",
    "backtest": "speed:measure_backtest",
    "long-backtest": "speed:measure_long_backtest",
    "demo": "speed:measure_demo",
    "help": "speed:measure_help",
    "diagnosis-speed": "diagnosis:measure_speed",
    "watch-speed": "watch:measure_speed",
    "reading": "reading:measure",
}
GROUPS = {"rates": list(RATES), "speed": list(SPEED)}
STUDIES = RATES | SPEED


def run(name: str, scale: float) -> dict[str, object]:
    load, started = os.getloadavg()[0], time.perf_counter()
    figures = resolve_name(f"benchmarks.{STUDIES[name]}")(scale)
    return {
        "study": name,
        "scale": scale,
        "figures": figures,
        "seconds": time.perf_counter() - started,
        "load_before_and_after": [load, os.getloadavg()[0]],
        "machine": f"{platform.machine()}, {os.cpu_count()} cores",
        "versions": {"python": platform.python_version()}
        | {each: version(each) for each in ("numpy", "scipy", "pandas", "scikit-learn", "dagster")},
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("studies", nargs="*", help=", ".join([*GROUPS, *STUDIES]))
    parser.add_argument("--scale", type=float, default=1, help="the share of the trials and rows")
    parser.add_argument(
        "--quick", dest="scale", action="store_const", const=QUICK_SCALE, help="a tenth of them"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes for the trials")
    parser.add_argument("--out", type=Path, default=Path("build/bench"), help="where the JSON goes")
    given = parser.parse_args()
    names = [name for asked in given.studies or GROUPS for name in GROUPS.get(asked, [asked])]
    if unknown := [name for name in names if name not in STUDIES]:
        parser.error(f"there is no study called {', '.join(unknown)}")

    # Set before numpy loads. One thread on both sides keeps a ratio comparable across machines.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", BENCH_JOBS=str(given.jobs))
    os.environ.update(GX_ANALYTICS_ENABLED="false", DAGSTER_DISABLE_TELEMETRY="1")
    given.out.mkdir(parents=True, exist_ok=True)
    for name in names:
        print(f"Measuring {name}", file=sys.stderr)
        text = json.dumps(run(name, given.scale), indent=2)
        (given.out / f"{name}.json").write_text(text + "\n")
        print(text, flush=True)


if __name__ == "__main__":
    main()
