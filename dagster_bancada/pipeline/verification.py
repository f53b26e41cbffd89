"""Recomputing a stored judgement from its archived rows, with neither Dagster nor GX."""

import math
from collections.abc import Collection, Iterator
from importlib.metadata import version
from typing import Any

from ..core.monitoring.decisions import Signature
from ..core.monitoring.history import Judgement
from ..core.monitoring.screening import month_gate
from ..core.protocol import gate_is_open, read_in_order
from ..core.records import plain
from ..core.validation import judge
from ..storage.ledger import Ledger
from ..storage.rows import fingerprint
from .samples import bench_of, period_of, rescore_of

# Wording may change between releases, and the labels come from the plan and not from the rows.
_NOT_FIGURES = ("message", "post_hoc", "deviation", "format_version")
# Another processor may sum in another order, and so stop a model's fit a hair earlier.
_TOLERANCE = 1e-6


def differences(ledger: Ledger, stored: Judgement) -> list[str]:
    """Return where a recomputed result departs from the stored one, or nothing if they match.

    Only what was written is compared, by the method that wrote it. A figure or a check that a later
    release added has nothing to be compared with.
    """
    if altered := [
        f"The archived rows of {rows.month} no longer match their fingerprint."
        for rows in stored.window.rows
        if fingerprint(ledger.rows.read(rows.month, rows.fingerprint)) != rows.fingerprint
    ]:
        return altered
    written, again = ledger.as_stored(stored), plain(_recompute(ledger, stored))
    claimed = written["result"] | {part: written[part] for part in ("alone", "month_refused")}
    # The first release gave intervals to samples that cannot support one, and a refusal has none.
    lenient = stored.month_refused or stored.result.revision == 1
    found = list(_compare("", {k: claimed[k] for k in again if k in claimed}, again, lenient))
    if found and stored.numpy_version not in (None, version("numpy")):
        found.append(
            f"It was computed with numpy {stored.numpy_version}. If only resampled figures differ, "
            "verify it again with that version, whose random generator may differ from this one's."
        )
    return found


def signature_faults(ledger: Ledger, months: Collection[str]) -> Iterator[str]:
    """Yield a sentence for each signature whose judgement is no longer stored as it was signed."""
    for each in (signature for signature in ledger.whole(Signature) if signature.month in months):
        signed = [j for j in ledger.readable(Judgement, each.month) if j.number == each.result]
        if not any(each.fingerprint in j.fingerprints and not ledger.is_altered(j) for j in signed):
            yield f"{each.month} #{each.result} is NOT THE RESULT that {each.by} signed."


def _recompute(ledger: Ledger, stored: Judgement) -> dict[str, Any]:
    claimed, protocol, months = stored.result, stored.protocol, stored.window.rows
    columns, revision = claimed.columns, claimed.revision
    bench = bench_of(ledger, months, columns, protocol, revision)
    alone = period_of(bench_of(ledger, months[-1:], columns, protocol, revision))
    if not stored.month_refused:
        result = judge(
            bench,
            declared_by=claimed.no_selection_bias_declared_by,
            rescore=rescore_of(protocol),
            cutoff=stored.assumptions,
        )
        unclaimed = {"caveats", *([] if claimed.ks else ["ks"])}
        return {"alone": alone} | result.model_dump(mode="json", exclude=unclaimed)
    figures = {"alone": alone, "counts": bench.counts, "auroc": bench.auroc}
    if not gate_is_open(checks := month_gate(bench)):
        verdict, ordered = read_in_order(checks, columns)
        return figures | {"verdict": verdict, "checks": ordered}
    # It was refused for being unlike the months before it, which its own rows cannot show.
    is_unlike = any(each.code == "confirm_if_real" for each in claimed.reasons)
    return figures | {"month_refused": is_unlike}


def _compare(path: str, stored: Any, again: Any, lenient: bool) -> Iterator[str]:
    if _is_named(stored) and _is_named(again):
        stored, again = ({each["name"]: each for each in side} for side in (stored, again))
    if isinstance(stored, dict) and isinstance(again, dict):
        for key, value in stored.items():
            is_end = lenient and key in ("low", "high", "dropped")
            is_withheld = is_end and None in (stored.get("low", 0), again.get("low", 0))
            if key not in _NOT_FIGURES and not is_withheld:
                yield from _compare(f"{path}.{key}".lstrip("."), value, again.get(key), lenient)
    elif isinstance(stored, list) and isinstance(again, list) and len(stored) == len(again):
        for index, (one, other) in enumerate(zip(stored, again, strict=True)):
            yield from _compare(f"{path}[{index}]", one, other, lenient)
    elif isinstance(stored, float) and isinstance(again, float):
        if not math.isclose(stored, again, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
            yield f"{path}: stored {stored}, recomputed {again}"
    elif stored != again and "masked-" not in str(stored):
        yield f"{path}: stored {stored}, recomputed {again}"


def _is_named(items: Any) -> bool:
    """Checks and falsification tests are matched by name, whatever their number and order."""
    return isinstance(items, list) and all(
        isinstance(each, dict) and {"name", "status"} <= set(each) for each in items
    )
