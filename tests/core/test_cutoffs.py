"""Cut-offs by day and version, the changes to them, and the decisions that followed."""

from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest
import yaml
from pydantic import ValidationError

from dagster_bancada.core import Columns, InputError, validate
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.columns import with_decisions
from dagster_bancada.core.falsification import run_battery
from dagster_bancada.core.operating import (
    Assumptions,
    OperatingPoint,
    missed_events,
    operating_point,
)
from dagster_bancada.core.operating.cutoffs import (
    CutoffChange,
    change_days,
    cutoff_of_rows,
    cutoffs_in,
    in_force,
    next_change,
    require_columns,
)
from dagster_bancada.core.operating.point import measure_operating_point
from dagster_bancada.core.synthetic.months import simulate_months
from dagster_bancada.io.parsing import parse_table

ROLES = {"score": "score", "outcome": "outcome", "amount": "amount", "group": "customer"}
COLUMNS = Columns(**ROLES, date="day", model_version="version")
REVIEW = {"review_cost": 3, "review_efficacy": 0.8, "monthly_volume": 9000, "monthly_capacity": 500}


@pytest.fixture(scope="module")
def frame():
    months = simulate_months([0.88] * 3, np.random.default_rng(1), rows=6000, event_rate=0.03)
    return months.assign(
        version=np.where(months.customer % 3, "1.9", "1.10"), w=1 + months.case % 3
    )


def cutoff_on(assumptions, day, version="v1"):
    row = pd.DataFrame({"day": pd.to_datetime([day]), "version": [version]})
    cutoff = cutoff_of_rows(assumptions, row, COLUMNS)
    return None if cutoff is None else cutoff[0]


def edited(*edits):
    """Each edit is a day of 2025 and the settings from then on. Labels take two months."""
    changes = []
    for day, settings in edits:
        today, assumed = date.fromisoformat(f"2025-{day}"), Assumptions(**settings)
        judged = (pd.Period(today, "M") - 3).end_time.date()
        made = next_change(
            changes, assumed, now=datetime.now(UTC), today=today, judged_through=judged
        )
        changes += [CutoffChange.from_dict(made.to_dict())] if made else []
    return in_force(changes, assumed)


@pytest.mark.parametrize("turn", [1, -1])
def test_every_figure_at_the_cutoff_follows_each_case_s_own(frame, turn):
    cutoff = {"1.9": {"2025-01-01": 2 * turn, "2025-02-15": 1.5 * turn}, "1.10": 2.4 * turn}
    costs = {"false_negative_cost": "amount", "false_positive_cost": 5}
    assumed = Assumptions(cutoff=cutoff, decline_cutoff=3 * turn, **REVIEW, **costs)
    columns = COLUMNS.model_copy(update={"weight": "w", "higher_is_riskier": turn == 1})
    point = operating_point(frame.assign(score=turn * frame.score), columns, assumed)

    own = np.where(frame.version == "1.10", 2.4, np.where(frame.day < "2025-02-15", 2, 1.5))
    flagged, fraud = frame.score >= own, frame.outcome == 1
    w, lost = frame.w, frame.w * frame.amount * fraud
    at = point.at_cutoff
    cells = [w[flagged & fraud], w[flagged & ~fraud], w[~flagged & fraud], w[~flagged & ~fraud]]
    assert [at.tp, at.fp, at.fn, at.tn] == [cell.sum() for cell in cells]
    assert at.amount_share == pytest.approx(lost[flagged].sum() / lost.sum())
    saving = (0.8 * lost[flagged].sum() - 3 * w[flagged].sum()) * 9000 / w.sum()
    assert point.cost.at_cutoff.monthly_saving.estimate == pytest.approx(saving)
    assert point.weighted_loss.at_cutoff.total == pytest.approx(lost[~flagged].sum() + 5 * at.fp)
    assert point.at_decline_cutoff.fp == w[(frame.score >= 3) & ~fraud].sum()
    assert point.cutoff == 1.5 * turn
    assert {"several_cutoffs", "declines"} <= {finding.code for finding in point.findings}
    assert OperatingPoint.from_dict(point.to_dict()) == point


def test_days_before_the_first_cutoff_have_none(frame):
    point = operating_point(frame, COLUMNS, Assumptions(cutoff={"2025-02-01": 2}))
    frauds = frame[(frame.outcome == 1) & (frame.day >= "2025-02-01")]
    assert point.at_cutoff.metrics["tpr"] == pytest.approx((frauds.score >= 2).mean())
    assert "6,000 cases have no cut-off" in " ".join(each.text() for each in point.findings)
    assert operating_point(frame, COLUMNS, Assumptions(cutoff={"v7": 2})).at_cutoff is None


