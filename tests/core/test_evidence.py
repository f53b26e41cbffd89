"""Facts equal independent figures, their test is calibrated, and no finite table crashes them."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from followed import RULES, courses_of, facts_of, months, said, story, story_facts
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from dagster_bancada.core import Columns
from dagster_bancada.core.monitoring.course import follow, level_of
from dagster_bancada.core.monitoring.evidence import Contrast, Events
from dagster_bancada.core.monitoring.facts import Facts
from dagster_bancada.core.monitoring.shift import score_shift
from dagster_bancada.core.monitoring.young_labels import look
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS
from dagster_bancada.core.synthetic.stories import Business


@pytest.mark.parametrize("sign", [1, -1])
def test_a_months_figures_are_scikit_learns(sign):
    frame, random = months([0.8]), np.random.default_rng(1)
    frame = frame.assign(risk=frame.score.round(1), weight=random.integers(4, size=len(frame)))
    frame = frame.assign(score=sign * frame.risk, channel=random.choice(["a", "b"], len(frame)))
    roles = {"weight": "weight", "segments": ("channel",), "higher_is_riskier": sign > 0}
    (facts,) = facts_of(frame, SIMULATED_COLUMNS.model_copy(update=roles), cutoff=sign * 1.5)
    facts = Facts.model_validate_json(facts.model_dump_json())
    auroc = roc_auc_score(frame.outcome, frame.risk, sample_weight=frame.weight)
    assert facts.figures.auroc.estimate == pytest.approx(auroc, abs=1e-6)
    parts = [
        (facts.figures, frame),
        (facts.by_segment["channel", "b"], frame[frame.channel == "b"]),
    ]
    for figures, rows in parts:
        flagged, weight, lost = rows.risk >= 1.5, rows.weight, rows.amount * rows.outcome
        assert figures.model_dump(exclude={"auroc"}) == pytest.approx(
            {
                "cases": weight.sum(),
                "events": weight @ rows.outcome,
                "event_rate": np.average(rows.outcome, weights=weight),
                "flag_rate": np.average(flagged, weights=weight),
                "recall": recall_score(rows.outcome, flagged, sample_weight=weight),
                "precision": precision_score(rows.outcome, flagged, sample_weight=weight),
                "amount_caught": np.average(flagged, weights=weight * lost),
                "amount_missed": (weight * lost) @ ~flagged,
            }
        )
    shares = np.histogram(frame.score, [-9, -0.55, 0.55, 9], weights=frame.weight)[0]
    assert facts.score_histogram([-9, -0.55, 0.55, 9]) == pytest.approx(
        shares / shares.sum(), abs=0.01
    )


def test_each_version_is_placed_on_its_own_scale():
    frame = story("rollout").frame
    rows = frame[(frame.paid_at >= "2025-03") & (frame.paid_at < "2025-04")]
    (facts,) = story_facts(rows)
    for version, own in rows.groupby("version"):
        auroc = facts.by_version[version].auroc.estimate
        assert auroc == pytest.approx(roc_auc_score(own.fraud, own.score), abs=1e-6)
    assert facts.model_version == "v1"


def test_facts_keep_no_id_and_few_values():
    frame = months([0.8]).assign(owner=lambda rows: (rows.case + 7_700_000).astype(str))
    frame = frame.assign(customer=frame.owner, shop="s" + (frame.case % 500).astype(str))
    (facts,) = facts_of(frame, SIMULATED_COLUMNS.model_copy(update={"segments": ("owner", "shop")}))
    assert '"77' not in facts.model_dump_json()
    assert len(facts.by_segment) == 60


def test_a_guest_id_is_not_one_victim():
    frame = months([0.9] * 3 + [0.75])
    guests = frame.assign(customer=frame.customer.mask(frame.case % 10 < 7, -1))
    assert courses_of(guests)[-1].state == "degraded"


def test_the_interval_of_a_month_covers():
    found = [f.figures.auroc for f in facts_of(months([0.85] * 200, rows=1500, bursts=True))]
    assert 0.9 <= np.mean([each.low < 0.85 < each.high for each in found]) <= 0.99


def zs(facts):
    events = [each.events for each in facts]
    return [
        Contrast(events[at], Events.joined(events[at - 6 : at]), 0.05).z
        for at in range(6, len(events))
    ]


@pytest.mark.parametrize("bursts", [False, True])
def test_z_is_about_standard_normal_when_nothing_changed(bursts):
    found = zs(facts_of(months([0.85] * 150, rows=1500, bursts=bursts)))
    assert abs(np.mean(found)) < 0.2
    assert 0.7 < np.std(found) < 1.15


@pytest.mark.slow
def test_z_allows_for_rings_that_no_column_names():
    rings = Business(cases=3000, ring_share=0.5)
    found = [z for seed in range(8) for z in zs(story_facts(story("quiet", seed, rings).frame))]
    assert 0.7 < np.std(found) < 1.15


def test_the_smallest_drop_is_seen_about_four_times_in_five():
    shape = {"rows": 2000, "event_rate": 0.03}
    healthy = courses_of(months([0.85] * 12, **shape))
    lower = healthy[-1].comparison.before.auroc.estimate - np.mean(
        [c.visible_drop for c in healthy[-4:]]
    )
    later = (facts_of(months([lower], seed, start="2026-01", **shape))[0] for seed in range(1, 61))
    assert 0.6 < np.mean([follow(f, healthy, RULES, usable=True).is_open for f in later]) < 0.97


ODD = Columns(
    score="score",
    outcome="outcome",
    amount="amount",
    group="customer",
    date="day",
    weight="weight",
    outcome_at="known",
    model_version="version",
    segments=("channel",),
)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.just(np.nan)
CELLS = {
    "score": NUMBERS,
    "outcome": st.sampled_from([0.0, 1.0, np.nan]),
    "amount": NUMBERS,
    "weight": st.floats(0, allow_infinity=False) | st.just(np.nan),
    "customer": st.sampled_from(["a", "b", None]),
    "version": st.sampled_from(["v1", "v2", "v3", None]),
    "channel": st.sampled_from(["app", "7", None]),
    "offset": st.integers(0, 27),
    "delay": st.integers(-5, 400) | st.just(np.nan),
}


@st.composite
def odd_month(draw, month):
    """A plausible month, in which some columns are wholly or partly odd."""
    random, size = (
        np.random.default_rng(draw(st.integers(0, 99))),
        draw(st.sampled_from([0, 1, 3, 200])),
    )
    outcome = (random.random(size) < 0.3) * 1.0
    cells = {
        "score": outcome * draw(st.sampled_from([-9, 0, 1.5, 9])) + random.normal(size=size),
        "outcome": outcome,
        "amount": random.exponential(size=size),
        "weight": np.ones(size),
        "customer": np.arange(size).astype(str),
        "version": np.full(size, "v1"),
        "channel": random.choice(["app", "web"], size),
        "offset": random.integers(28, size=size),
        "delay": random.integers(30, size=size),
    }
    for name in draw(st.lists(st.sampled_from([*CELLS]), max_size=3)):
        odd = np.array(draw(st.lists(CELLS[name], min_size=1, max_size=3)))
        is_odd = random.random(size) < draw(st.sampled_from([0.05, 0.5, 1]))
        cells[name] = np.where(is_odd, random.choice(odd, size), cells[name])
    frame = pd.DataFrame(cells).astype(dict.fromkeys(["customer", "version", "channel"], "string"))
    frame["day"] = pd.Timestamp(month) + pd.to_timedelta(frame.offset, "D")
    frame["known"] = frame.day + pd.to_timedelta(frame.delay, "D")
    cutoff = draw(
        st.sampled_from([None, np.full(size, 1.0), np.where(frame.offset > 9, 1, np.nan)])
    )
    return Facts.of(month, frame, ODD, time_zone="UTC", cutoff=cutoff)


@settings(max_examples=40)
@given(st.tuples(*(odd_month(f"2025-0{number}") for number in range(1, 6))))
@pytest.mark.filterwarnings("error")
def test_no_finite_table_crashes_the_rules(facts):
    courses = courses_of(facts)
    for at, course in enumerate(courses):
        assert (
            Facts.model_validate_json(course.facts.model_dump_json()).figures == facts[at].figures
        )
        assert len(course.facts.by_segment) + len(course.facts.by_version) <= 7
        shift = score_shift(course.facts, facts[:at], courses[at - 1].baseline if at else (), RULES)
        seen = look(facts[at + 1 :], course, date(2025, at + 3, 10), RULES, ended=False)
        found = [*course.answer, *course.details, *course.blind, *course.refused, *shift.findings]
        found += [*course.fewer_events, *seen.findings, *shift.cutoff_shifts]
        assert "n/a" not in said(found)
        assert said(found, "pt")
        if course.is_open:
            assert level_of(courses[: at + 1]).last <= course.month


def test_a_month_of_zero_weights_does_not_stop_the_next():
    frame = months([0.9] * 4 + [0.7]).assign(weight=lambda rows: 1.0 * (rows.day.dt.month != 4))
    courses = courses_of(facts_of(frame, SIMULATED_COLUMNS.model_copy(update={"weight": "weight"})))
    assert courses[3].refused
    assert courses[4].state == "degraded"
