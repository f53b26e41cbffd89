"""Months and stories taken through the monitor's rules, with no storage."""

from datetime import timedelta

import numpy as np
import pandas as pd

from dagster_bancada.core.monitoring.calendar import days_after, month_of
from dagster_bancada.core.monitoring.course import follow
from dagster_bancada.core.monitoring.facts import Facts, Rules
from dagster_bancada.core.monitoring.shift import score_shift
from dagster_bancada.core.monitoring.young_labels import look
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months
from dagster_bancada.core.synthetic.stories import STORY_COLUMNS, Business, simulate_story

RULES = Rules(currency="USD")
# Few cases keep a test quick, and few rings keep chance out of it.
SMALL = Business(cases=6000, ring_share=0.1, ring_size=8)


def months(aurocs, seed=0, **shape):
    """Calm months from January 2025, of about 300 events."""
    shape = {"rows": 5000, "event_rate": 0.06} | shape
    return simulate_months(aurocs, np.random.default_rng(seed), **shape)


def facts_of(frame, columns=SIMULATED_COLUMNS, cutoff=None):
    """`cutoff` is a number, or a function of a month's rows."""
    found = []
    for month, rows in frame.groupby(frame[columns.date].dt.to_period("M")):
        own = cutoff(rows) if callable(cutoff) else cutoff
        own = None if own is None else np.full(len(rows), own, float)
        found.append(Facts.of(str(month), rows, columns, time_zone="UTC", cutoff=own))
    return found


def courses_of(facts, rules=RULES, accepted=None):
    courses = []
    for each in facts_of(facts) if isinstance(facts, pd.DataFrame) else facts:
        level = (accepted or {}).get(each.month)
        courses.append(follow(each, courses, rules, usable=True, accepted=level))
    return courses


def states(courses):
    """One letter a month: steady, degraded, unrecovered, recovered or accepted."""
    return "".join(course.state[0] for course in courses)


def shifts_of(facts, rules=RULES):
    baselines = [(), *(course.baseline for course in courses_of(facts, rules))]
    return [score_shift(each, facts[:at], baselines[at], rules) for at, each in enumerate(facts)]


def story(name, seed=0, business=SMALL):
    return simulate_story(name, np.random.default_rng(seed), business)


def story_facts(frame):
    return facts_of(frame, STORY_COLUMNS, lambda rows: np.where(rows.version == "v1", 0.2, 0.58))


def look_on(day, facts, courses, maturity=90):
    mature = sum(days_after(each.month, maturity) <= day for each in facts)
    young = [each for each in facts[mature:] if each.month <= month_of(day)]
    return look(young, courses[mature - 1] if mature else None, day, RULES, ended=False)


def weekly_looks(facts, first, weeks):
    courses = courses_of(facts)
    return [look_on(first + timedelta(weeks=week), facts, courses) for week in range(weeks)]


def said(findings, language="en"):
    return " ".join(finding.text(language) for finding in findings)


def codes(findings):
    return [finding.code for finding in findings]
