"""The timeline depends only on what is stored, and no good news is sent without a reason."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from itertools import count

import numpy as np
import pandas as pd
import pytest
from decayed import with_levels
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from scenario import COLUMNS, Scenario, month

from dagster_bancada import backtest
from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.core.monitoring.course import level_of
from dagster_bancada.core.monitoring.decisions import Acknowledgement
from dagster_bancada.errors import InputError
from dagster_bancada.pipeline.model import Model
from dagster_bancada.pipeline.plan import Task, perform
from dagster_bancada.storage.files import Files
from dagster_bancada.storage.ledger import Ledger

# The score falls in March and stays down, so no good news about it is ever true.
FRAME = with_levels(0.9, 0.9, 0.65, 0.65, 0.65).iloc[::2].drop(columns="version")
# Shrinking a failure would take many minutes.
QUICK = settings(phases=[Phase.generate], suppress_health_check=[HealthCheck.too_slow])
MONTHS = st.integers(1, 5)
STEPS = st.one_of(
    st.tuples(st.sampled_from(["monthly", "load", "late", "ack"]), MONTHS),
    st.tuples(st.just("kill"), MONTHS, st.integers(0, 8)),
    st.tuples(
        st.sampled_from(["cut", "delete"]), MONTHS, st.sampled_from(["facts", "judgements", "rows"])
    ),
)


class KilledError(BaseException):
    pass


def with_late_labels(months):
    late = FRAME.day.dt.month.isin(months) & (FRAME.index % 120 == 0)
    return FRAME.assign(outcome=FRAME.outcome.mask(late, 1))


def killed_after(writes, action):
    left = count(writes, -1)

    def dying(write):
        def call(*arguments):
            if next(left) <= 0:
                raise KilledError
            return write(*arguments)

        return call

    with pytest.MonkeyPatch.context() as patch, suppress(KilledError):
        patch.setattr(Files, "write", dying(Files.write))
        patch.setattr(Files, "create", dying(Files.create))
        action()


def acknowledge(model, key):
    if (
        (course := model.timeline.courses.get(key))
        and course.is_open
        and key in model.timeline.final
    ):
        said = {"by": "Model risk", "note": "Seen.", "recorded_at": model.now, "alerts": ()}
        taken = Acknowledgement(month=key, through=key, level=level_of([course]), **said)
        model.append(taken, model.history.decisions.acknowledgements)


def damage(scenario, how, key, folder):
    for file in sorted(scenario.folder.glob(f"store/fraud/{folder}/{key}/*"))[-1:]:
        file.unlink() if how == "delete" else file.write_bytes(file.read_bytes()[:50])


def conclusions(timeline):
    return {
        key: (timeline.standings[key].state, timeline.courses[key].comparison, each.result.checks)
        for key, each in timeline.final.items()
    }


@pytest.fixture(scope="module")
def in_order(tmp_path_factory):
    @cache
    def judged(late):
        scenario = Scenario(tmp_path_factory.mktemp("in_order"), with_late_labels(late))
        scenario.catch_up()
        return conclusions(scenario.timeline)

    return judged


@settings(QUICK, max_examples=10)
@given(steps=st.lists(STEPS, min_size=6, max_size=12))
def test_any_order_of_loads_labels_decisions_kills_and_damage_ends_the_same(
    in_order, tmp_path_factory, steps
):
    scenario, late = Scenario(tmp_path_factory.mktemp("shuffled"), FRAME), set()
    for step, number, *more in steps:
        key = month(number)
        if step == "late":
            late.add(number)
            scenario.save(with_late_labels(late))
        elif step == "ack":
            acknowledge(scenario.model, key)
        elif step == "kill":
            killed_after(*more, lambda: scenario.do("monthly", key))  # noqa: B023
        elif step in ("cut", "delete"):
            damage(scenario, step, key, *more)
        else:
            live = Model(scenario.settings, with_gx=False)
            perform(live, Task(step, key))
            stored = Model(scenario.settings, live.now).timeline
            assert (live.timeline.standings, live.timeline.alerts) == (
                stored.standings,
                stored.alerts,
            )
        scenario.deliver()
    for number in range(1, 6):
        scenario.load(month(number))
    scenario.catch_up()
    scenario.deliver()
    assert conclusions(scenario.timeline) == in_order(frozenset(late))
    queued = Outbox(scenario.model).queued
    assert [
        each.name for each in queued if each.withdrawn or each.alert.resolves or each.closes
    ] == []
    assert len({each.opens for each in queued if each.is_sent}) == 1
    shutil.rmtree(scenario.folder)


ANY_NUMBER = st.sampled_from([0.0, 1.0, 0.5, -1.0, 1e-300, 1e15, np.nan])


@settings(QUICK, max_examples=15)
@given(
    spoilt=st.dictionaries(st.sampled_from(["score", "amount", "weight"]), ANY_NUMBER, max_size=2),
    outcome=st.sampled_from([None, 0, 1, np.nan, "score"]),
    share=st.sampled_from([0.5, 1]),
    rows=st.sampled_from([0, 1, 12, 750]),
)
def test_no_month_crashes_the_monitor_or_stops_the_next(spoilt, outcome, share, rows):
    frame = (
        with_levels(0.9, 0.9, 0.9, 0.9)
        .iloc[::2]
        .assign(weight=1.0, outcome=lambda f: f.outcome * 1.0)
    )
    bad = frame[frame.day.dt.month == 3].head(rows).copy()
    hit = bad.index[: int(len(bad) * share)]
    for name, value in spoilt.items():
        bad.loc[hit, name] = abs(value) if name == "weight" else value
    if outcome is not None:
        bad.loc[hit, "outcome"] = (bad.score[hit] > 1) * 1.0 if outcome == "score" else outcome
    frame = pd.concat([frame[frame.day.dt.month != 3], bad])
    frame["known"] = (frame.day + pd.Timedelta(days=5)).where(frame.outcome == 1)
    columns = COLUMNS | {"weight": "weight", "outcome_at": "known"}
    options = {"label_maturity_days": 20, "window_months": 2, "operating": {"cutoff": 1.0}}
    try:
        replayed = backtest(frame, columns, declared_by="tests", mode="exploratory", **options)
    except InputError as error:  # A blank weight is refused by name when the table is read.
        assert "weight" in str(error)  # noqa: PT017
        return
    assert [each["month"] for each in replayed.to_dict()["months"]] == [
        month(n) for n in (1, 2, 3, 4)
    ]


def test_a_month_reads_its_history_at_most_twice(decayed, monkeypatch):
    reads = []
    monkeypatch.setattr(
        Ledger, "read", lambda self, read=Ledger.read: reads.append(1) or read(self)
    )
    decayed.now = datetime(2026, 3, 2, tzinfo=UTC)
    assert decayed.run("monthly", "2025-03").success
    assert len(reads) == 2


@pytest.mark.parametrize(
    "pattern",
    [
        "protocols/*",
        "plans/*",
        "rounds/*/*",
        "judgements/*03/*",
        "rows/*01/*",
        "facts/*02/*",
        "outbox/messages/*",
    ],
)
def test_status_names_any_damaged_file(bancada, decayed, pattern):
    files = list(decayed.folder.glob(f"store/fraud/{pattern}"))
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:40])
    status = bancada("status", decayed.config)
    assert (status.code, "is damaged" in status.out, "up to date" in status.out) == (1, True, False)


@pytest.mark.slow
def test_a_run_repairs_damaged_rows(bancada, decayed):
    for file in decayed.folder.glob("store/fraud/rows/*/*"):
        file.write_bytes(file.read_bytes()[:40])
    broken = bancada("verify", decayed.config)
    assert (broken.code, "is damaged" in broken.err, "Traceback" in broken.err) == (2, True, False)
    assert bancada("run", decayed.config, "--only-due").code == 0
    assert (decayed.problems(), bancada("verify", decayed.config).code) == ([], 0)


def test_a_deleted_result_is_missed_and_keeps_its_number(bancada, decayed):
    (decayed.folder / "store/fraud/judgements/2025-03/0001.json").unlink()
    verified = bancada("verify", decayed.config)
    assert (verified.code, "2025-03 #1: DELETED" in verified.out) == (1, True)
    assert ("0001.json was deleted" in decayed.problems()[0], decayed.deliver()) == (True, [])
    assert decayed.judge(3).number == 2
