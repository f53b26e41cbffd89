"""How often a month alerts, stable or degraded, and how soon a decay is seen."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dagster_bancada.core.monitoring.calendar import bounds
from dagster_bancada.core.synthetic.months import (
    simulate_months,
    with_invisible_events,
    with_label_delays,
)

from .series import START, Raised, Series, month_number, share_of_months
from .trials import Random, average, averages, run_trials, scaled

SERIES, WHOLE_SERIES = 300, 10
SOUND, FALLEN = 0.85, 0.75
# Two events in seven at chance bring an AUROC of 0.85 down to 0.75.
INVISIBLE = 2 / 7
REFERENCE_MONTHS = 6
STABLE = [month_number(number) for number in range(6, 18)]
DEGRADED = [month_number(number) for number in range(18, 22)]
DECAY = bounds(DEGRADED[0])[0].date()
NEVER = 999
SLIDE = tuple(SOUND - 0.01 * month for month in range(1, 16))
POPULATIONS = {"independent": False, "bursts": True}
_MONTHS = REFERENCE_MONTHS + len(STABLE) + len(DEGRADED)


def step_series(bursts: bool, random: Random) -> Series:
    aurocs = [SOUND] * (_MONTHS - len(DEGRADED)) + [FALLEN] * len(DEGRADED)
    return Series(simulate_months(aurocs, random, start=START, bursts=bursts))


def slide_series(bursts: bool, random: Random) -> Series:
    aurocs = [SOUND] * REFERENCE_MONTHS + list(SLIDE)
    return Series(simulate_months(aurocs, random, start=START, bursts=bursts))


def delayed_series(
    random: Random, *, events: int, review: bool, season: float = 0, last_median: float = 25
) -> Series:
    """Months whose labels arrive late, and in which some events become invisible to the score.

    Over 64 events a month, the non-events are thinned to about 4,000 and carry a weight.
    """
    weight = events / 64
    odds = weight * 0.016 / 0.984 * (1 + season * np.sin(np.arange(_MONTHS) * np.pi / 6))
    rows = round(4000 * 0.984 + events)
    frame = simulate_months(
        [SOUND] * _MONTHS, random, start=START, rows=rows, event_rate=odds / (1 + odds)
    )
    frame = with_invisible_events(frame, random, since=str(DECAY), share=INVISIBLE, auroc=SOUND)
    if weight > 1:
        frame["weight"] = np.where(frame["outcome"], 1.0, weight)
    day, span = frame["day"].astype("int64"), pd.Series([bounds(STABLE[0])[0], DECAY])
    median = np.interp(day, span.astype(frame["day"].dtype).astype("int64"), [25, last_median])
    return Series(with_label_delays(frame, random, median_days=median, review=review))


DELAYED: dict[str, Callable[[Random], Series]] = {
    "640 events": partial(delayed_series, events=640, review=False),
    "640 events, review": partial(delayed_series, events=640, review=True),
    "64 events": partial(delayed_series, events=64, review=False),
    "64 events, review": partial(delayed_series, events=64, review=True),
    "640 events, review, season": partial(delayed_series, events=640, review=True, season=0.3),
    "640 events, review, slower": partial(delayed_series, events=640, review=True, last_median=50),
}


def step_trial(bursts: bool, random: Random) -> dict[str, float]:
    """One series' shares of months. Its months are correlated, so the series is the trial."""
    series = step_series(bursts, random)
    alerts = series.decay_alerts() + series.verdict_alerts(STABLE[-1])
    episode = series.courses[DEGRADED[-1]].episode
    return _shares(alerts) | {
        "began_named_rightly": bool(episode and episode.began == DEGRADED[0]),
        "smallest_drop": series.courses[STABLE[-1]].sight.drop,  # type: ignore[union-attr]
    }


def _shares(alerts: Sequence[Raised]) -> dict[str, float]:
    return {
        "degradation.stable": share_of_months(alerts, STABLE, "degradation"),
        "degradation.degraded": share_of_months(alerts, DEGRADED, "degradation"),
        "verdict_changed.stable": share_of_months(alerts, STABLE, "verdict_changed"),
        "any.stable": share_of_months(alerts, STABLE),
    }


def slide_trial(bursts: bool, random: Random) -> int:
    courses = list(slide_series(bursts, random).courses.values())[REFERENCE_MONTHS:]
    return first_alert(course.state == "degraded" for course in courses)


