"""When a degradation opens and closes, and what is said of it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from followed import (
    RULES,
    codes,
    courses_of,
    facts_of,
    months,
    said,
    states,
    story,
    story_facts,
)
from sklearn.metrics import roc_auc_score

from dagster_bancada.core import Columns, Interval
from dagster_bancada.core.checks.control import strength_for
from dagster_bancada.core.monitoring.course import Level, follow, is_under, level_of
from dagster_bancada.core.monitoring.facts import Facts
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS
from dagster_bancada.core.synthetic.stories import Business

SEGMENTED = SIMULATED_COLUMNS.model_copy(update={"segments": ("channel", "region")})


def told(name, **how):
    return courses_of(story_facts(story(name, **how).frame))


def test_a_strong_score_is_held_to_a_smaller_drop():
    courses = courses_of(months([0.985] * 4 + [0.945] * 4))
    assert states(courses) == "ssssdddd"
    assert states(courses_of(months([0.8] * 4 + [0.77] * 4, rows=30_000))) == "s" * 8


def test_the_largest_frauds_go_unseen():
    courses = told("big_tickets")
    assert states(courses[:13]) == "s" * 13
    assert states(courses[-3:]) == "ddd"
    assert courses[-1].variant == "money"
    assert "misses the largest frauds" in said(courses[-1].answer)
    assert "of the money in frauds" in said(courses[-1].answer)


def test_a_broken_canary_is_named(public_data):
    frame = pd.read_parquet(public_data / "cases" / "broken-canary.parquet")
    columns = Columns(score="score", outcome="y", date="day", model_version="version")
    courses = courses_of(facts_of(frame.assign(day=pd.to_datetime(frame.day)), columns))
    assert states(courses) == "ssssssdddd"
    assert {course.comparison.version for course in courses[6:]} == {"1.10"}


def test_a_bad_version_is_named_and_its_withdrawal_is_a_recovery():
    bad, good = (story_facts(story(name).frame) for name in ("bad_rollout", "quiet"))
    courses = courses_of([*bad[:16], *good[16:]])
    assert (courses[15].variant, courses[15].comparison.version) == ("version", "v2")
    assert "r" in states(courses[16:])


@pytest.mark.parametrize("name", ["rollout", "new_market", "more_declines", "fraud_halves"])
def test_a_change_that_leaves_the_score_sound_is_no_fall(name):
    courses = told(name)
    assert states(courses) == "s" * 18
    assert not any(course.refused or course.blind or course.waves for course in courses)
    assert sum(bool(course.fewer_events) for course in courses) == (name == "fraud_halves")


def test_declining_more_is_compared_like_with_like():
    frame = months([0.9] * 8, rows=20_000, event_rate=0.02)
    top = (frame.day >= "2025-06") & (frame.score > frame.score.quantile(0.96))
    courses = courses_of(facts_of(frame.assign(outcome=frame.outcome.mask(top)), cutoff=1.5))
    last = courses[5]
    assert last.facts.figures.auroc.estimate < 0.87
    assert states(courses) == "s" * 8
    assert not last.fewer_events
    under = frame[(frame.day < "2025-06") & (frame.score <= frame.score.quantile(0.96))]
    before = last.comparison.before
    assert before.auroc.estimate == pytest.approx(
        roc_auc_score(under.outcome, under.score), abs=0.01
    )
    assert before.recall == pytest.approx((under.score[under.outcome == 1] >= 1.5).mean(), abs=0.03)


def test_a_caught_attack_does_not_hide_a_decay():
    courses = told("decay_under_attacks")
    assert courses[-1].facts.figures.auroc.estimate > 0.95
    assert states(courses[-4:]) == "dddd"


def test_frauds_that_lose_their_labels_show_no_recovery():
    frame = months([0.89] * 4 + [0.74] * 5)
    late = (frame.day >= "2025-07") & (frame.outcome == 1)
    frame.loc[late & (frame.score < frame.score[late].quantile(0.36)), "outcome"] = 0
    courses = courses_of(frame)
    assert courses[-1].facts.figures.auroc.estimate > 0.87
    assert states(courses) == "ssssdduuu"
    assert "back_on_fewer_events" in codes(courses[-1].answer)


@pytest.mark.parametrize("name", ["caught_attack", "missed_attack"])
def test_an_attack_is_one_wave_and_no_fall(name):
    frame, onset = story(name)
    courses = courses_of(story_facts(frame))
    (wave,) = (wave for course in courses for wave in course.waves)
    days = frame[frame.paid_at.dt.date.between(wave.first, wave.last) & (frame.fraud == 1)]
    values = {each.code: each.values for each in wave.findings}
    assert states(courses) == "s" * 18
    assert (wave.first, (wave.last - wave.first).days, wave.events) == (onset, 2, len(days))
    assert wave.missed == (name == "missed_attack")
    assert values["wave_caught"]["share"] == pytest.approx((days.score >= 0.2).mean())
    assert values["wave_lost"]["loss"] == pytest.approx(days.amount[days.score < 0.2].sum())
    assert all(each in said(wave.findings) for each in days["bin"].value_counts().index[:3])


def test_a_lasting_rise_in_fraud_is_judged():
    frame = months([0.9] * 4 + [0.7] * 2, event_rate=[0.02] * 4 + [0.25] * 2)
    courses = courses_of(frame)
    assert states(courses) == "ssssdd"
    assert not any(course.waves for course in courses)


@pytest.mark.slow
def test_rings_seldom_make_a_sound_month_fall():
    rings = Business(cases=3000, ring_share=0.5, ring_size=25)
    found = "".join(states(told("quiet", seed=seed, business=rings)) for seed in range(8))
    assert found.count("s") / len(found) >= 0.95


def test_one_bad_month_pages_once_and_recovers():
    found = states(courses_of(months([0.89] * 5 + [0.62, 0.87, 0.88, 0.89, 0.88])))
    assert found.replace("u", "").startswith("sssssdr")
    assert found.count("d") == 1


def test_a_fall_is_seen_after_the_fraud_has_halved():
    courses = courses_of(months([0.88] * 7 + [0.68] * 2, event_rate=[0.06] * 4 + [0.025] * 5))
    assert states(courses) == "sssssssdd"
    assert [course.month for course in courses if course.fewer_events] == ["2025-05"]


def test_a_fall_in_the_second_month_does_not_become_the_baseline(public_data):
    frame = pd.read_parquet(public_data / "cases" / "early-fall.parquet")
    columns = Columns(score="score", outcome="outcome", group="customer", date="day")
    courses = courses_of(facts_of(frame.assign(day=pd.to_datetime(frame.day)), columns))
    assert all(course.is_open for course in courses[3:])
    assert [facts.month for facts in courses[-1].baseline] == [courses[0].month]


def test_only_a_thin_month_is_blind_and_never_the_first():
    assert not any(course.blind for course in courses_of(months([0.62] * 3)))
    thin = courses_of(months([0.85] * 3, event_rate=0.0008))
    assert [codes(course.blind)[:1] for course in thin] == [[], *[["too_few_to_compare"]] * 2]
    assert codes(thin[-1].blind)[1].startswith("data_missing")
    assert courses_of(months([0.85] * 4, event_rate=[0.06] * 3 + [0]))[-1].blind


def test_a_month_that_cannot_be_judged_leaves_a_degradation_open():
    *facts, last = facts_of(months([0.9, 0.9, 0.9, 0.7, 0.9]))
    course = follow(last, courses_of(facts), RULES, usable=False)
    assert (course.state, course.comparison, course.blind) == ("unrecovered", None, ())


def segmented(blind):
    frame, random = months([0.9] * 7, rows=10_000), np.random.default_rng(1)
    frame["channel"] = random.choice(["app", "web", "store", "phone"], len(frame))
    elsewhere = random.choice(["north", "south", "east"], len(frame))
    frame["region"] = np.where(frame.channel == "app", "north", elsewhere)
    hidden = (frame.day >= "2025-05") & blind(frame, random)
    return frame.assign(score=frame.score - strength_for(0.9) * frame.outcome * hidden)


def test_the_answer_is_what_a_user_would_compute():
    frame = segmented(lambda frame, _: frame.channel == "app")
    course = courses_of(facts_of(frame, SEGMENTED, cutoff=1.8))[-1]
    found, frauds = course.comparison, frame[frame.outcome == 1]
    now, before = (
        frauds[frauds.day.dt.strftime("%Y-%m").isin(side)]
        for side in (found.recent, found.baseline)
    )
    lost = [side.amount[side.score < 1.8].sum() for side in (now, before)]
    extra = lost[0] / len(found.recent) - lost[1] / len(found.baseline)
    assert found.extra_monthly_loss == pytest.approx(extra)
    # The north only holds the app's frauds, so it is not named.
    assert said(course.answer) == (
        "Since May 2025 the score misses fraud where channel is “app”. "
        f"It catches {(now.score >= 1.8).mean():.0%} of frauds, "
        f"down from {(before.score >= 1.8).mean():.0%}, "
        f"which costs about ${round(extra, -3):,.0f} a month."
    )
    assert said(course.answer, "pt").startswith("Desde maio de 2025, o score deixa passar fraudes")


@pytest.mark.parametrize(
    ("blind", "named"),
    [
        (lambda frame, random: random.random(len(frame)) < 0.3, 0),
        (lambda frame, _: frame.channel.isin(["app", "store"]), 2),
    ],
)
def test_a_segment_is_named_only_for_what_it_explains(blind, named):
    course = courses_of(facts_of(segmented(blind), SEGMENTED))[-1]
    assert course.state == "degraded"
    assert said(course.answer).count("where channel") == said(course.answer).count("where") == named


def test_a_new_market_that_scores_badly_is_called_new():
    frame = segmented(lambda frame, _: frame.channel == "app")
    frame = frame[(frame.day >= "2025-05") | (frame.channel != "app")]
    assert "new traffic" in said(courses_of(facts_of(frame, SEGMENTED))[-1].answer)


def test_a_recall_under_another_cutoff_is_not_quoted():
    facts = facts_of(months([0.9] * 3 + [0.75]), cutoff=lambda rows: 1 + rows.day.dt.month // 4)
    assert codes(courses_of(facts)[-1].answer) == ["misses", "top_holds"]


def test_the_level_accepted_is_the_one_that_was_seen():
    facts = facts_of(months([0.9] * 3 + [0.76] * 4 + [0.62]))
    level = Level.model_validate_json(level_of(courses_of(facts[:6])).model_dump_json())
    assert (level.first, level.last) == ("2025-05", "2025-06")
    assert states(courses_of(facts, accepted={"2025-06": level})) == "sssddasd"
    worse = [is_under(course, level, RULES) is not None for course in courses_of(facts)[5:]]
    assert worse == [False, False, True]
    facts[5] = facts_of(months([0.64] * 6))[5]  # Late labels.
    assert courses_of(facts, accepted={"2025-06": level})[5].state == "degraded"


def test_a_pinned_baseline_stays_and_one_after_a_fall_accepts_it():
    frame = months([0.9] * 3 + [0.76] * 4)
    before = courses_of(frame, replace(RULES, pinned=("2025-01", "2025-02")))
    assert (states(before), before[-1].comparison.baseline) == ("sssdddd", ("2025-01", "2025-02"))
    assert states(courses_of(frame, replace(RULES, pinned=("2025-04", "2025-05")))) == "sssddas"
    assert states(courses_of(frame, replace(RULES, pinned=("2025-02", "2025-05")))) == "sssdddd"


def summary(facts, fallen=False):
    counts = {"cases": facts.figures.cases, "events": facts.figures.events}
    auroc = facts.figures.auroc
    return Facts.from_summary(facts.month, **counts, auroc=auroc, model_version=None, fallen=fallen)


def test_summaries_stand_in_for_months_whose_rows_are_gone():
    facts = facts_of(months([0.9] * 3 + [0.7] * 3 + [0.9] * 2))
    kept = [summary(each, fallen=at == 3) for at, each in enumerate(facts[:5])]
    courses = courses_of([*kept, *facts[5:]])
    assert states(courses) in ("sssdddrs", "sssdddur")
    assert codes(courses[5].answer) == ["misses", "auroc_is_down"]
    assert states(courses_of([summary(facts[3], fallen=True)])) == "d"


def test_a_level_known_only_by_its_figure_serves_as_a_baseline():
    level = Level.from_summary(
        "2025-04", "2025-04", None, Interval(estimate=0.76, low=0.73, high=0.79)
    )
    courses = courses_of(months([0.9] * 3 + [0.76, 0.76, 0.6]), accepted={"2025-04": level})
    assert states(courses) == "sssasd"


def test_a_month_keeps_a_bounded_memory():
    courses = courses_of(months([0.85] * 30, rows=600, event_rate=0.1))
    assert max(len(course.baseline) for course in courses) == 12
    assert len(courses[-1].memory.healthy) == len(courses[-8].memory.healthy)
