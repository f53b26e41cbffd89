import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from dagster_bancada.core import Columns
from dagster_bancada.core.diagnosis import diagnose_periods
from dagster_bancada.core.operating import Assumptions
from dagster_bancada.core.operating.uncertainty import Share

ROLES = {"score": "score", "outcome": "outcome", "group": "customer"}


def at_cutoff(earlier, later, **more):
    columns = Columns(**ROLES, amount="amount", date="day", **more)
    return diagnose_periods(earlier, later, columns, assumptions=Assumptions(cutoff=2)).cutoff


def test_the_figures_at_the_cutoff_are_scikit_learn_s(periods):
    earlier, later = (table.assign(w=0.5 + table.customer % 4) for table in periods)
    later = later.assign(score=later.score - later.outcome)
    found, missed = at_cutoff(earlier, later, weight="w"), []
    for name, table in (("earlier", earlier), ("later", later)):
        truth, flags, lost = table.outcome, table.score >= 2, table.w * table.amount
        expected = {
            "flag_rate": np.average(flags, weights=table.w),
            "recall": metrics.recall_score(truth, flags, sample_weight=table.w),
            "precision": metrics.precision_score(truth, flags, sample_weight=table.w),
            "amount_caught": metrics.recall_score(truth, flags, sample_weight=lost),
        }
        for figure, value in expected.items():
            share = getattr(getattr(found, figure), name)
            assert share.low < share.estimate == pytest.approx(value, abs=1e-9)
        missed.append(lost[(truth == 1) & ~flags].sum() / table.day.dt.month.nunique())
    assert found.monthly_loss == pytest.approx(missed)
    assert found.extra_monthly_loss.low < found.extra_monthly_loss.estimate
    assert found.extra_monthly_loss.estimate == pytest.approx(missed[1] - missed[0])


@pytest.mark.parametrize(
    ("changed", "codes"),
    [
        (lambda m: m.score, []),
        (lambda m: m.score + 0.1, []),
        (lambda m: m.score + 0.5, ["flag_rate_rose"]),
        (lambda m: m.score - 0.5, ["flag_rate_fell", "recall_fell"]),
        (lambda m: np.minimum(m.score, 1.5 + m.score / 99), ["flags_nothing_now", "recall_fell"]),
        (lambda m: m.score.sample(frac=1, random_state=1).to_numpy(), ["recall_fell"]),
    ],
)
def test_a_shift_at_the_cutoff(periods, changed, codes):
    found = at_cutoff(periods[0], periods[1].assign(score=changed(periods[1])))
    assert [shift.code for shift in found.shifts] == codes


def test_a_flagged_case_with_no_outcome_counts_in_the_flag_rate(periods):
    month = periods[1]
    declined = month.assign(outcome=month.outcome.mask(month.score >= 2.2))
    rate = at_cutoff(periods[0], declined).flag_rate.later.estimate
    assert rate == pytest.approx((month.score >= 2).mean())


def test_a_share_of_independent_rows_has_wilson_s_interval_and_copies_narrow_nothing():
    hit, group = np.arange(2000) < 30, np.arange(2000)
    wilson = stats.binomtest(30, 2000).proportion_ci(method="wilson")
    for copies in (1, 5):
        share = Share.of(np.tile(hit, copies), np.ones(2000 * copies), np.tile(group, copies))
        assert (share.interval().low, share.interval().high) == pytest.approx(wilson, rel=1e-3)


def probabilities(seed, rows=20_000, truth=lambda log_odds: log_odds):
    random = np.random.default_rng(seed)
    log_odds = random.normal(-3, 1.5, rows)
    outcome = random.random(rows) < special.expit(truth(log_odds))
    frame = pd.DataFrame({"score": special.expit(log_odds), "outcome": outcome})
    return frame.assign(customer=frame.index, w=random.choice([0.5, 3], rows))


def calibrated(frame, **more):
    return diagnose_periods(frame, frame, Columns(**ROLES, score_is_probability=True, **more))


def test_calibration_is_scikit_learn_s():
    frame = probabilities(1, truth=lambda log_odds: 0.6 * log_odds - 0.5)
    found, (p, y, w) = calibrated(frame, weight="w"), (frame.score, frame.outcome, frame.w)
    figures = found.calibration
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(special.logit(frame[["score"]]), y, w)
    assert figures.slope.estimate == pytest.approx(fit.coef_.item(), abs=1e-5)
    assert figures.brier.estimate == pytest.approx(metrics.brier_score_loss(y, p, sample_weight=w))
    assert figures.ratio.estimate == pytest.approx((w @ y) / (w @ p))
    assert np.sum([(b.cases, b.events) for b in figures.bins], 0).tolist() == [len(y), y.sum()]
    assert [note.code for note in found.notes[1:]] == [
        "calibration_over",
        "calibration_slope_under",
    ]
    mirror = calibrated(frame.assign(score=1 - p), weight="w", higher_is_riskier=False)
    assert mirror.calibration.ratio.estimate == pytest.approx(figures.ratio.estimate)


def test_calibration_s_intervals_go_by_group():
    frame = probabilities(2, rows=4000)
    once, thrice = calibrated(frame), calibrated(pd.concat([frame] * 3))
    assert [note.code for note in once.notes[1:]] == ["calibration_near"]
    for name in ("ratio", "slope", "brier"):
        widths = [getattr(found.calibration, name).width for found in (once, thrice)]
        assert widths[0] == pytest.approx(widths[1], rel=1e-4)
    fisher = 1 / np.sqrt((frame.score * (1 - frame.score)).sum())
    expected = 2 * 1.96 * fisher * (frame.score * (1 - frame.score)).sum() / frame.score.sum()
    assert once.calibration.ratio.width == pytest.approx(expected, rel=0.1)


def test_what_cannot_be_calibrated_says_why():
    frame = probabilities(3, rows=2000)
    points = calibrated(frame.assign(score=frame.score * 1000))
    assert (points.calibration, points.notes[-1].code) == (None, "calibration_impossible")
    assert calibrated(frame[:30]).notes[-1].code == "calibration_needs_events"
    assert calibrated(frame.assign(score=frame.outcome * 1.0)).calibration.slope is None
    assert calibrated(frame.assign(score=0.1)).calibration.slope is None
