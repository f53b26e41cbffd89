"""NannyML on the histories of the alert studies, which are drawn again from the same streams."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
from scipy import special

from dagster_bancada.core.inference.estimate import stream
from dagster_bancada.core.monitoring.calendar import add_months, month_of, month_range
from dagster_bancada.core.synthetic.stories import MONTHS, STORIES, Business, simulate_story

from . import alerts, stories
from .alerts import DEGRADED, POPULATIONS, REFERENCE_MONTHS, SERIES, SLIDE, STABLE
from .trials import ROOT_SEED, average, averages, scaled

_VENV = Path(os.environ.get("BENCH_NANNYML", Path(__file__).parents[1] / ".venv-nannyml"))
NANNYML = _VENV / "bin" / "python"


def measure(scale: float = 1) -> dict[str, Any]:
    """The calm populations. NannyML asks for a probability, which keeps the order."""
    figures: dict[str, Any] = {}
    for name, bursts in POPULATIONS.items():
        found = {}
        for study, series in (("step", alerts.step_series), ("slide", alerts.slide_series)):
            draws = (stream(ROOT_SEED, f"{study} {name}", n) for n in range(scaled(SERIES, scale)))
            frames = map(partial(series, bursts), draws)
            found[study] = _fallen(f.assign(score=special.expit(f["score"])) for f in frames)
        slide = [add_months(STABLE[0], number) for number in range(len(SLIDE))]
        shares = [
            {"stable": fmean(m in of for m in STABLE), "degraded": fmean(m in of for m in DEGRADED)}
            for of in found["step"]
        ]
        months = [alerts.first_alert(month in of for month in slide) for of in found["slide"]]
        figures[name] = {"step": averages(shares), "slide": average(months)}
    return figures


def measure_stories(scale: float = 1) -> dict[str, Any]:
    """Only the months after NannyML's reference count. It is given every label, however late."""
    start, count = Business().start, scaled(stories.HISTORIES, scale)
    watched = month_range(add_months(start, REFERENCE_MONTHS), add_months(start, MONTHS - 1))
    figures, names = {}, {"paid_at": "day", "fraud": "outcome"}
    for story in STORIES:
        told = [simulate_story(story, stream(ROOT_SEED, f"story {story}", n)) for n in range(count)]
        found = _fallen(each.frame.rename(columns=names) for each in told)
        trials = [
            stories.shares_of_months(story, month_of(each.onset), {m: m in of for m in watched})
            for each, of in zip(told, found, strict=True)
        ]
        figures[story] = stories.summary(trials)
    return figures | {"all": stories.summary(list(figures.values()))}


def _fallen(frames: Iterable[pd.DataFrame]) -> list[set[str]]:
    """Return, for each history, the months in which NannyML alerts of a fall."""
    with tempfile.TemporaryDirectory() as folder:
        for number, frame in enumerate(frames):
            known = frame[["day", "score", "outcome"]].dropna().astype({"outcome": int})
            known.to_parquet(Path(folder) / f"{number}.parquet")
        script = Path(__file__).with_name("nannyml_alerts.py")
        found = json.loads(
            subprocess.check_output([NANNYML, script, folder, str(REFERENCE_MONTHS)])
        )
    return [set(found[str(number)]) for number in range(len(found))]
