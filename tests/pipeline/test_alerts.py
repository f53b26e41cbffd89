"""Which months raise what."""

from datetime import UTC, datetime

import numpy as np
import pytest
from scenario import BAD, COLUMNS, GOOD, Scenario, codes, months_of

from dagster_bancada.core.monitoring.shift import Scores, population_stability_index

FALL_AND_RECOVERY = months_of(GOOD, GOOD, BAD, BAD, GOOD)


@pytest.fixture(scope="module")
def in_order(tmp_path_factory):
    scenario = Scenario(tmp_path_factory.mktemp("in_order"), FALL_AND_RECOVERY)
    scenario.judge(1, 2, 3, 4, 5)
    return scenario


def today_is(monkeypatch, *day):
    monkeypatch.setattr("dagster_bancada.pipeline.model.now", lambda: datetime(*day, tzinfo=UTC))


def test_a_fall_warns_then_turns_critical_then_recovers(in_order):
    assert in_order.alerts("degradation", "recovered", "blind") == [
        (3, "degradation", "warning"),
        (4, "degradation", "critical"),
        (5, "recovered", "info"),
    ]
    assert in_order.alerts("verdict_changed")[0] == (3, "verdict_changed", "warning")


def test_the_reference_gate_fires_once_the_fall_fills_the_window(in_order):
    april = in_order.model.ledger.latest_results()["2025-04"]
    assert (april.result.temporal.fired, april.reference_gate.fired) == (False, True)
    assert (april.reference.first, april.reference.last) == ("2025-01", "2025-02")
    assert "reference_gate_fired" in codes(april.result.caveats)


@pytest.mark.slow
def test_a_shuffled_backfill_gives_the_same_results_and_sends_the_same_alerts(in_order, tmp_path):
    shuffled, sent = Scenario(tmp_path, FALL_AND_RECOVERY), []
    for number in (4, 1, 5, 3, 2):
        shuffled.judge(number)
        sent += shuffled.deliver()

    def results(scenario):
        return [
            r.model_dump(exclude={"recorded_at"})
            for r in scenario.model.ledger.latest_results().values()
        ]

    assert results(shuffled) == results(in_order)
    assert sorted(sent) == sorted(in_order.deliver())


def test_a_score_that_was_never_any_good_is_not_silent(tmp_path):
    frame = months_of(GOOD)
    scenario = Scenario(tmp_path, frame.assign(score=-frame.score))
    assert scenario.judge(1).result.verdict == "no_signal"
    assert scenario.alerts("verdict_changed") == [(1, "verdict_changed", "warning")]


def test_a_refusal_loaded_quietly_is_told_with_the_first_live_month(tmp_path):
    frame = months_of(GOOD, GOOD, GOOD)
    scenario = Scenario(tmp_path, frame.assign(score=-frame.score), window_months=1)
    scenario.judge(1, quiet=True)
    scenario.judge(2, 3)
    assert [name for name in scenario.deliver() if "verdict" in name] == [
        "2025-02.verdict_changed.1.warning"
    ]


def test_unscored_events_cannot_hide_under_another_version(tmp_path):
    frame = months_of(GOOD)
    lost = (frame.outcome == 1) & (frame.index % 2 == 0)
    frame = frame.assign(score=frame.score.mask(lost), version=np.where(lost, "fallback", "v1"))
    scenario = Scenario(tmp_path, frame, columns=COLUMNS | {"model_version": "version"})
    assert scenario.judge(1).result.verdict == "invalid_sample"


def test_corrected_labels_renew_the_reference(tmp_path):
    swapped = {"event_labels": ["0"], "non_event_labels": ["1"]}
    scenario = Scenario(tmp_path, months_of(GOOD, BAD), window_months=1, read=swapped)
    assert scenario.judge(2).reference.auroc.estimate < 0.5
    scenario.change(read={})
    assert scenario.judge(1, 2).reference_gate.fired


def test_a_window_does_not_mix_two_readings(tmp_path):
    frame = months_of(GOOD, GOOD)
    scenario = Scenario(tmp_path, frame, read={"event_labels": ["0"], "non_event_labels": ["1"]})
    scenario.judge(1)
    scenario.change(read={})
    assert scenario.judge(2).result.events == frame.outcome.sum()


def test_not_firing_is_not_recovering(tmp_path):
    frame = months_of(GOOD, GOOD, BAD, GOOD)
    thin_april = frame[(frame.day < "2025-04") | (frame.outcome == 0) | (frame.index % 100 == 0)]
    scenario = Scenario(tmp_path, thin_april)
    assert not scenario.judge(3, 4).degraded
    assert scenario.alerts("recovered") == []


