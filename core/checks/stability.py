"""Check 7: does the score work as well on small amounts as on large ones?"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Flags, Floats
from ..inference.estimate import Estimate
from ..inference.missing import to_narrow, to_reach
from ..policy import SIGNIFICANCE
from ..records import Finding, Interval, Record
from ..results import Check, Status
from .permutation import p_value

_QUARTILES = np.array([0.25, 0.5, 0.75])
_MIN_IN_BAND = 5


class Band(Record):
    """A quarter of the cases by amount. `cases` and `events` count rows."""

    lowest_amount: float
    highest_amount: float
    cases: int
    events: int
    auroc: Interval | None


class Bands(Record):
    """The figures of check 7."""

    bands: tuple[Band, ...]
    p: float | None = None
    """The chance of so wide a range if the bands did not differ."""
    dropped: int = 0


def stability(bench: Bench) -> Check:
    """Fail if the AUROC ranges across the quartiles of amount by more than chance and policy."""
    amount, cases = bench.sample.amount, bench.cases
    assert amount is not None, "the protocol runs this check only with an amount"
    bands = _bands(amount, cases.weight)
    scarce = [cases.scarcer_outcome(band) for band in bands]
    measured = [number for number, count in enumerate(scarce) if count >= _MIN_IN_BAND]
    aurocs = bench.estimator.aurocs(*(cases.take(bands[number]) for number in measured))
    intervals = {
        n: bench.auroc_interval(a, bands[n]) for n, a in zip(measured, aurocs, strict=True)
    }
    rows = tuple(_band(amount, cases.event, band, intervals.get(n)) for n, band in enumerate(bands))
    warnings = []
    if 1 < len(bands) <= len(_QUARTILES):
        warnings.append(Finding.of("bands_merged", bands=len(bands)))
    if 1 < len(measured) < len(bands):
        unmeasured = len(bands) - len(measured)
        warnings.append(Finding.of("bands_unmeasured", bands=unmeasured, minimum=_MIN_IN_BAND))
    check = _judge(bench, aurocs, rows) if len(measured) > 1 else _unmeasured(bench, scarce, rows)
    return check.but(warnings=warnings)


def _band(amount: Floats, event: Flags, band: Flags, auroc: Interval | None) -> Band:
    amounts = amount.compress(band)
    return Band(
        lowest_amount=amounts.min(),
        highest_amount=amounts.max(),
        cases=len(amounts),
        events=int(np.count_nonzero(event & band)),
        auroc=auroc,
    )


def _bands(amount: Floats, weight: Floats | None) -> list[Flags]:
    """Quartiles closed above, so that equal amounts stay together."""
    given = ~np.isnan(amount)
    if not given.any():
        return []
    if weight is None:
        known = np.sort(amount[given])
        at = (_QUARTILES * (len(known) - 1)).astype(np.intp)
    else:  # The same rule, with the lightest row as the unit.
        order = np.argsort(amount)[: np.count_nonzero(given)]
        known, running = amount[order], np.cumsum(weight[order])
        under = _QUARTILES * (running[-1] - weight[order].min())
        at = np.searchsorted(running, under * (1 + 1e-10), "right")
    # An edge at the largest amount would leave nothing above it.
    highest_edge = np.r_[-np.inf, known][np.searchsorted(known, known[-1])]
    edges = np.r_[-np.inf, np.minimum(known[at], highest_edge), np.inf]
    bands = ((amount > low) & (amount <= high) for low, high in pairwise(edges))
    return [band for band in bands if band.any()]


def _unmeasured(bench: Bench, scarce: list[int], bands: tuple[Band, ...]) -> Check:
    finding, missing = Finding.of("one_band"), None  # More of the same data would not help.
    if len(scarce) > 1:
        finding = Finding.of("too_few_bands", minimum=_MIN_IN_BAND)
        missing = to_reach(bench.counts, sorted(scarce)[-2], _MIN_IN_BAND)
    return Check(
        name="stability",
        status="inconclusive",
        findings=(finding,),
        figures=Bands(bands=bands).to_dict(),
        missing=missing,
    )


def _judge(bench: Bench, aurocs: Sequence[Estimate], bands: tuple[Band, ...]) -> Check:
    limit = bench.policy.max_band_range
    observed = float(np.ptp([auroc.value for auroc in aurocs]))
    by_chance = np.ptp(bench.estimator.deviations(aurocs, bench.random("bands")), axis=0)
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
        figures=Bands(bands=bands, p=p, dropped=len(by_chance) - len(defined)).to_dict(),
        missing=missing,
    )
