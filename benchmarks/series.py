"""Simulated histories, and a quick way through the monitor's rules for thousands of them.

`Series` calls the functions of `core.monitoring` that `backtest` calls, and leaves out storage and
the checks that a sound score passes. The study `whole` holds it to `backtest` itself.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from dagster_bancada import backtest
from dagster_bancada.core import Columns, Policy
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.checks.stability import stability
from dagster_bancada.core.checks.temporal import temporal
from dagster_bancada.core.estimators.cases import Cases
from dagster_bancada.core.inference.influence import Influence
from dagster_bancada.core.monitoring.calendar import add_months, days_after, month_of
from dagster_bancada.core.monitoring.early_warnings import current_stall, early_warnings
from dagster_bancada.core.monitoring.episodes import Course, follow
from dagster_bancada.core.monitoring.evidence import place_month
from dagster_bancada.core.monitoring.months import Observation
from dagster_bancada.core.monitoring.quiet import PLAIN_P, Judged, verdict_changes
from dagster_bancada.core.monitoring.young_labels import Look, Mature, Timed, look
from dagster_bancada.core.policy import DEFAULT_SEED
from dagster_bancada.core.results import Period
from dagster_bancada.core.sample import Sample
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS

START, WINDOW, MATURITY = "2020-01", 6, timedelta(days=90)
POLICY = Policy().under(2)
_KIND_OF_STATE = {"degraded": "degradation", "unrecovered": "unrecovered", "recovered": "recovered"}


class Raised(NamedTuple):
    kind: str
    month: str
    day: date


def month_number(number: int) -> str:
    return add_months(START, number)


def matures_on(month: str) -> date:
    return days_after(month, MATURITY.days)


@dataclass(frozen=True, eq=False)
class Series:
    """Simulated months from `START` on. They may have `known` and `weight`."""

    frame: pd.DataFrame

    @cached_property
    def columns(self) -> Columns:
        roles = {"outcome_at": "known", "weight": "weight"}
        mapped = {role: name for role, name in roles.items() if name in self.frame}
        return SIMULATED_COLUMNS.model_copy(update=mapped)

    @cached_property
    def months(self) -> dict[str, pd.DataFrame]:
        key = self.frame["day"].to_numpy().astype("datetime64[M]")
        edges = np.flatnonzero(np.r_[True, key[1:] != key[:-1], True])
        return {str(key[a]): self.frame.iloc[a:b] for a, b in pairwise(edges)}

    def backtest(self) -> list[Raised]:
        result = backtest(self.frame, self.columns, declared_by="simulation")
        return [Raised(each.kind, each.month, each.raised_on) for each in result.alerts]

    @cached_property
    def courses(self) -> dict[str, Course]:
        return follow(map(self._observe, self.months))

    def decay_alerts(self) -> list[Raised]:
        return [
            Raised(_KIND_OF_STATE[course.state], month, matures_on(month))
            for month, course in self.courses.items()
            if course.state != "steady"
        ]

    def verdict_alerts(self, through: str) -> list[Raised]:
        """Judge each window by checks 7 and 8, which are those that refuse a sound score."""
        judged = {month: self._verdict(month) for month in self.months if month <= through}
        changes = verdict_changes(judged, self.courses, (), START)
        return [Raised("verdict_changed", month, matures_on(month)) for month, _ in changes]

    def weekly_alerts(self) -> Iterator[Raised]:
        """Look every Monday. It is lazy, so that a study can stop at the first warning."""
        looks, told, stalled = list[Look](), 0, False
        for seen in self._looks():
            looks.append(seen)
            if seen.warns and len(warnings := early_warnings(looks, {})) > told:
                told = len(warnings)
                yield Raised("early_warning", warnings[-1].month, seen.day)
            stall = current_stall(looks) if seen.stall else None
            if stall and stall.is_news and not stalled:
                yield Raised("labels_stalled", stall.first.month, seen.day)
            stalled = bool(stall and stall.is_news)

    def _at_maturity(self, month: str) -> pd.DataFrame:
        rows = self.months[month]
        if "known" not in rows:
            return rows
        late = rows["known"].to_numpy() > np.datetime64(matures_on(month))
        return rows.assign(outcome=rows["outcome"].to_numpy() * ~late)

    @cached_property
    def _mature(self) -> dict[str, pd.DataFrame]:
        return {month: self._at_maturity(month) for month in self.months}

    def _observe(self, month: str) -> Observation:
        rows = self._mature[month]
        weight = rows["weight"].to_numpy() if "weight" in rows else None
        event = rows["outcome"].to_numpy() == 1
        cases = Cases(rows["score"].to_numpy(), event, rows["customer"].to_numpy(), weight)
        auroc, placed = Influence(cases).auroc(cases).interval(), place_month(month, cases)
        return Observation(
            month=month,
            model_version=None,
            provisional=False,
            max_drop=POLICY.max_drop,
            first_month=month,
            first_day=None,
            last_day=None,
            window_auroc=auroc,
            alone=Period(cases=len(cases), events=int(event.sum()), auroc=auroc),
            within=None,
            reference=None,
            reference_gate=None,
            method_version=2,
            placed=(placed,) if placed else (),
        )

    def _verdict(self, month: str) -> Judged:
        first = add_months(month, 1 - WINDOW)
        window = pd.concat(rows for each, rows in self._mature.items() if first <= each <= month)
        columns = self.columns.model_copy(update={"case_id": None, "outcome_at": None})
        bench = Bench(Sample.from_table(window, columns), POLICY, DEFAULT_SEED, 2)
        if (bands := stability(bench)).status == "failed":
            return Judged("unstable", 2, bands.figures["p"] < PLAIN_P)
        fell = temporal(bench).status == "failed"
        return Judged("temporal_degradation" if fell else "certified", 2)

    def _looks(self) -> Iterator[Look]:
        timed = {m: Timed.of(rows, self.columns, "UTC") for m, rows in self.months.items()}
        mature: dict[str, Mature] = {}
        day, last, through = matures_on(START), max(self.months), ""
        day += timedelta(days=-day.weekday() % 7)
        while month_of(day) <= last:
            if (judged := add_months(month_of(day - MATURITY), -1)) != through:
                through, course = judged, self.courses[judged]
                mature[judged] = Mature.of(Timed.of(self._mature[judged], self.columns, "UTC"))
                healthy = Mature.joined([mature[month] for month in course.healthy])
                young = Timed.joined(
                    [t for m, t in timed.items() if judged < m <= add_months(judged, 5)]
                )
            seen = look(young, healthy, day, POLICY.max_drop, ended=False)
            yield seen.model_copy(
                update={"judged_through": through, "already_open": course.is_open}
            )
            day += timedelta(weeks=1)


def share_of_months(alerts: Sequence[Raised], months: Sequence[str], *kinds: str) -> float:
    """Return the share of some months that raise one of these kinds of alert, or any kind."""
    raised = {each.month for each in alerts if not kinds or each.kind in kinds}
    return len(raised.intersection(months)) / len(months)
