"""How often the 95% intervals of the AUROC and of capture hold the true value."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dagster_bancada.core import Columns, Interval, Policy
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.checks.control import strength_for
from dagster_bancada.core.inference.randomness import stream
from dagster_bancada.core.operating import capture
from dagster_bancada.core.sample import Sample
from dagster_bancada.core.synthetic.months import simulate_months

from .trials import ROOT_SEED, Random, averages, run_trials, scaled, seed_from

AUROC = 0.85
SHARES = (0.01, 0.05, 0.10, 0.20)
_COLUMNS = Columns(score="score", outcome="outcome", group="customer")


def auroc_trial(bursts: bool, random: Random) -> dict[str, float]:
    """`Bench.auroc` is the interval that `validate` reports, without the cost of the checks."""
    sample = Sample.from_table(simulate_months([AUROC], random, bursts=bursts), _COLUMNS)
    plain = Bench(sample, seed=seed_from(random))
    expanded = Bench(sample, Policy(interval_rule="expanded"), plain.seed)
    return (
        _reading("percentile", plain.auroc, AUROC)
        | _reading("expanded", expanded.bootstrap.interval(plain.auroc_replicates), AUROC)
        | {"groups_with_events": sample.counts.groups_with_events}
    )


class CapturePopulation:
    """400,000 independent cases, 1.6% of them events, from which samples of 4,000 are drawn."""

    def __init__(self) -> None:
        random = stream(ROOT_SEED, "capture population")
        self.event = random.random(400_000) < 0.016
        self.score = strength_for(AUROC) * self.event + random.standard_normal(len(self.event))
        ranked = self.event[np.argsort(-self.score)]
        self.truth = [ranked[: round(share * len(ranked))].sum() / ranked.sum() for share in SHARES]

    def trial(self, random: Random) -> dict[str, float]:
        rows = random.choice(len(self.event), 4000, replace=False)
        frame = pd.DataFrame({"score": self.score[rows], "outcome": self.event[rows]})
        columns = Columns(score="score", outcome="outcome")
        tops = capture(frame, columns, SHARES, seed=seed_from(random))
        figures: dict[str, float] = {}
        for top, truth in zip(tops, self.truth, strict=True):
            figures |= _reading(f"top {top.share:.0%}", top.event_share, truth)
        return figures


def _reading(name: str, interval: Interval | None, truth: float) -> dict[str, float]:
    assert interval is not None
    assert interval.width is not None
    return {
        f"{name}.covers": not (interval.is_above(truth) or interval.is_below(truth)),
        f"{name}.too_high": interval.is_above(truth),
        f"{name}.width": interval.width,
    }


def measure(scale: float = 1) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for name, bursts, count in (("bursts", True, 10_000), ("independent", False, 2000)):
        trials = run_trials(partial(auroc_trial, bursts), f"auroc {name}", scaled(count, scale))
        figures[name] = averages(trials)
    population = CapturePopulation()
    figures["true_capture"] = population.truth
    figures["capture"] = averages(run_trials(population.trial, "capture", scaled(500, scale)))
    return figures
