"""The missed frauds, the stop-gap, the overrides and the rivals, against plain pandas."""

import json

import numpy as np
import pandas as pd
import pytest

from dagster_bancada.core import Columns, InputError
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.operating import Advice, Assumptions, missed_events
from dagster_bancada.core.operating.advice import advise
from dagster_bancada.core.synthetic.months import simulate_months
from dagster_bancada.core.synthetic.segments import with_auroc, with_segments
from dagster_bancada.io.parsing import parse_table

ROLES = {"score": "score", "outcome": "outcome", "amount": "amount", "group": "customer"}
ROLES |= {"date": "day", "segments": ["channel"], "weight": "w"}
ASSUMED = Assumptions(cutoff=2, review_cost=3, review_efficacy=0.8, currency="USD")


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(1)
    months = simulate_months([0.88] * 2, random, rows=8000, event_rate=0.04)
    months = with_segments(months, random).astype({"channel": object})
    return months.assign(
        w=random.choice([1, 1.5], len(months)), noise=random.normal(size=len(months))
    )


def advised(frame, assumed=ASSUMED, roles=None, **more):
    columns = Columns(**ROLES | (roles or {}))
    for name in {"fallen", "versions"} & set(more):
        more[name] = parse_table(more[name], columns.kinds()).frame
    advice = advise(Bench.of(frame, columns), assumed, **more)
    assert Advice.from_dict(json.loads(json.dumps(advice.to_dict(), allow_nan=False))) == advice
    assert all(finding.text("en") != finding.text("pt") for finding in advice.findings)
    return advice


def said(part):
    return " ".join(finding.text() for finding in part.findings)


def caught(frame, flags, worth=1):
    return np.average(flags, weights=frame.w * frame.outcome * worth)


def test_the_missed_frauds_come_largest_first_with_their_own_cutoff(frame):
    young = frame.assign(outcome=frame.outcome.mask(frame.case % 7 == 0))
    dated = Assumptions(cutoff={"2025-01-01": 2, "2025-02-10": 1})
    found = missed_events(young, Columns(**ROLES, case_id="case"), dated)
    young["cutoff"] = np.where(young.day < "2025-02-10", 2.0, 1.0)
    expected = young.query("outcome == 1 and score < cutoff")
    expected = expected.sort_values(["amount", "score"], ascending=[False, True])
    assert list(found) == ["case", "customer", "day", "amount", "score", "cutoff", "channel", "w"]
    assert found.case.tolist() == expected.case.astype(str).tolist()
    assert found.cutoff.tolist() == expected.cutoff.tolist()
    with pytest.raises(InputError, match="set operating"):
        missed_events(young, Columns(**ROLES), Assumptions())


def test_a_fraud_that_was_approved_or_never_scored_was_missed_too():
    table = pd.DataFrame({"s": [300, 310, 700, None], "y": 1, "d": ["declined", *["approved"] * 3]})
    columns = Columns(score="s", outcome="y", decision="d", higher_is_riskier=False)
    assert missed_events(table, columns, Assumptions(cutoff=500)).s.fillna(0).tolist() == [
        700,
        310,
        0,
    ]
    assert missed_events(table, columns, Assumptions()).d.tolist() == ["approved"] * 3
    assert missed_events(table[:0], columns, Assumptions(cutoff=500)).empty


@pytest.mark.parametrize("turn", [1, -1])
def test_the_stop_gap_restores_the_recall_in_total_and_in_the_segment(frame, turn):
    app, target = frame.channel == "app", caught(frame, frame.score >= 2)
    fallen = with_auroc(frame, app, 0.88, 0.75)
    turned = fallen.assign(score=turn * fallen.score)
    advice = advised(
        turned,
        ASSUMED.model_copy(update={"cutoff": 2 * turn, "monthly_capacity": 100}),
        {"higher_is_riskier": turn == 1},
        fallen=turned,
        baseline_recall=target,
        segment=("channel", "app"),
    )
    gap, old, lost = advice.stop_gap, fallen.score >= 2, fallen.w * fallen.amount * fallen.outcome
    assert gap.recall == pytest.approx(caught(fallen, old))
    assert [option.segment for option in gap.options] == [None, ("channel", "app")]
    for option, scope in zip(gap.options, (True, app), strict=True):
        added = scope & ~old & (fallen.score >= turn * option.cutoff)
        assert option.recall.estimate == pytest.approx(caught(fallen, old | added))
        assert target <= option.recall.estimate + 1e-12 < target + 0.005
        assert option.next_recall.width > option.recall.width
        assert option.daily_reviews.estimate == pytest.approx(fallen.w[added].sum() / 59)
        assert option.monthly_amount.estimate == pytest.approx(lost[added].sum() / 2)
        saving = (0.8 * lost[added].sum() - 3 * fallen.w[added].sum()) / 2
        assert option.monthly_saving.low < option.monthly_saving.estimate == pytest.approx(saving)
    assert "is a stop-gap" in gap.findings[0].text()
    assert "over the capacity of 100" in said(gap)


