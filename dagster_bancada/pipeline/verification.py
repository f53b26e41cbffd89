"""Recomputing a stored result from its archived rows, with neither Dagster nor GX."""

import math
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from ..core.monitoring.months import MONITOR_VERSION, MonthResult, MonthRows
from ..core.monitoring.screening import Profile, month_gate, objections, refusal
from ..core.protocol import gate_is_open, read_in_order
from ..core.records import plain
from ..core.validation import judge
from ..storage.rows import fingerprint
from ..storage.ledger import Ledger
from .drift import against_reference, month_alone
from .gates import bench_of, rescore_of
from .windows import stacked_rows

# Wording may change between releases, and the labels come from the plan and not from the rows.
_NOT_FIGURES = ("message", "post_hoc", "deviation")
# Another processor may sum in another order, and so stop a model's fit a hair earlier.
_TOLERANCE = 1e-6


def differences(ledger: Ledger, stored: MonthResult) -> list[str]:
    """Return where a recomputed result departs from the stored one, or nothing if they match.

    Only what was written is compared, by the method that wrote it. A figure or a check that a later
    release added has nothing to be compared with.
    """
    if altered := [
        f"The archived rows of {rows.month} no longer match their fingerprint."
        for rows in rows_of(stored)
        if fingerprint(ledger.rows.read(rows.month, rows.fingerprint)) != rows.fingerprint
    ]:
        return altered
    written = ledger.as_stored(stored)
    claimed = written["result"] | {
        part: written[part] for part in ("alone", "reference_gate", "month_refused")
    }
    again = plain(_recompute(ledger, stored))
    # The first release gave intervals to samples that cannot support one.
    lenient = stored.monitor_version < MONITOR_VERSION
    found = list(_compare("", {k: claimed[k] for k in again if k in claimed}, again, lenient))
    return [*found, *_likely_causes(stored)] if found else []


def rows_of(stored: MonthResult) -> tuple[MonthRows, ...]:
    """Return the archived rows that a result rests on."""
    return (*stored.window.rows, *(stored.reference.rows if stored.reference else ()))


def signature_faults(ledger: Ledger) -> Iterator[str]:
    """Yield a sentence for each signature whose result is no longer stored as it was signed."""
    for each in ledger.signatures():
        signed = [r for r in ledger.results_of(each.month) if r.number == each.result]
        if [ledger.fingerprint(result) for result in signed] != [each.fingerprint]:
            yield f"{each.month} #{each.result} is NOT THE RESULT that {each.by} signed."


def _likely_causes(stored: MonthResult) -> Iterator[str]:
    if stored.monitor_version < MONITOR_VERSION:
        yield (
            "This result predates the screening for stray dates and repeated rows. If its rows "
            "hold either, the recomputed figures are the right ones: run the month again."
        )
    if stored.numpy_version not in (None, version("numpy")):
        yield (
            f"It was computed with numpy {stored.numpy_version}. If only resampled figures differ, "
            "verify it again with that version, whose random generator may differ from this one's."
        )


def _recompute(ledger: Ledger, stored: MonthResult) -> dict[str, Any]:
    columns, protocol, months = stored.result.columns, stored.protocol, stored.window.rows
    own = stacked_rows(ledger, months[-1:], columns, stored.model_version)
    bench = bench_of(stacked_rows(ledger, months, columns, stored.model_version), columns, protocol)
    alone = month_alone(own, protocol)
    figures: dict[str, Any] = {
        "alone": alone,
        "reference_gate": stored.reference
        and against_reference(ledger, stored.reference, own, protocol),
    }
    if stored.month_refused:
        checks, auroc = month_gate(bench), bench.auroc
        if stored.unlike and gate_is_open(checks):
            rows = ledger.rows.read(stored.month, months[-1].fingerprint)
            profile = Profile.of(stored.month, rows, columns)
            if found := objections(profile, stored.unlike[:-1], mature=not stored.provisional):
                checks, auroc = [refusal(stored.month, found)], auroc and auroc.without_ends()
                figures["alone"] = alone.model_copy(update={"auroc": auroc})
        if gate_is_open(checks):
            return {"month_refused": False}
        verdict, ordered = read_in_order(checks, columns)
        counts = bench.counts
        return figures | {"verdict": verdict, "checks": ordered, "counts": counts, "auroc": auroc}
    declared_by = stored.result.no_selection_bias_declared_by
    result = judge(
        bench, declared_by=declared_by, rescore=rescore_of(protocol), cutoff=stored.cutoff
    )
    return figures | result.model_dump(mode="json", exclude={"caveats"})


def _compare(path: str, stored: Any, again: Any, lenient: bool) -> Iterator[str]:
    if _is_named(stored) and _is_named(again):
        stored, again = ({each["name"]: each for each in side} for side in (stored, again))
    if isinstance(stored, dict) and isinstance(again, dict):
        for key, value in stored.items():
            withheld = lenient and key in ("low", "high", "dropped") and again.get("low", 0) is None
            if key not in _NOT_FIGURES and not withheld:
                yield from _compare(f"{path}.{key}".lstrip("."), value, again.get(key), lenient)
    elif isinstance(stored, list) and isinstance(again, list) and len(stored) == len(again):
        for index, (one, other) in enumerate(zip(stored, again, strict=True)):
            yield from _compare(f"{path}[{index}]", one, other, lenient)
    elif isinstance(stored, float) and isinstance(again, float):
        if not math.isclose(stored, again, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
            yield f"{path}: stored {stored}, recomputed {again}"
    elif stored != again:
        yield f"{path}: stored {stored}, recomputed {again}"


def _is_named(items: Any) -> bool:
    """Checks and falsification tests are matched by name, whatever their number and order."""
    return isinstance(items, list) and all(
        isinstance(each, dict) and {"name", "status"} <= set(each) for each in items
    )
