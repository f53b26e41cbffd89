"""Check 7: does the score work as well on small amounts as on large ones?"""

from itertools import pairwise
from typing import Any

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Flags, Floats
from ..inference.missing import to_narrow, to_reach
from ..policy import SIGNIFICANCE
from ..records import Finding, plain
from ..results import Check, Status
from .permutation import p_value
from .temporal import fewer_outcome

_QUARTILES = (0.25, 0.5, 0.75)
_MIN_IN_BAND = 5


def stability(bench: Bench) -> Check:
    sample = bench.sample
    assert sample.amount is not None, "the protocol runs this check only with an amount"
    bands = _bands(sample.amount)
    scarce = [fewer_outcome(sample.event, band) for band in bands]
    measured = [number for number, count in enumerate(scarce) if count >= _MIN_IN_BAND]
    aurocs = bench.bootstrap.replicate(*(bench.auroc_of(among=bands[n]) for n in measured))
    intervals = {
        n: bench.auroc_interval(a, bands[n]) for n, a in zip(measured, aurocs, strict=True)
    }
    figures: dict[str, Any] = {
        "bands": [
            {
                "lowest_amount": sample.amount[band].min(),
                "highest_amount": sample.amount[band].max(),
                "cases": band.sum(),
                "events": sample.event[band].sum(),
                "auroc": intervals.get(number),
            }
            for number, band in enumerate(bands)
        ]
    }
    warnings = []
    if 1 < len(bands) <= len(_QUARTILES):
        warnings.append(Finding.of("bands_merged", bands=len(bands)))
    if 1 < len(measured) < len(bands):
        unmeasured = len(bands) - len(measured)
        warnings.append(Finding.of("bands_unmeasured", bands=unmeasured, minimum=_MIN_IN_BAND))
    check = _judge(bench, np.array(aurocs)) if len(measured) > 1 else _unmeasured(bench, scarce)
    return check.model_copy(
        update={"figures": plain(figures | check.figures), "warnings": tuple(warnings)}
    )


def _bands(amount: Floats) -> list[Flags]:
    """Quartiles closed above, so that equal amounts stay together."""
    known = amount[~np.isnan(amount)]
    if not len(known):
        return []
    # An edge at the largest amount would leave nothing above it.
    highest_edge = known[known < known.max()].max(initial=-np.inf)
    edges = np.r_[-np.inf, np.minimum(np.quantile(known, _QUARTILES), highest_edge), np.inf]
    bands = ((amount > low) & (amount <= high) for low, high in pairwise(edges))
    return [band for band in bands if band.any()]


def _unmeasured(bench: Bench, scarce: list[int]) -> Check:
    if len(scarce) < 2:  # More of the same data would not help, so none is asked for.
        return Check(name="stability", status="inconclusive", findings=(Finding.of("one_band"),))
    return Check(
        name="stability",
        status="inconclusive",
        findings=(Finding.of("too_few_bands", minimum=_MIN_IN_BAND),),
        missing=to_reach(bench.counts, sorted(scarce)[-2], _MIN_IN_BAND),
    )


def _judge(bench: Bench, aurocs: Floats) -> Check:
    limit = bench.policy.max_band_range
    observed = float(np.ptp(aurocs[:, 0]))
    by_chance = np.ptp(aurocs[:, 1:] - aurocs[:, :1], axis=0)
    defined = by_chance[~np.isnan(by_chance)]
    p = p_value(observed, defined)
    status: Status
    missing = None
    if observed <= limit:
        status, code = "passed", "bands_agree"
    elif p <= SIGNIFICANCE or bench.policy.stability_rule == "range":
        status, code = "failed", "bands_differ"
    else:
        status, code = "inconclusive", "bands_may_differ"
        noise = float(np.quantile(defined, 1 - SIGNIFICANCE)) if len(defined) else observed
        missing = to_narrow(bench.counts, max(noise, observed), limit)
    return Check(
        name="stability",
        status=status,
        value=observed,
        findings=(Finding.of(code, range=observed, limit=limit, p=p),),
        figures={"p": p, "dropped": len(by_chance) - len(defined)},
        missing=missing,
    )