def test_no_cutoff_is_advised_where_the_score_is_blind_or_none_is_needed(frame):
    def gap(fallen, assumed=ASSUMED, target=None, **more):
        target = target or caught(frame, frame.score >= 2)
        return advised(frame, assumed, fallen=fallen, baseline_recall=target, **more).stop_gap

    in_app = with_auroc(frame, frame.channel == "app", 0.88, 0.5)
    whole, app = gap(in_app, segment=("channel", "app")).options
    assert (whole.cutoff < 2, app.cutoff) == (True, None)
    assert "blind there" in said(app)
    assert "is enough" in said(gap(in_app, target=0.8, segment=("channel", "app")))
    assert said(gap(frame.assign(score=frame.noise))).startswith("No cut-off is a useful stop-gap")
    applied = Assumptions(cutoff={"2025-01-01": 2, "2025-02-25": whole.cutoff})
    assert gap(in_app, applied).findings[0].code == "stop_gap_not_needed"
    assert gap(in_app, Assumptions()) is None


def test_overrides_are_counted_with_how_they_turned_out(frame):
    above, against = frame.score >= 2, frame.case % 9 == 0
    stopped = np.where(frame.case % 2, "em análise", "negada")
    table = frame.assign(action=np.where(above ^ against, stopped, "aprovada"))
    table = table.assign(action=table.action.mask(frame.score < 1, "aprovada"))
    found = advised(table, roles={"decision": "action"}).overrides
    passed = table.action == "aprovada"
    for part, rows in (
        (found.approved_above, table[above & passed]),
        (found.stopped_under, table[~above & ~passed]),
    ):
        known, frauds = (
            rows[(rows.action != "negada") | (rows.outcome == 1)],
            rows[rows.outcome == 1],
        )
        assert [part.cases, part.with_outcome, part.events] == [
            t.w.sum() for t in (rows, known, frauds)
        ]
        assert part.event_rate.estimate == pytest.approx(np.average(known.outcome, weights=known.w))
        assert part.amount == pytest.approx(frauds.w @ frauds.amount)


def rival_of(frame, score, assumed=ASSUMED, **roles):
    (rival,) = advised(
        frame.assign(rival=score), assumed, {"challenger_scores": ["rival"]} | roles
    ).rivals
    return rival


def test_a_better_challenger_is_promoted_at_the_same_review_load(frame):
    score = (
        frame.score + 0.3 * frame.noise + frame.outcome * np.where(frame.channel == "web", -1, 1.2)
    )
    rival = rival_of(frame, score)
    ours, theirs, frauds = frame.score >= 2, score >= rival.cutoff, frame.outcome == 1
    assert rival.decision == "promote"
    assert rival.findings[0].text().startswith("Good news: promote the challenger “rival”.")
    assert 0 <= frame.w[ours].sum() - frame.w[theirs].sum() < 1.5
    assert rival.recall == pytest.approx([caught(frame, each) for each in (ours, theirs)])
    assert rival.amount_caught == pytest.approx(
        [caught(frame, each, frame.amount) for each in (ours, theirs)]
    )
    assert rival.found_alone == tuple(
        frame.w[frauds & a & ~b].sum() for a, b in ((ours, theirs), (theirs, ours))
    )
    (web,), inside = rival.worse_in, frame.channel == "web"
    assert web.value == "web"
    assert web.recall == pytest.approx([caught(frame, each, inside) for each in (ours, theirs)])
    turned = Assumptions(cutoff=-2)
    mirror = rival_of(frame.assign(score=-frame.score), -score, turned, higher_is_riskier=False)
    assert (mirror.gain, mirror.cutoff) == (rival.gain, -rival.cutoff)


@pytest.mark.parametrize(
    ("score", "decision", "words"),
    [
        (lambda f: f.score * 7, "keep", "not catch enough more"),
        (lambda f: f.score + f.noise, "keep", "catches fewer"),
        (lambda f: 0 * f.score, "keep", "are tied"),
        (lambda f: f.noise + 1.66 * f.outcome, "wait", "Data missing"),
        (lambda f: f.score.where(f.case < 100), "wait", "at least ten"),
        (lambda f: f.noise + 9 * f.outcome, "unfair", "has seen the outcomes"),
        (
            lambda f: f.score + f.outcome * np.where(f.amount > f.amount.quantile(0.65), -3, 1.2),
            "keep",
            "less of the money",
        ),
    ],
)
def test_other_challengers_are_not_promoted(frame, score, decision, words):
    rival = rival_of(frame, score(frame))
    assert (rival.decision, words in said(rival)) == (decision, True)