def first_alert(flags: Iterator[bool]) -> int:
    """The month of the slide, from 1. One that is never seen counts its length plus one."""
    return next((month for month, flag in enumerate(flags, start=1) if flag), len(SLIDE) + 1)


def slide_delays(months: list[int]) -> dict[str, Any]:
    return {
        "months": average(months),
        "quartiles": np.percentile(months, [25, 50, 75]).tolist(),
        "never_seen": average([month > len(SLIDE) for month in months]),
    }


def early_trial(draw: Callable[[Random], Series], random: Random) -> dict[str, float]:
    series, weekly = draw(random), list[Raised]()
    for alert in series.weekly_alerts():
        weekly.append(alert)
        if alert.kind == "early_warning" and alert.day > DECAY:
            break
    monthly = series.decay_alerts()
    false = [each for each in weekly if each.day <= DECAY]
    verdicts = [
        each.day for each in monthly if each.kind == "degradation" and each.month in DEGRADED
    ]
    warnings = [each.day for each in weekly if each.kind == "early_warning" and each.day > DECAY]
    return {
        "early_warning.stable": share_of_months(false, STABLE, "early_warning"),
        "labels_stalled.stable": share_of_months(false, STABLE, "labels_stalled"),
        "degradation.stable": share_of_months(monthly, STABLE, "degradation"),
        "degradation.degraded": share_of_months(monthly, DEGRADED, "degradation"),
        "days": days_to_first([*warnings, *verdicts]),
        "days_to_degradation": days_to_first(verdicts),
    }


def days_to_first(days: Sequence[date]) -> int:
    return (min(days) - DECAY).days if days else NEVER


def with_quartiles(trials: Sequence[dict[str, float]]) -> dict[str, Any]:
    days = [name for name in trials[0] if name.startswith("days")]
    quartiles = {n: np.percentile([t[n] for t in trials], [25, 50, 75]).tolist() for n in days}
    return averages(trials) | quartiles


def whole_trial(draw: Callable[[Random], Series], random: Random) -> dict[str, Any]:
    """Compare the shortcut with `backtest`, and count the alerts that only `backtest` can raise."""
    series = draw(random)
    whole, quick = series.backtest(), series.decay_alerts()
    if "known" in series.frame:
        quick += series.weekly_alerts()
    else:
        quick += series.verdict_alerts(DEGRADED[-1])
    watched = {*STABLE, *DEGRADED}
    kinds = {"degradation", "unrecovered", "recovered"}
    kinds |= {"early_warning", "labels_stalled"} if "known" in series.frame else {"verdict_changed"}
    ours, theirs = (
        {a for a in side if a.month in watched and a.kind in kinds} for side in (quick, whole)
    )
    return {
        "same": len(ours & theirs),
        "different": sorted(
            f"{a.kind} {a.month} {a.day} {'quick' if a in ours else 'whole'}" for a in ours ^ theirs
        ),
        "other_stable": [a.kind for a in whole if a.month in STABLE and a.kind not in kinds],
        "shares": _shares(whole),
    }


def measure(scale: float = 1) -> dict[str, Any]:
    count = scaled(SERIES, scale)
    return {
        name: {
            "step": averages(run_trials(partial(step_trial, bursts), f"step {name}", count)),
            "slide": slide_delays(run_trials(partial(slide_trial, bursts), f"slide {name}", count)),
        }
        for name, bursts in POPULATIONS.items()
    }


def measure_early(scale: float = 1) -> dict[str, Any]:
    count = scaled(SERIES, scale)
    return {
        name: with_quartiles(run_trials(partial(early_trial, draw), f"early {name}", count))
        for name, draw in DELAYED.items()
    }


def measure_whole(scale: float = 1) -> dict[str, Any]:
    """The first series of the other studies, through the whole of `backtest`."""
    draws = {f"step {name}": partial(step_series, bursts) for name, bursts in POPULATIONS.items()}
    draws |= {f"early {name}": DELAYED[name] for name in ("640 events, review", "64 events")}
    figures = {}
    for study, draw in draws.items():
        count = scaled(WHOLE_SERIES, scale * (1 if study.startswith("step") else 0.3))
        trials = run_trials(partial(whole_trial, draw), study, count)
        figures[study] = averages([trial["shares"] for trial in trials]) | {
            "alerts_in_both": sum(trial["same"] for trial in trials),
            "alerts_in_one": [each for trial in trials for each in trial["different"]],
            "other_kinds_in_stable_months": Counter(k for t in trials for k in t["other_stable"]),
        }
    return figures
