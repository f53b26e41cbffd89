"""How often a calm month is called fallen, stable or degraded, and how soon a slide is seen.

These studies call the monitor's rules directly, which is quick enough for hundreds of series.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dagster_bancada.core import Columns
from dagster_bancada.core.monitoring.calendar import add_months
from dagster_bancada.core.monitoring.course import Course, follow
from dagster_bancada.core.monitoring.facts import Facts, Rules
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months

from .trials import Random, average, averages, run_trials, scaled

SERIES, START = 100, "2020-01"
SOUND, FALLEN = 0.85, 0.75
REFERENCE_MONTHS = 6
STABLE = [add_months(START, number) for number in range(6, 18)]
DEGRADED = [add_months(START, number) for number in range(18, 22)]
SLIDE = tuple(SOUND - 0.01 * month for month in range(1, 16))
POPULATIONS = {"independent": False, "bursts": True}


def step_series(bursts: bool, random: Random) -> pd.DataFrame:
    aurocs = [SOUND] * (REFERENCE_MONTHS + len(STABLE)) + [FALLEN] * len(DEGRADED)
    return simulate_months(aurocs, random, start=START, bursts=bursts)


def slide_series(bursts: bool, random: Random) -> pd.DataFrame:
    aurocs = [SOUND] * REFERENCE_MONTHS + list(SLIDE)
    return simulate_months(aurocs, random, start=START, bursts=bursts)


def courses_of(frame: pd.DataFrame, columns: Columns = SIMULATED_COLUMNS) -> dict[str, Course]:
    courses: list[Course] = []
    for month, rows in frame.groupby(frame[columns.date].dt.to_period("M")):
        facts = Facts.of(str(month), rows, columns, time_zone="UTC", cutoff=None)
        courses.append(follow(facts, courses, Rules(), usable=True))
    return {course.month: course for course in courses}


def step_trial(bursts: bool, random: Random) -> dict[str, float]:
    """One series' shares of months. Its months are correlated, so the series is the trial."""
    courses = courses_of(step_series(bursts, random))
    stable, degraded = ([courses[month] for month in months] for months in (STABLE, DEGRADED))
    episode = degraded[-1].episode
    return {
        "degradation.stable": np.mean([course.state == "degraded" for course in stable]),
        "fallen.stable": np.mean([course.is_open for course in stable]),
        "fallen.degraded": np.mean([course.is_open for course in degraded]),
        "false_all_clear": any(course.state == "recovered" for course in degraded[1:]),
        "began_named_rightly": bool(episode and episode.began == DEGRADED[0]),
    } | ({"smallest_drop": drop} if (drop := stable[-1].visible_drop) else {})


def slide_trial(bursts: bool, random: Random) -> int:
    courses = list(courses_of(slide_series(bursts, random)).values())[REFERENCE_MONTHS:]
    return first_alert(course.state == "degraded" for course in courses)


def first_alert(flags: Iterator[bool]) -> int:
    """The month of the slide, from 1. One that is never seen counts its length plus one."""
    return next((month for month, flag in enumerate(flags, start=1) if flag), len(SLIDE) + 1)


def measure(scale: float = 1) -> dict[str, Any]:
    count = scaled(SERIES, scale)
    return {
        name: {
            "step": averages(run_trials(partial(step_trial, bursts), f"step {name}", count)),
            "slide": average(run_trials(partial(slide_trial, bursts), f"slide {name}", count)),
        }
        for name, bursts in POPULATIONS.items()
    }