def test_a_challenger_that_finds_the_large_frauds_is_promoted_for_the_money(frame):
    large = frame.amount > frame.amount.quantile(0.97)
    rival = rival_of(
        with_auroc(frame, large, 0.88, 0.3),
        frame.score + 2 * frame.outcome * large - 0.05 * frame.outcome,
    )
    assert (rival.decision, rival.gain.is_above(0)) == ("promote", False)
    assert "more of the money" in said(rival)


def test_without_a_cutoff_the_top_twentieth_is_compared(frame):
    rival = rival_of(frame, frame.score + frame.outcome, Assumptions())
    assert (rival.decision, rival.flag_rate) == ("promote", pytest.approx((0.05, 0.05), abs=1e-3))


@pytest.mark.parametrize("recorded", [None, 0])
def test_the_champion_s_declines_do_not_get_an_equal_challenger_promoted(frame, recorded):
    seen = frame.assign(outcome=frame.outcome.mask(frame.score >= 2.3, recorded))
    assert rival_of(seen, frame.noise + 1.66 * frame.outcome).decision == "unfair"


def version_of(frame, new, auroc=0.88):
    table = with_auroc(frame, new, 0.88, auroc)
    table = table.assign(
        version=np.where(new, "v2", "v1"), score=table.score.mask(new, 100 * table.score)
    )
    (rival,) = advised(table[~new], roles={"model_version": "version"}, versions=table).rivals
    return rival, table


def test_a_live_version_is_compared_at_the_champion_s_flag_rate(frame):
    new = frame.customer % 3 == 0
    rival, table = version_of(frame, new, 0.97)
    sides = [(table[~new], 2), (table[new], rival.cutoff)]
    assert (rival.name, rival.decision, rival.found_alone) == ("v2", "promote", None)
    assert rival.recall == pytest.approx([caught(t, t.score >= cutoff) for t, cutoff in sides])
    rates = [np.average(t.score >= cutoff, weights=t.w) for t, cutoff in sides]
    assert rival.flag_rate == pytest.approx(rates)
    assert rates[1] == pytest.approx(rates[0], abs=3e-4)
    assert version_of(frame, new, 0.7)[0].decision == "keep"


@pytest.mark.parametrize(
    ("new", "words"),
    [
        (lambda f: f.channel == "app", "channel is “app”"),
        (lambda f: f.amount > f.amount.quantile(0.7), "amounts over"),
        (lambda f: f.day >= "2025-02-10", "different days"),
        (lambda f: f.case % np.where(f.outcome, 2, 5) == 0, "frauds are"),
    ],
)
def test_versions_that_see_different_traffic_are_not_compared(frame, new, words):
    rival, _ = version_of(frame, new(frame), 0.97)
    assert (rival.decision, words in said(rival)) == ("unfair", True)


@pytest.mark.parametrize("seed", range(15))
def test_no_small_or_odd_month_crashes_the_advice(frame, seed):
    random = np.random.default_rng(seed)
    window = frame[:3000].assign(version="v1", rival=frame.noise[:3000].round(seed % 2))
    month = window.sample([0, 3, 60, 900, 3000][seed % 5], random_state=seed)
    rows = len(month)
    month = month.assign(
        version=random.choice(["v1", "v2", None], rows),
        score=month.score.round(-(seed % 3 == 0)).mask(random.random(rows) < 0.1),
        outcome=month.outcome.mask(random.random(rows) < [0, 0.5, 1][seed % 3]),
        amount=month.amount * random.choice([-1, 0, np.nan, seed % 2], rows),
        w=random.choice([0, seed % 4], rows),
    )
    roles = {"model_version": "version", "challenger_scores": ["rival"]}
    more = {"fallen": month, "versions": month, "segment": ("channel", "gone")}
    advice = advised(window, roles=roles, baseline_recall=random.random(), **more)
    assert "promote" not in [rival.decision for rival in advice.rivals]


def test_during_a_fall_a_challenger_is_judged_on_the_fallen_months(frame):
    late = frame.day >= "2025-02"
    table = with_auroc(frame, late, 0.88, 0.66).assign(rival=frame.score)
    advice = advised(
        table, roles={"challenger_scores": ["rival"]}, fallen=table[late], baseline_recall=0.35
    )
    assert advice.rivals[0].recall[0] == pytest.approx(caught(table, table.score >= 2, late))
    assert "Feb 1, 2025 to Feb 28, 2025" in said(advice.rivals[0])


def test_a_score_that_still_sees_some_frauds_is_not_called_blind(frame):
    fallen = with_auroc(frame, frame.channel != "web", 0.88, 0.5)
    fallen = with_auroc(fallen, fallen.channel == "web", 0.88, 0.99)
    (option,) = advised(frame, fallen=fallen, baseline_recall=0.6).stop_gap.options
    assert option.recall.estimate == pytest.approx(0.6, abs=0.01)