def test_a_month_that_neither_gate_can_measure_is_blind(tmp_path):
    scenario = Scenario(tmp_path, months_of(GOOD).iloc[:40])
    assert scenario.judge(1).result.verdict == "insufficient_sample"
    assert scenario.alerts("blind") == [(1, "blind", "warning")]


def test_a_pinned_reference_is_used_and_a_bad_pin_is_named(tmp_path):
    frame = months_of(BAD, GOOD, BAD)
    pin = {"first": "2025-02", "last": "2025-02"}
    march = Scenario(tmp_path / "sound", frame, reference=pin).judge(3)
    assert (march.reference.pinned, march.reference.first, march.reference_gate.fired) == (
        True,
        "2025-02",
        True,
    )
    thin = frame[(frame.day.dt.month != 2) | (frame.index % 30 == 0)]
    refused = Scenario(tmp_path / "thin", thin, reference=pin)
    march = refused.judge(3)
    assert refused.alerts("blind") == [(3, "blind", "warning")]
    assert (march.reference, codes(march.result.caveats)[0]) == (None, "pinned_reference_refused")


@pytest.mark.slow
def test_the_reference_skips_a_window_that_is_too_thin_and_then_stays_frozen(tmp_path):
    frame = months_of(GOOD, GOOD, GOOD)
    scenario = Scenario(
        tmp_path, frame[(frame.day >= "2025-02") | (frame.index < 50)], window_months=1
    )
    frozen = scenario.judge(3).reference
    assert (frozen.first, frozen.last) == ("2025-02", "2025-02")
    scenario.save(months_of(BAD, BAD, GOOD))
    assert scenario.judge(1, 2, 3).reference == frozen


def test_a_young_month_is_provisional_and_raises_nothing_until_it_matures(tmp_path, monkeypatch):
    scenario = Scenario(tmp_path, months_of(GOOD, BAD))
    today_is(monkeypatch, 2025, 5, 29, 23)
    early = scenario.judge(2)
    assert (early.provisional, early.degraded, scenario.alerts()) == (True, True, [])
    today_is(monkeypatch, 2025, 5, 30)
    assert not scenario.judge(2).provisional
    assert scenario.alerts("degradation") == [(2, "degradation", "warning")]


def test_labels_read_too_early_are_read_again_for_a_later_window(tmp_path, monkeypatch):
    frame = months_of(GOOD, GOOD)
    scenario = Scenario(tmp_path, frame.assign(outcome=0))
    today_is(monkeypatch, 2025, 2, 3)
    scenario.judge(1)
    scenario.save(frame)
    today_is(monkeypatch, 2025, 12, 1)
    assert scenario.judge(2).result.events == frame.outcome.sum()


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda april: april, None),
        (lambda april: april.assign(score=april.score + 1), "psi_high"),
        (lambda april: april.iloc[:500], "volume_moved"),
        (lambda april: april.iloc[:0], "no_scores"),
    ],
)
def test_score_shift_needs_no_labels(tmp_path, monkeypatch, change, code):
    frame = months_of(GOOD, GOOD, GOOD, GOOD)
    scenario = Scenario(tmp_path, frame, label_maturity_days=45)
    april = change(frame[frame.day >= "2025-04"]).assign(outcome=np.nan)
    scenario.save(april.combine_first(frame[frame.day < "2025-04"]))
    today_is(monkeypatch, 2025, 5, 3)
    scenario.run("early_notice", "2025-04")
    shift = scenario.history.shifts["2025-04"]
    assert scenario.alerts() == ([(4, "score_shift", "warning")] if code else [])
    assert (code or "psi_low") in codes(shift.findings)
    assert scenario.model.ledger.latest_results() == {}


def psi(*sides):
    return population_stability_index(*(Scores(side, np.ones(len(side))) for side in sides))


def test_psi_by_hand():
    reference = np.arange(100_000.0)
    month = np.r_[reference, reference[90_000:]]
    by_hand = 9 * (1 / 11 - 0.1) * np.log(10 / 11) + (2 / 11 - 0.1) * np.log(20 / 11)
    assert psi(reference, month) == pytest.approx(by_hand, rel=1e-3)
    rare_top = (reference > 85_000).astype(float)
    assert psi(rare_top, 1 - rare_top) > 1