def test_lead_time_flags_each_case_under_its_own_cutoff(frame):
    dated = {"2025-01-01": 2.5, "2025-03-01": 1.5}
    test = validate(frame, COLUMNS, declared_by="test", cutoff=dated).falsification[-1]
    flagged = frame.score >= np.where(frame.day < "2025-03-01", 2.5, 1.5)
    assert (test.figures["flagged"], test.figures["cutoff"]) == (flagged.sum(), 1.5)


def test_a_changed_number_applies_from_that_day_on():
    assumed = edited(
        ("01-10", {"cutoff": 0.8}), ("03-01", {"cutoff": 0.8}), ("07-15", {"cutoff": 0.6})
    )
    days = ("2020-01-01", "2025-07-14", "2025-07-15")
    assert [cutoff_on(assumed, day) for day in days] == [0.8, 0.8, 0.6]
    ((day, told),) = change_days(assumed)
    assert (str(day), told.text()) == (
        "2025-07-15",
        "On Jul 15, 2025 the cut-off changed from 0.8 to 0.6.",
    )
    june, july, august = (date(2025, month, 1) for month in (6, 7, 8))
    assert cutoffs_in(assumed, june, july) == cutoffs_in(Assumptions(cutoff=0.8), june, july)
    assert cutoffs_in(assumed, july, august)["cutoff"] == {"2025-07-01": 0.8, "2025-07-15": 0.6}


def test_dates_reach_back_to_the_first_month_that_was_not_judged():
    dated = {"2025-02-01": 0.7, "2025-06-10": 0.6, "2025-12-01": 0.5}
    assumed = edited(("01-10", {"cutoff": 0.8}), ("07-15", {"cutoff": dated}))
    days = ("04-30", "05-01", "06-10", "12-01")
    assert [cutoff_on(assumed, f"2025-{day}") for day in days] == [0.8, 0.7, 0.6, 0.5]


def test_a_first_cutoff_covers_the_past_and_a_removed_one_ends():
    assumed = edited(("01-10", {}), ("07-15", {"cutoff": 0.8}), ("09-01", {}))
    assert [cutoff_on(assumed, day) for day in ("2020-01-01", "2025-09-01")] == [0.8, None]


def test_a_new_version_s_cutoff_moves_no_other():
    both = {"cutoff": {"v1": 0.8, "v2": {"2025-07-01": 0.3}}}
    assumed = edited(
        ("01-10", {"cutoff": 0.8}), ("07-15", both), ("10-01", {"cutoff": {"v2": 0.2}})
    )
    asked = [("07-02", "v1"), ("07-02", "v2"), ("10-02", "v2"), ("10-02", "v1")]
    assert [cutoff_on(assumed, f"2025-{day}", version) for day, version in asked] == [
        0.8,
        0.3,
        0.2,
        0.8,
    ]
    assert [told.values["now"] for _, told in change_days(assumed)] == [0.3, 0.2]
    assert cutoffs_in(assumed, date(2025, 7, 1), date(2025, 8, 1), ["v1"])["cutoff"] == 0.8


def test_naming_the_versions_leaves_the_old_one_and_its_unversioned_rows_alone(frame):
    named = {"cutoff": {"v1": 1.5, "v2": 0.3}}
    assumed = edited(("01-10", {"cutoff": 2}), ("07-01", {"cutoff": 1.5}), ("07-15", named))
    assert [cutoff_on(assumed, "2025-06-20", each) for each in ("v1", "v2")] == [2, 0.3]
    before = Columns(**ROLES, date="day")
    assert measure_operating_point(Bench.of(frame, before), assumed).cutoff == 2
    assert set(missed_events(frame, before, assumed).cutoff) == {2}


@pytest.mark.parametrize("seed", range(25))
def test_no_edit_restates_a_judged_day(seed):
    random = np.random.default_rng(seed)

    def setting(by_version):
        kind = random.integers(3 if by_version else 2)
        if kind == 2:
            return {str(each): setting(False) for each in random.choice(["v1", "v2", "*"], 2)}
        days = (f"2025-{month:02}-10" for month in random.integers(1, 13, 2))
        return {day: random.random() for day in days} if kind else random.random()

    edits = [("01-01", {"cutoff": 0.5})]
    for month in (5, 8, 11):
        before = edited(*edits)
        edits.append((f"{month:02}-20", {"cutoff": setting(True)}))
        after, judged = edited(*edits), (date(2024, 1, 1), date(2025, month - 2, 1))
        assert cutoffs_in(after, *judged) == cutoffs_in(before, *judged)
        assert Assumptions.model_validate_json(after.model_dump_json()) == after
        stated = cutoff_on(Assumptions(**edits[-1][1]), "2026-01-01")
        assert stated in (None, cutoff_on(after, "2026-01-01"))


