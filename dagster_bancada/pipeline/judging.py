"""From a loaded month to its judgement: the eight checks on its window, and all that follows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import pandas as pd

from ..core.bench import Bench
from ..core.diagnosis import Diagnosis, Period, diagnose
from ..core.diagnosis.compare import diagnose_sample
from ..core.falsification import against_plan, planned_tests, run_battery
from ..core.masking import masked
from ..core.monitoring.calendar import add_months, days_of
from ..core.monitoring.course import Course
from ..core.monitoring.history import Judgement, MonthRows, Window
from ..core.monitoring.screening import refusal
from ..core.monitoring.tables import stack_window
from ..core.operating import Assumptions
from ..core.operating.advice import Advice, advise
from ..core.operating.cutoffs import cutoff_of_rows, cutoffs_in
from ..core.operating.point import measure_operating_point
from ..core.protocol import STAGES, conclude, gate_is_open, run_stage
from ..core.records import Finding
from ..core.results import Check, Result
from ..core.score_tables import score_tables
from ..errors import InputError
from ..storage.ledger import sealed
from .gates import gate_window
from .loading import is_stranded, read_month, size_of
from .model import Model
from .samples import archived, bench_of, judged_rows, period_of, rescore_of

_installed = cache(version)


@dataclass(frozen=True)
class Judged:
    judgement: Judgement
    bench: Bench | None = None
    """None if the verdict was kept, since its rows are gone."""
    checks: Sequence[Check] = ()
    """As they were measured. The result hides those that come after the first failure."""


def can_judge_again(model: Model, judged: Judgement) -> bool:
    return model.timeline.can_judge_again(judged) and not is_stranded(model, judged.month)


def judge_month(model: Model, month: str, *, quiet: bool = False) -> Judged:
    """Judge a loaded month, and append the judgement unless it repeats the last one."""
    before, timeline = model.history.judgements.get(month), model.timeline
    if before and not before.provisional and not can_judge_again(model, before):
        return Judged(before)
    if not timeline.has_rows(month):
        raise InputError(f"Neither the source nor the archive holds the rows of {month}.")
    judgement, bench, checks = _Month(model, month).judge()
    if before and (
        before.fingerprint == judgement.fingerprint or _rests_on_the_same(model, before, judgement)
    ):
        return Judged(before, bench, checks)
    own, theirs = judgement.window.rows[-1].content, before and before.window.rows[-1].content
    # Running history again is no news, unless its rows or its protocol have changed.
    is_history = before and before.quiet and (theirs, before.protocol) == (own, judgement.protocol)
    is_history = is_history and before and before.provisional == judgement.provisional
    first = (
        before.first_final_at or before.recorded_at if before and not before.provisional else None
    )
    filed = {"quiet": quiet or bool(is_history), "first_final_at": first}
    judgement = judgement.model_copy(update=filed)
    model.history.damaged.discard(month)
    return Judged(model.append(judgement, model.history.judgements, month), bench, checks)


def _rests_on_the_same(model: Model, before: Judgement, now: Judgement) -> bool:
    """Tell whether they differ only by an acceptance, or by rows that the baseline has lost."""
    baseline = model.timeline.baseline(now.month)
    parts = {"result", "window", "protocol", "assumptions", "comparison"}
    if now.course != "accepted":
        if all(model.timeline.has_rows(each.month) for each in baseline):
            return False
        parts.add("course")
    return before.model_dump(include=parts) == now.model_dump(include=parts)


class _Month:
    def __init__(self, model: Model, month: str) -> None:
        self.model, self.month, self.timeline = model, month, model.timeline
        self.setup, self.load = model.setup(month), model.history.loads[month]
        self.columns, self.protocol = self.setup.columns, self.setup.protocol
        self.course: Course | None = self.timeline.courses.get(month)
        self.unread: list[str] = []

    def judge(self) -> tuple[Judgement, Bench, list[Check]]:
        model, month, protocol, course = self.model, self.month, self.protocol, self.course
        rescore_of(protocol)  # A misspelt path must not go on record.
        window = self.timeline.window(month, protocol)
        window = window.but(rows=tuple(map(self._under_this_mapping, window.rows)))
        cutoffs = cutoffs_in(model.assumptions, days_of(window.first)[0], days_of(month)[1])
        assumptions = model.assumptions.model_copy(update=cutoffs)
        # The protocol, the planned tests and the round are on record before any figure is known.
        model.record_protocol()
        mapped = planned_tests(self.columns, assumptions)
        plan = model.ledger.plan(month, dict.fromkeys((*self.setup.version.planned_tests, *mapped)))
        round_ = model.ledger.begin_round(month, protocol)
        bench, alone = self._bench(window.rows), self._bench(window.rows[-1:])
        checks = self._checks(bench)
        tests = run_battery(bench, cutoff=assumptions, gate_is_open=gate_is_open(checks))
        is_trusted = not (course and course.refused)
        result = conclude(
            checks,
            counts=bench.counts,
            auroc=bench.auroc if is_trusted else bench.auroc and bench.auroc.without_ends(),
            columns=self.columns,
            policy=protocol.policy,
            seed=protocol.seed,
            method=protocol.method_version,
            declared_by=model.settings.no_selection_bias_declared_by,
            falsification=against_plan(tests, plan),
            caveats=self._caveats(window),
            revision=bench.revision,
            ks=bench.ks if is_trusted else None,
        )
        judgement = Judgement(
            model=model.settings.name,
            month=month,
            result=result,
            month_refused=self.timeline.is_refused(month),
            provisional=not self.load.is_mature,
            model_version=self.load.rows.model_version,
            window=window,
            alone=period_of(alone) if is_trusted else period_of(alone).but(auroc=result.auroc),
            protocol=protocol,
            protocol_version=self.setup.version.number,
            round=round_,
            assumptions=assumptions,
            course=course.state if course else None,
            comparison=course.comparison if course else None,
            answer=course.answer if course else (),
            diagnosis=self._diagnosis(bench, result),
            advice=self._advice(bench, assumptions),
            **({} if model.is_replay else self._for_pages(bench, alone, assumptions, checks)),
            package_version=_installed("dagster-bancada"),
            numpy_version=_installed("numpy"),
            recorded_at=model.now,
        )
        return sealed(judgement), bench, checks

    def _checks(self, bench: Bench) -> list[Check]:
        """A month that is refused alone is judged alone."""
        if not self.load.usable:
            return list(self.load.checks)
        if self.course and self.course.refused:
            return [refusal(self.month, self.course.refused)]
        checks = list(gate_window(self.model, self.month, bench))
        for names in STAGES if gate_is_open(checks) else ():
            checks += run_stage(names, bench)
        return checks

    def _under_this_mapping(self, rows: MonthRows) -> MonthRows:
        """After an amendment of the columns, the earlier months are read by the new ones."""
        model, load = self.model, self.model.history.loads[rows.month]
        if self.protocol.columns.kinds().items() <= load.columns.kinds().items():
            return rows
        frame = archived(model.ledger, rows, self.columns)
        with suppress(InputError):
            read = read_month(model, rows.month, self.columns)
            frame = (
                frame if load.would_lose(size_of(rows.month, read, self.columns)) else read.frame
            )
        if frame[[self.columns.score, self.columns.outcome]].isna().all().any():
            frame, self.unread = frame.iloc[:0], [*self.unread, rows.month]
        return rows.but(fingerprint=model.ledger.rows.add(rows.month, frame))

    def _rows(self, rows: MonthRows) -> pd.DataFrame:
        ledger = self.model.ledger
        return masked(judged_rows(ledger, rows, self.columns), self.columns, ledger.rows.mask_key)

    def _bench(self, months: Sequence[MonthRows]) -> Bench:
        return bench_of(self.model.ledger, months, self.columns, self.protocol)

    def _with_rows(self, months: Sequence[str]) -> list[MonthRows]:
        """Return those of some months whose rows remain, and were scored as this month's are."""
        loads, archive = self.model.history.loads, self.model.ledger.rows
        return [
            self.timeline.rows(month)
            for month in months
            if self.timeline.has_rows(month)
            and archive.has(month, loads[month].rows.fingerprint)
            and loads[month].columns.score == self.columns.score
        ]

    def _compared(self) -> tuple[list[MonthRows], list[MonthRows]]:
        """Return the baseline's months, and the months that were compared with them."""
        found = self.course.comparison if self.course else None
        if found and found.fired:
            return self._with_rows(found.baseline), self._with_rows(found.recent)
        baseline = [each.month for each in self.timeline.baseline(self.month)]
        return self._with_rows(baseline), self._with_rows([self.month])

    def _period(self, rows: MonthRows) -> Period:
        ledger = self.model.ledger

        def prepare() -> Period:
            before = self._with_rows([add_months(rows.month, -1)]) if self.columns.group else []
            groups = (
                archived(ledger, before[0], self.columns)[self.columns.group] if before else None
            )
            return Period.of(self._rows(rows), self.columns, groups_before=groups)

        return self.model.memo.get(("period", rows.month), (), (rows, self.columns), prepare)

    def _diagnosis(self, bench: Bench, result: Result) -> Diagnosis:
        model, (baseline, recent) = self.model, self._compared()
        if not (baseline and recent) or self.timeline.is_refused(self.month):
            return diagnose_sample(bench, result, model.assumptions)
        return diagnose(
            Period.joined([*map(self._period, baseline)]),
            Period.joined([*map(self._period, recent)]),
            self.protocol.policy,
            model.assumptions,
            fallen=self.course.state in ("degraded", "accepted") if self.course else None,
            max_flag_ratio=model.settings.max_flag_ratio,
        )

    def _advice(self, bench: Bench, assumptions: Assumptions) -> Advice | None:
        if self.timeline.is_refused(self.month):
            return None
        course, fallen = self.course, None
        found = course.comparison if course and course.state == "degraded" else None
        if found and (recent := self._with_rows(found.recent)):
            fallen = stack_window([*map(self._rows, recent)], self.columns)
        return advise(
            bench,
            assumptions,
            fallen=fallen,
            baseline_recall=found.before.recall if found else None,
            segment=found.segment if found else None,
            versions=self._rows(self.timeline.rows(self.month)),
        )

    def _for_pages(
        self, bench: Bench, alone: Bench, assumptions: Assumptions, checks: Sequence[Check]
    ) -> dict[str, Any]:
        is_open = gate_is_open(checks)
        parts: dict[str, Any] = {
            "operating": measure_operating_point(bench, assumptions, gate_is_open=is_open)
        }
        if is_open:
            version = self.load.rows.model_version
            baseline = [rows for rows in self._compared()[0] if rows.model_version == version]
            parts["tables"] = score_tables(
                alone.sample,
                baseline=self._bench(baseline).sample if baseline else None,
                cutoff=cutoff_of_rows(assumptions, alone.sample.frame, self.columns),
            )
        return parts

    def _caveats(self, window: Window) -> Iterator[Finding]:
        loads, version = self.model.history.loads, self.load.rows.model_version
        if not self.load.is_mature:
            yield Finding.of("provisional")
        if self.timeline.is_refused(self.month):
            yield Finding.of("month_refused")
        elif unread := [
            month
            for month in self.model.months_through(min(self.month, self.model.last_mature()))
            if month in self.unread
            or not (month in loads and loads[month].is_mature)
            or (month in self.protocol.window_of(self.month) and not self.timeline.has_rows(month))
        ]:
            yield Finding.of("months_unread", months=unread)
        if left_out := [rows.month for rows in window.left_out]:
            yield Finding.of("months_left_out", months=left_out)
        if others := [rows.month for rows in window.rows if rows.model_version != version]:
            yield Finding.of("other_versions_left_out", version=version, months=others)
        if days := [str(day) for rows in window.rows for day in rows.wave_days]:
            yield Finding.of("wave_days_left_out", count=len(days), days=days)
        yield from self.load.caveats
        yield from self.course.caveats if self.course else ()
