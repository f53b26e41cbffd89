"""Properties of a degradation's course, over random series of rises, falls, gaps and re-runs."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from dagster_bancada.core.monitoring.calendar import add_months
from dagster_bancada.core.monitoring.episodes import follow
from dagster_bancada.core.monitoring.months import Observation
from dagster_bancada.core.records import Interval
from dagster_bancada.core.results import Period, Temporal

HIGH, LOW, MAX_DROP = 0.88, 0.70, 0.05
MONTH = st.fixed_dictionaries(
    {
        "level": st.sampled_from([HIGH, LOW, LOW]),
        "events": st.sampled_from([4, 30, 100, 1000]),
        "fate": st.sampled_from(["judged", "judged", "judged", "refused", "missing", "young"]),
        "version": st.sampled_from(["v1", "v1", "v2"]),
    }
)


def period(level, events, random):
    error = 0.22 / events**0.5
    estimate, margin = min(level + error * random.standard_normal(), 1), norm.isf(0.025) * error
    auroc = Interval(estimate=estimate, low=estimate - margin, high=estimate + margin)
    return Period(cases=events * 50, events=events, auroc=auroc)


def gate(earlier, later):
    """Check 8 between two neighbours, which goes quiet once the fall fills its window."""
    drop = earlier.auroc.estimate - later.auroc.estimate
    fired = bool(drop > max(MAX_DROP, np.hypot(earlier.auroc.width, later.auroc.width) / 2))
    status = "failed" if fired else "passed"
    return Temporal(fired=fired, status=status, drop=None, earlier=earlier, later=later)


def observe(months, seed):
    random, seen = np.random.default_rng(seed), []
    before = period(HIGH, 1000, random)
    for number, month in enumerate(months):
        alone, key = period(month["level"], month["events"], random), add_months("2025-01", number)
        if month["fate"] == "missing":
            continue
        measured = month["fate"] != "refused"
        observation = Observation(
            month=key,
            model_version=month["version"],
            provisional=month["fate"] == "young",
            max_drop=MAX_DROP,
            first_month=add_months(key, -1),
            first_day=None,
            last_day=None,
            window_auroc=alone.auroc if measured else None,
            alone=alone,
            within=gate(before, alone) if measured else None,
            reference=None,
            reference_gate=None,
        )
        seen.append(observation)
        before = alone if measured else before
    return seen


def after_a_clear_fall(months):
    sound = {"level": HIGH, "events": 1000, "fate": "judged", "version": "v1"}
    return [sound, sound | {"level": LOW}, *months]


@given(st.lists(MONTH, max_size=24), st.integers(0, 2**16))
def test_a_score_that_stays_down_is_never_called_recovered(months, seed):
    down = [month | {"level": LOW} for month in months]
    courses = list(follow(observe(after_a_clear_fall(down), seed)).values())
    assert all(course.is_open for course in courses[1:])
    assert {course.episode.since for course in courses[1:]} == {"2025-02"}


@given(st.lists(MONTH, max_size=24), st.integers(0, 2**16))
def test_a_recovery_falls_in_a_measured_month_at_the_old_level(months, seed):
    months = after_a_clear_fall(months)
    for key, course in follow(observe(months, seed)).items():
        month = months[(int(key[:4]) - 2025) * 12 + int(key[5:]) - 1]
        if course.state == "recovered" and course.episode.since == "2025-02":
            assert (month["level"], month["fate"]) == (HIGH, "judged")


@given(st.lists(MONTH, max_size=12), st.randoms(use_true_random=False))
def test_the_order_of_runs_and_later_months_change_nothing(months, random):
    seen = observe(after_a_clear_fall(months), 0)
    whole, count = follow(seen), random.randint(1, len(seen))
    assert follow(random.sample(seen, len(seen))) == whole
    assert follow(seen[:count]).items() <= whole.items()


def test_a_score_that_is_back_recovers():
    sound = {"level": HIGH, "events": 1000, "fate": "judged", "version": "v1"}
    courses = follow(observe(after_a_clear_fall([sound, sound]), 0))
    assert [c.state for c in courses.values()] == ["steady", "degraded", "recovered", "steady"]
