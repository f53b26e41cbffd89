"""The early warning follows the rules of the mature months, on the labels known so far."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from followed import (
    SMALL,
    codes,
    courses_of,
    facts_of,
    look_on,
    months,
    said,
    story,
    story_facts,
    weekly_looks,
)

from dagster_bancada.core.monitoring.young_labels import Look
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, with_label_delays

TIMED = SIMULATED_COLUMNS.model_copy(update={"outcome_at": "known"})
BUSY = replace(SMALL, cases=10_000, frauds=600)


def delayed(aurocs, **shape):
    return with_label_delays(months(aurocs, **shape), np.random.default_rng(1), review=True)


def seen_on(day, frame, cutoff=None):
    facts = facts_of(frame, TIMED, cutoff)
    return look_on(day, facts, courses_of(facts))


@pytest.mark.parametrize(
    ("name", "variant", "words"),
    [
        ("decay", None, "misses more fraud"),
        ("channel_blind", "segment", "where channel is “app”"),
        ("big_tickets", "money", "the largest frauds"),
        ("bad_rollout", "version", "version v2"),
        ("decay_under_attacks", None, "misses more fraud"),
    ],
)
def test_a_warning_says_where(name, variant, words):
    frame, onset = story(name, business=BUSY)
    before, *_, seen = weekly_looks(story_facts(frame), onset, 11)
    assert (before.warns, seen.warns, seen.variant) == (False, True, variant)
    assert words in said(seen.findings)
    assert Look.model_validate_json(seen.model_dump_json()) == seen


def test_the_cost_is_near_what_the_mature_labels_will_show():
    frame = delayed([0.9] * 8 + [0.75] * 3, rows=20_000)
    missed = frame[(frame.outcome == 1) & (frame.score < 1.7)]
    monthly = missed.groupby(missed.day.dt.month).amount.sum()
    seen = seen_on(date(2025, 11, 1), frame, cutoff=1.7)
    extra = monthly[[9, 10]].mean() - monthly[:8].mean()
    assert seen.comparison.extra_monthly_loss == pytest.approx(extra, rel=0.35)
    assert "catches_at_a_cost" in codes(seen.findings)


@pytest.mark.parametrize(
    "name", ["caught_attack", "missed_attack", "fraud_halves", "more_declines", "rollout"]
)
def test_a_sound_score_draws_no_warning_and_no_stall_through_a_peak(name):
    frame, onset = story(name)
    looks = weekly_looks(story_facts(frame), date(2024, 11, 4), 30)
    assert not any(each.warns or each.stall for each in looks)
    waves = [(each.day, wave) for each in looks for wave in each.waves]
    assert bool(waves) == ("attack" in name)
    for day, wave in waves[:1]:
        assert (day - onset).days <= 21
        assert wave.missed == (name == "missed_attack")


def test_a_look_reads_nothing_from_its_day_on():
    frame, day = delayed([0.9] * 8 + [0.75] * 2), date(2025, 11, 1)
    unknown = frame.known >= pd.Timestamp(day)
    young = frame.assign(
        outcome=frame.outcome.mask((frame.day >= "2025-08") & (unknown | frame.known.isna()))
    )
    assert seen_on(day, young).findings == seen_on(day, frame).findings


def test_a_better_model_is_no_fall():
    seen = seen_on(date(2025, 10, 20), delayed([0.9] * 7 + [0.99] * 3, rows=15_000))
    assert seen.warns is False
    assert -40 < seen.z < -3


def test_a_further_collapse_worsens_an_open_degradation():
    for last, worsens in ((0.78, False), (0.55, True)):
        seen = seen_on(date(2025, 12, 1), delayed([0.9] * 4 + [0.78] * 5 + [last] * 2))
        assert (seen.already_open, seen.warns, seen.worsens) == (True, True, worsens)


def test_labels_with_no_time_are_not_taken_for_health():
    frame = delayed([0.9] * 8 + [0.6] * 2)
    seen = seen_on(date(2025, 11, 1), frame.assign(known=frame.known.mask(frame.day >= "2025-09")))
    assert (seen.warns, codes(seen.findings)) == (None, ["young_labels_untimed"])


@pytest.mark.parametrize(("below", "code"), [(9, "labels_stalled"), (1.65, "low_labels_stalled")])
def test_labels_that_stop_arriving(below, code):
    frame, stop = delayed([0.9] * 10), date(2025, 9, 20)
    lost = (frame.known >= pd.Timestamp(stop)) & (frame.score < below)
    frame = frame.assign(outcome=frame.outcome * ~lost)
    assert seen_on(stop, frame).stall is None
    assert seen_on(stop + timedelta(days=30), frame).stall.code == code


def test_more_declines_are_no_fall_where_only_frauds_are_listed():
    frame, onset = story("more_declines", business=replace(BUSY, cases=30_000))
    mature, young = (
        story_facts(frame),
        story_facts(frame.assign(fraud=frame.fraud.where(frame.fraud == 1))),
    )
    courses = courses_of(mature)
    looks = [look_on(onset + timedelta(weeks=week), young, courses) for week in range(12)]
    assert not any(each.warns for each in looks)
