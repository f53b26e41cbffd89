"""Recomputing a stored result from its archived rows, with neither Dagster nor GX."""

import math
from collections.abc import Iterator
from typing import Any

from ..core.bench import Bench
from ..core.checks.null_mean import null_mean
from ..core.checks.probes import measure_probes
from ..core.checks.sample_size import month_entry
from ..core.monitoring.months import MonthResult
from ..core.protocol import read_in_order
from ..core.records import plain
from ..core.sample import Sample
from ..core.validation import judge
from ..storage.fingerprints import fingerprint
from ..storage.ledger import Ledger
from .drift import against_reference, month_alone
from .gates import rescore_of
from .windows import stacked_rows

# Wording may change between releases, and the labels come from the plan and not from the rows.
_NOT_FIGURES = ("message", "post_hoc", "deviation")
# Another processor may sum in another order, and so stop a model's fit a hair earlier.
_TOLERANCE = 1e-6


def differences(ledger: Ledger, stored: MonthResult) -> list[str]:
    """Where the recomputed result departs from the stored one. Empty when they match."""
    archived = (*stored.window.rows, *(stored.reference.rows if stored.reference else ()))
    if altered := [
        f"The archived rows of {rows.month} no longer match their fingerprint."
        for rows in archived
        if fingerprint(ledger.rows(rows.month, rows.fingerprint)) != rows.fingerprint
    ]:
        return altered
    stored = ledger.with_battery(stored)
    claimed = stored.result.to_dict() | {
        "alone": stored.alone,
        "reference_gate": stored.reference_gate,
    }
    return list(_compare("", plain(claimed), plain(_recompute(ledger, stored))))


def _recompute(ledger: Ledger, stored: MonthResult) -> dict[str, Any]:
    columns, protocol, months = stored.result.columns, stored.protocol, stored.window.rows
    own = stacked_rows(ledger, months[-1:], columns, stored.model_version)
    frame = stacked_rows(ledger, months, columns, stored.model_version)
    bench = Bench(Sample.from_table(frame, columns), protocol.policy, protocol.seed)
    figures: dict[str, Any] = {
        "alone": month_alone(own, protocol.columns, protocol),
        "reference_gate": stored.reference
        and against_reference(ledger, stored.reference, own, protocol),
    }
    if stored.month_refused:
        checks = [month_entry(bench.counts, bench.policy)]
        if checks[0].status == "passed":
            checks.append(null_mean(None, measure_probes(bench.sample), bench.policy))
        if checks[-1].status == "passed":
            return {"month_refused": False}
        verdict, ordered = read_in_order(checks, columns)
        return figures | {
            "verdict": verdict,
            "checks": ordered,
            "counts": bench.counts,
            "auroc": bench.auroc,
        }
    rescore = rescore_of(protocol)
    declared_by = stored.result.no_selection_bias_declared_by
    result = judge(bench, declared_by=declared_by, rescore=rescore, cutoff=stored.cutoff)
    unstored = set() if stored.result.falsification else {"falsification"}
    return figures | result.model_dump(
        mode="json", exclude={"caveats", "method_version", *unstored}
    )


def _compare(path: str, stored: Any, again: Any) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(again, dict):
        # A figure that a later release added to the result has nothing to be compared with.
        for key in again if not path else [key for key in again if key in stored]:
            if key not in _NOT_FIGURES:
                yield from _compare(f"{path}.{key}".lstrip("."), stored.get(key), again[key])
    elif isinstance(stored, list) and isinstance(again, list) and len(stored) == len(again):
        for index, pair in enumerate(zip(stored, again, strict=True)):
            yield from _compare(f"{path}[{index}]", *pair)
    elif isinstance(stored, float) and isinstance(again, float):
        if not math.isclose(stored, again, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
            yield f"{path}: stored {stored}, recomputed {again}"
    elif stored != again:
        yield f"{path}: stored {stored}, recomputed {again}"