@pytest.mark.parametrize(
    ("written", "problem"),
    [
        ("{1.10: 0.8}", "in quotes"),
        ("{'2025-13-01': 0.8}", "not a day"),
        ("{2025-07: 0.8}", "not a day"),
        ("{15/07/2025: 0.8}", "not a day"),
        ("{2025-07-15: 0.8, v2: 0.5}", "inside a version"),
        ("{2025-07-15: high}", "finite number"),
        ("[0.8]", "finite number"),
        ("{}", "give a number"),
    ],
)
def test_a_cutoff_that_could_be_misread_is_refused(written, problem):
    with pytest.raises(ValidationError, match=problem):
        Assumptions(cutoff=yaml.safe_load(written))


def test_yaml_s_own_dates_and_whole_numbers_are_understood():
    assumed = Assumptions(
        cutoff=yaml.safe_load("{2: {2025-07-15: 0.6}, '2025-01-01': {2025-01-01: 1}}")
    )
    assert [cutoff_on(assumed, "2025-08-01", each) for each in ("2", "2025-01-01", "3")] == [
        0.6,
        1,
        None,
    ]


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"cutoff": {"v1": 1}}, "needs model_version"),
        ({"decline_cutoff": {"2025-01-01": 1}}, "needs date"),
        ({"cutoff": 0.9, "decline_cutoff": 0.5}, "swap them"),
    ],
)
def test_cutoffs_must_fit_the_columns(settings, problem):
    with pytest.raises(InputError, match=problem):
        require_columns(Assumptions(**settings), Columns(**ROLES))


def test_a_declined_case_keeps_only_an_outcome_that_is_known():
    table = pd.DataFrame(
        [
            ("Aprovada", 0, None),
            ("MANUAL_REVIEW", 0, None),
            (" Recusado", 0, None),
            ("X9", 0, None),
            ("declined", 1, None),
            ("blocked", 0, "2025-01-05"),
            (None, 0, None),
        ],
        columns=["action", "outcome", "at"],
    ).assign(score=1)
    roles = {"decision": "action", "declined_labels": ["x9"], "outcome_at": "at"}
    columns = Columns(score="score", outcome="outcome", **roles)
    once = with_decisions(parse_table(table, columns.kinds()).frame, columns)
    assert once.outcome.fillna(-1).tolist() == [0, 0, -1, -1, 1, 0, 0]
    assert with_decisions(once, columns).equals(once)
    with pytest.raises(InputError, match=r"'X9'.*declined_labels"):
        with_decisions(once, columns.model_copy(update={"declined_labels": ()}))


def test_decisions_may_be_codes_but_no_code_means_two_things():
    columns = Columns(**ROLES, decision="code", approved_labels=[0], declined_labels=[2])
    assert list(columns.decisions_in(pd.DataFrame({"code": [2.0, 0.0]}))) == [
        "declined",
        "approved",
    ]
    with pytest.raises(ValidationError, match="two decisions"):
        Columns(**ROLES, decision="code", approved_labels=["Ok"], declined_labels=["ok"])


def test_stopped_frauds_that_count_as_good_are_never_certified_in_silence(frame):
    stopped = frame.score >= 2.4
    export = frame.assign(
        outcome=frame.outcome.mask(stopped, 0), action=np.where(stopped, "declined", "approved")
    )
    blind, told = Columns(**ROLES), Columns(**ROLES, decision="action")

    def prevalence(table, columns, **more):
        bench = Bench(Bench.of(table, columns).sample, method=2, **more)
        return run_battery(bench, cutoff=None, gate_is_open=True)[4]

    hollow = prevalence(export, blind)
    assert (hollow.status, hollow.findings[0].code) == ("failed", "hollow_top")
    assert hollow.findings[0].values["share"] == pytest.approx(stopped.mean(), rel=0.25)
    sound = [
        prevalence(frame, blind),
        prevalence(export, told),
        prevalence(export, blind, revision=1),
    ]
    assert [test.status for test in sound] == ["held"] * 3
    assert validate(export, told, declared_by="test").caveats[0].code == "declined"

    findings = operating_point(export, told, Assumptions(cutoff=2.3)).findings
    (bounds,) = (each.values for each in findings if each.code == "recall_is_understated")
    known = export.outcome == 1
    assert bounds["low"] == pytest.approx((export.score[known] >= 2.3).mean())
    assert bounds["high"] == pytest.approx((export.score[known | stopped] >= 2.3).mean())
