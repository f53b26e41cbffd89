"""A month against its reference, and the course that the months before it have taken."""

import pandas as pd

from ..core.columns import Columns
from ..core.monitoring.calendar import add_months
from ..core.monitoring.episodes import Course, follow
from ..core.monitoring.evidence import Placed, place_month
from ..core.monitoring.months import MonthResult, Observation, Reference
from ..core.monitoring.rounds import Protocol
from ..core.policy import FIRST_METHOD
from ..core.protocol import TEMPORAL, gate_is_open
from ..core.records import Finding
from ..core.results import Period, Temporal
from ..core.sample import Sample
from ..core.validation import compare_periods, entry_gate
from ..storage.ledger import Ledger
from .gates import bench_of
from .handover import Drift, Lookback
from .references import settle_reference
from .windows import MonthWindow, months_of_window, stacked_rows

_PLACING = {"score", "outcome", "group", "weight", "higher_is_riskier"}


def month_alone(frame: pd.DataFrame, protocol: Protocol) -> Period:
    bench = bench_of(frame, protocol.columns, protocol)
    return Period(cases=bench.counts.cases, events=bench.counts.events, auroc=bench.auroc)


def against_reference(
    ledger: Ledger, reference: Reference, frame: pd.DataFrame, protocol: Protocol
) -> Temporal:
    # Each month's ids were gated already, and the frozen rows may predate that column.
    columns = protocol.columns.model_copy(update={"case_id": None})
    frozen = stacked_rows(ledger, reference.rows, columns, reference.model_version)
    return compare_periods(
        frozen,
        frame,
        columns,
        policy=protocol.policy,
        seed=protocol.seed,
        method=protocol.method_version,
    )


def placed_in(month: str, frame: pd.DataFrame, columns: Columns) -> Placed | None:
    needed = Columns(**columns.model_dump(include=_PLACING))
    return place_month(month, Sample.from_table(frame, needed).cases)


def _placed_for_method_1(window: MonthWindow, reference: Reference | None) -> list[Placed | None]:
    """Months judged before an amendment to method 2 kept no sums, and the baseline needs them."""
    model, columns = window.model, window.setup.columns
    return [
        placed_in(
            rows.month, stacked_rows(model.ledger, [rows], columns, rows.model_version), columns
        )
        for rows in dict.fromkeys((*(reference.rows if reference else ()), *window.window.rows))
        if model.setup(rows.month).protocol.method_version == FIRST_METHOD
    ]


class Past:
    """What the drift gates saw in each month up to a window's own.

    A month that has no verdict yet is observed from its archived rows. The reference and the alerts
    then come out the same in whatever order the months are run.
    """

    def __init__(self, window: MonthWindow) -> None:
        self._window, self._model = window, window.model
        results = self._model.ledger.latest_results()
        self._seen: dict[str, Observation | None] = {
            month: result.observation
            for month, result in results.items()
            if not result.provisional and month != window.month
        }

    def courses(self, through: str) -> dict[str, Course]:
        months = self._model.months_through(min(through, self._model.last_mature()))
        for month in months:
            if month not in self._seen:
                self._seen[month] = self._observe(self._window.of(month))
        observed = (seen for month, seen in self._seen.items() if seen and month <= through)
        return follow(observed, self._model.acknowledgements)

    def course_of(self, result: MonthResult) -> Course | None:
        """Return the course of the window's own month, or None while that month is young."""
        self._seen[result.month] = result.observation
        return self.courses(result.month).get(result.month)

    def reference(self, through: str) -> Reference | Finding:
        return settle_reference(self._window, through, self.courses)

    def drift(self, *, is_open: bool) -> Drift:
        """Measure the window's own month, and name the earlier ones that could not be observed."""
        self.courses(add_months(self._window.month, -1) if is_open else "0001-01")
        drift = self._drift(self._window, is_open=is_open)
        if unread := sorted(month for month, seen in self._seen.items() if seen is None):
            caveats = (*drift.caveats, Finding.of("months_unread", months=unread))
            return drift.model_copy(update={"caveats": caveats})
        return drift

    def _drift(self, window: MonthWindow, *, is_open: bool) -> Drift:
        frame = window.frame([window.own.rows])
        drift = self._gates(window, frame, is_open=is_open)
        if window.setup.protocol.method_version == FIRST_METHOD or not window.own.usable:
            return drift
        placed = (
            *_placed_for_method_1(window, drift.reference),
            placed_in(window.month, frame, window.setup.columns),
        )
        return drift.but(placed=tuple(filter(None, placed)))

    def _gates(self, window: MonthWindow, frame: pd.DataFrame, *, is_open: bool) -> Drift:
        protocol = window.setup.protocol
        alone = month_alone(frame, protocol)
        if not is_open:
            return Drift(alone=alone.model_copy(update={"auroc": window.supported(alone.auroc)}))
        reference = settle_reference(window, add_months(window.month, -1), self.courses)
        if isinstance(reference, Finding):
            return Drift(alone=alone, caveats=(reference,))
        gate = against_reference(self._model.ledger, reference, frame, protocol)
        fired = (
            [Finding.of("reference_gate_fired", **gate.findings[0].values)] if gate.fired else []
        )
        return Drift(alone=alone, reference=reference, reference_gate=gate, caveats=tuple(fired))

    def _observe(self, window: MonthWindow) -> Observation | None:
        model, month, own = self._model, window.month, window.screen.get(window.month)
        if own is None or (
            own.usable and not all(map(window.screen.get, months_of_window(model, month)))
        ):
            return None
        kept = model.shelves.lookbacks.get(month)
        if kept and kept.stamp == window.stamp:
            return kept.observation
        if not all(model.ledger.rows.has(r.month, r.fingerprint) for r in window.window.rows):
            return None
        bench = window.bench
        is_open = own.usable and gate_is_open(entry_gate(bench))
        ends = TEMPORAL.figures_of(TEMPORAL.measure(bench)) if is_open else None
        drift = self._drift(window, is_open=is_open)
        observation = Observation(
            month=month,
            model_version=own.rows.model_version,
            provisional=False,
            max_drop=bench.policy.max_drop,
            first_month=window.window.first,
            first_day=bench.counts.first_day,
            last_day=bench.counts.last_day,
            window_auroc=bench.auroc if ends else None,
            alone=drift.alone,
            within=ends.periods if ends else None,
            reference=drift.reference,
            reference_gate=drift.reference_gate,
            method_version=window.setup.protocol.method_version,
            placed=drift.placed,
        )
        model.shelves.lookbacks.put(Lookback(stamp=window.stamp, observation=observation), month)
        return observation
