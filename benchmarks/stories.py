"""What the whole `backtest` gets right in sixteen stories, and in businesses of other kinds."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from statistics import fmean, median
from typing import Any

import pandas as pd

from dagster_bancada import backtest
from dagster_bancada.core.monitoring.calendar import add_months, days_after, month_of, month_range
from dagster_bancada.core.monitoring.facts import Rules
from dagster_bancada.core.monitoring.young_labels import look
from dagster_bancada.core.synthetic.stories import (
    STORIES,
    STORY_COLUMNS,
    STORY_INPUTS,
    Business,
    simulate_story,
)

from .alerts import courses_of
from .trials import Random, run_trials, scaled

HISTORIES, VARIED_HISTORIES = 20, 8
NEVER = 999
_MATURITY = 90
VARIED = {
    "as in the stories": Business(),
    "60 frauds a month": Business(cases=4000, frauds=60),
    "1,500 frauds a month": Business(cases=30_000, frauds=1500),
    "an AUROC of 0.75": Business(auroc=0.75),
    "large rings": Business(ring_share=0.6, ring_size=50, ring_days=30),
    "labels after 50 days": Business(label_delay=50),
    "a start in November": Business(start="2023-11"),
}
VARIED_STORIES = ("quiet", "missed_attack", "decay", "channel_blind")

_COLUMNS = STORY_COLUMNS.model_copy(update={"segments": ("channel",)})
_FALLEN, _UNMEASURED = {"degradation", "unrecovered"}, {"blind", "invalid_sample"}
_WARNINGS = {"early_warning", "sudden_shift", "score_shift", "degradation", "segment_blind"}

Trial = dict[str, Any]


def shares_of_months(story: str, onset: str, fallen: Mapping[str, bool]) -> Trial:
    """Score the months that were called fallen, by this monitor or by another."""
    is_worse = STORIES[story].is_worse
    sound = [month for month in fallen if month < onset or not is_worse]
    figures: Trial = {"sound months called fallen": fmean(fallen[month] for month in sound)}
    # A broken input costs about as much AUROC as the policy tolerates, so either answer is right.
    if is_worse and story != "broken_input":
        first = month_range(onset, add_months(onset, 2))
        figures["found within three months"] = any(fallen[month] for month in first)
        figures["last month shown as fallen"] = fallen[max(fallen)]
    return figures


def trial(story: str, business: Business, random: Random) -> Trial:
    """A message is an alert that is sent, be it a warning, a resolution or a withdrawal."""
    frame, onset = simulate_story(story, random, business)
    result = backtest(frame, _COLUMNS, declared_by="simulation", inputs=STORY_INPUTS)
    states = {each["month"]: each["standing"]["state"] for each in result.to_dict()["months"]}
    first, is_worse = month_of(onset), STORIES[story].is_worse
    sent = [alert for alert in result.alerts if not alert.quiet]
    since = [alert for alert in sent if alert.month >= first and alert.raised_on >= onset]
    sound = [month for month in states if month < first or not is_worse]
    needless = [
        alert.kind
        for alert in sent
        if alert.month in sound and not _is_true(story, alert.incident_kind, alert.month, first)
    ]

    def days_to(kinds: Iterable[str]) -> int:
        days = [(a.raised_on - onset).days for a in since if a.kind in kinds and not a.resolves]
        return min(days, default=NEVER)

    figures = shares_of_months(story, first, {m: each in _FALLEN for m, each in states.items()})
    figures["months unmeasured"] = fmean(each in _UNMEASURED for each in states.values())
    figures["needless messages a year"] = len(needless) / len(sound) * 12
    if is_worse:
        figures["days to any warning"] = days_to(_WARNINGS)
        figures["days to the early warning"] = days_to({"early_warning"})
    if "found within three months" in figures:
        figures["false all-clear"] = any(a.kind == "recovered" and a.month > first for a in since)
    if "attack" in story:
        figures["wave reported"] = days_to({"fraud_wave"}) < NEVER
        figures["days to the wave"] = days_to({"fraud_wave"})
    return figures | {"needless": needless}


def _is_true(story: str, kind: str, month: str, onset: str) -> bool:
    """Tell whether an alert about a sound month reports something that did happen."""
    if "attack" in story:
        return kind in ("fraud_wave", "sudden_shift") and month >= onset
    return "halv" in story and kind == "fewer_events" and month >= add_months(onset, -3)


def summary(trials: Sequence[Trial]) -> Trial:
    """Take the median of days, the mean of other figures, and count the needless messages."""
    names = dict.fromkeys(name for each in trials for name in each if name != "needless")
    values = {name: [each[name] for each in trials if name in each] for name in names}
    figures: Trial = {n: (median if n.startswith("days") else fmean)(v) for n, v in values.items()}
    return figures | {"needless": sum((Counter(t.get("needless")) for t in trials), Counter())}


def measure(scale: float = 1) -> dict[str, Any]:
    count = scaled(HISTORIES, scale)
    figures = {
        story: summary(run_trials(partial(trial, story, Business()), f"story {story}", count))
        for story in STORIES
    }
    return figures | {"all": summary(list(figures.values()))}


def rules_trial(story: str, business: Business, random: Random) -> Trial:
    """Call the rules of a fall and of the early warning directly, which is many times quicker."""
    frame, onset = simulate_story(story, random, business)
    courses = courses_of(frame, _COLUMNS)
    is_worse, warned = STORIES[story].is_worse, []
    for monday in pd.date_range(frame["paid_at"].min(), frame["paid_at"].max(), freq="W-MON").date:
        mature = [each for month, each in courses.items() if days_after(month, _MATURITY) <= monday]
        young = [each.facts for month, each in courses.items() if month <= month_of(monday)]
        latest = mature[-1] if mature else None
        if look(young[len(mature) :], latest, monday, Rules(), ended=False).warns:
            warned.append((monday - onset).days)
    figures = shares_of_months(story, month_of(onset), {m: c.is_open for m, c in courses.items()})
    figures["months unmeasured"] = fmean(bool(c.blind or c.refused) for c in courses.values())
    figures["a false early warning"] = any(days <= 0 or not is_worse for days in warned)
    if is_worse:
        figures["days to the early warning"] = min((d for d in warned if d > 0), default=NEVER)
    if "attack" in story:
        figures["wave reported"] = bool(courses[month_of(onset)].waves)
    return figures


def measure_varied(scale: float = 1) -> dict[str, Any]:
    count, figures = scaled(VARIED_HISTORIES, scale), {}
    for name, business in VARIED.items():
        trials = []
        for story in VARIED_STORIES:
            trials += run_trials(partial(rules_trial, story, business), f"{name} {story}", count)
        figures[name] = summary(trials)
    return figures
