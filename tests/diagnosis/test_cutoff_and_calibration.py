import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from dagster_bancada.core import Columns
from dagster_bancada.core.diagnosis import Period, diagnose, diagnose_periods
from dagster_bancada.core.operating import Assumptions
from dagster_bancada.core.operating.uncertainty import Share
from dagster_bancada.core.synthetic.months import simulate_months
from dagster_bancada.core.synthetic.segments import with_auroc, with_segments
from dagster_bancada.io.parsing import parse_table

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


@pytest.mark.parametrize("edge", [1.0000000000000002, -1e-17])
def test_a_probability_that_rounding_took_past_its_range_is_still_one(edge):
    frame = probabilities(4, rows=4000)
    exact, rounded = (
        frame.assign(score=frame.score.mask(frame.index == 0, p)) for p in (round(edge), edge)
    )
    assert calibrated(rounded).calibration == calibrated(exact).calibration is not None


def test_a_planned_change_of_cutoff_is_no_shift_and_hides_none(periods):
    columns = Columns(**ROLES, amount="amount", date="day")
    planned = Assumptions(cutoff={"2025-01-01": 1.5, "2025-03-05": 2.6})

    def found(later):
        return diagnose_periods(periods[0], later, columns, assumptions=planned).cutoff

    month, quiet = periods[1], found(periods[1])
    events = month[month.outcome == 1]
    caught = events.score >= np.where(events.day < "2025-03-05", 1.5, 2.6)
    assert (quiet.cutoff, quiet.shifts) == (2.6, ())
    assert quiet.recall.later.estimate == pytest.approx(caught.mean())
    assert quiet.recall.change.is_below(-0.1)
    assert found(month.assign(score=month.score - 1.5 * month.outcome)).recall_fell


def test_a_new_version_is_judged_on_its_own_scale(periods):
    earlier, month = (table.assign(version="v1") for table in periods)
    new = month.customer % 3 == 0
    month = month.assign(
        version=np.where(new, "v2", "v1"), score=month.score.mask(new, month.score / 10)
    )
    columns = Columns(**ROLES, date="day", model_version="version")
    own, shared = (
        diagnose_periods(earlier, month, columns, assumptions=Assumptions(cutoff=cutoff))
        for cutoff in ({"v1": 1.5, "v2": 0.15}, 1.5)
    )
    assert (own.cause, own.findings, own.expected_auroc) == ("none", (), None)
    assert own.auroc[1] == pytest.approx(
        metrics.roc_auc_score(month.outcome, periods[1].score), abs=0.002
    )
    assert shared.cutoff.recall_fell


def test_declining_more_is_not_catching_less(periods):
    earlier, later = (
        table.assign(outcome=table.outcome.mask(table.score > table.score.quantile(1 - share)))
        for table, share in zip(periods, (0.003, 0.03), strict=True)
    )
    columns = Columns(**ROLES, amount="amount", date="day")
    found = diagnose_periods(earlier, later, columns, assumptions=Assumptions(cutoff=1.5))
    bare = [(table.score[table.outcome == 1] >= 1.5).mean() for table in (earlier, later)]
    assert bare[1] < bare[0] - 0.1
    assert (found.cause, found.findings, found.cutoff.shifts) == ("none", (), ())
    assert not found.cutoff.recall.change.is_below(0)
    assert not found.cutoff.extra_monthly_loss.is_above(0)
    assert found.notes[0].values == {"share": pytest.approx(0.03, abs=1e-3)}
    decayed = later.assign(score=later.score - (later.outcome == 1))
    assert diagnose_periods(earlier, decayed, columns).cause == "within"


def test_one_ring_that_scores_low_is_no_fall_in_recall(periods):
    month = periods[1]
    ring = month[month.outcome == 0][:500].assign(outcome=1, customer=-1 - np.arange(500))
    week = ring.assign(day=pd.Timestamp("2025-03-09") + pd.to_timedelta(np.arange(500) % 5, "D"))
    all_month = ring.assign(day=month.day.sample(500, random_state=1).to_numpy())
    found = [at_cutoff(periods[0], pd.concat([month, each])) for each in (week, all_month)]
    assert [bool(each.recall_fell) for each in found] == [False, True]


def test_thinned_months_keep_the_recall_the_losses_and_the_answer():
    random = np.random.default_rng(3)
    frame = with_segments(simulate_months([0.85] * 7, random, rows=15_000), random)
    last = frame.day >= "2025-07"
    frame = with_auroc(frame, last & (frame.channel == "app"), 0.85, 0.5)
    columns = Columns(**ROLES, amount="amount", date="day", segments=["channel"])
    parsed, assumed = parse_table(frame, columns.kinds()).frame, Assumptions(cutoff=2.2)
    months = [Period.of(rows, columns, months=1) for _, rows in parsed.groupby(parsed.day.dt.month)]
    baseline = Period.joined(months[:-1])
    thin = diagnose(baseline, Period.joined(months[-1:]), assumptions=assumed)
    whole = diagnose_periods(frame[~last], frame[last], columns, assumptions=assumed)
    assert len(baseline) < (~last).sum() / 5
    assert [each.value for each in thin.named] == [each.value for each in whole.named] == ["app"]
    assert thin.auroc == pytest.approx(whole.auroc, abs=1e-4)
    assert thin.cutoff.monthly_loss == pytest.approx(whole.cutoff.monthly_loss)
    for name in ("flag_rate", "recall", "precision"):
        figures = [getattr(found.cutoff, name).earlier.estimate for found in (thin, whole)]
        assert figures[0] == pytest.approx(figures[1], rel=1e-3)
