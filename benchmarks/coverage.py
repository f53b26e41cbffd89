"""How often the 95% intervals hold the true value, in whole samples and in weighted ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dagster_bancada.core import Columns, Interval
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.caveats import declined_caveats
from dagster_bancada.core.checks.control import strength_for
from dagster_bancada.core.checks.sample_size import sample_size
from dagster_bancada.core.inference.bootstrap import Resampled, expanded_tail
from dagster_bancada.core.inference.estimate import stream
from dagster_bancada.core.operating import Assumptions, operating_point
from dagster_bancada.core.sample import Sample
from dagster_bancada.core.synthetic.months import simulate_months

from .trials import ROOT_SEED, Random, averages, run_trials, scaled, seed_from

AUROC = 0.85
SHARES = (0.01, 0.05, 0.10, 0.20)
_COLUMNS = Columns(score="score", outcome="outcome", group="customer")
_WEIGHTED = _COLUMNS.model_copy(update={"weight": "weight"})
_ASSUMED = Assumptions(
    review_cost=8, review_efficacy=0.8, monthly_volume=4000, monthly_capacity=200, cutoff=1.8
)


def thinned(frame: pd.DataFrame, random: Random, one_in: int = 20) -> pd.DataFrame:
    """Keep every event, and one non-event in `one_in`."""
    kept = (frame["outcome"] == 1) | (random.random(len(frame)) < 1 / one_in)
    return frame.assign(weight=np.where(frame["outcome"] == 1, 1.0, one_in))[kept]


def with_control_group(frame: pd.DataFrame, random: Random, one_in: int = 50) -> pd.DataFrame:
    """Decline the top 0.5% by score, except for one case in `one_in`. The others stay, blank."""
    top = frame["score"] >= frame["score"].quantile(0.995)
    kept = ~top | (random.random(len(frame)) < 1 / one_in)
    return frame.assign(
        outcome=frame["outcome"].where(kept), weight=np.where(top & kept, one_in, 1)
    )


def auroc_trial(bursts: bool, random: Random, auroc: float = AUROC) -> dict[str, float]:
    """`Bench.auroc` is the interval that `validate` reports, without the cost of the checks."""
    month = simulate_months([auroc], random, bursts=bursts)
    whole = Bench(Sample.from_table(month, _COLUMNS), method=2)
    part = Bench(Sample.from_table(thinned(month, random), _WEIGHTED), method=2)
    return (
        _reading("influence", whole.auroc, auroc)
        | _reading("thinned", part.auroc, auroc)
        | {"groups_with_events": whole.counts.groups_with_events}
    )


def bootstrap_trial(bursts: bool, random: Random) -> dict[str, float]:
    """The same for method 1, whose two rules read the same resamples."""
    sample = Sample.from_table(simulate_months([AUROC], random, bursts=bursts), _COLUMNS)
    bench = Bench(sample, seed=seed_from(random), method=1)
    plain = bench.auroc_of()
    assert isinstance(plain, Resampled)
    expanded = bench.auroc_interval(replace(plain, tail=expanded_tail(bench.cases)))
    return _reading("percentile", bench.auroc, AUROC) | _reading("expanded", expanded, AUROC)


def control_trial(rows: int, random: Random) -> dict[str, float]:
    """Coverage is counted among the samples that check 1 accepts."""
    month = simulate_months([AUROC], random, rows=rows, customers=rows // 3)
    bench = Bench(Sample.from_table(with_control_group(month, random), _WEIGHTED), method=2)
    accepted = sample_size(bench.counts, bench.policy).status == "passed"
    figures = {"accepted": accepted, "effective_events": bench.counts.effective.events}
    if not accepted:
        return figures
    warned = any(each.code != "control_group" for each in declined_caveats(bench.counts))
    figures |= {"warned": warned} | _reading("auroc", bench.auroc, AUROC)
    return figures | ({} if warned else _reading("unwarned", bench.auroc, AUROC))


class CapturePopulation:
    """2,000,000 independent cases, 1.6% of them events, from which samples of 4,000 are drawn."""

    def __init__(self, cases: int = 2_000_000) -> None:
        random = stream(ROOT_SEED, "capture population")
        event = random.random(cases) < 0.016
        score = strength_for(AUROC) * event + random.standard_normal(cases)
        amount = 420 * np.exp(0.85 * random.standard_normal(cases))
        self.frame = pd.DataFrame({"score": score, "outcome": event, "amount": amount})
        order = np.argsort(-score)
        found, lost = np.cumsum(event[order]), np.cumsum((event * amount)[order])
        edges = {share: round(share * cases) for share in SHARES}
        self.truth = {
            **{f"top {share:.0%}": found[edge] / found[-1] for share, edge in edges.items()},
            "amount in top 5%": lost[edges[0.05]] / lost[-1],
            "average precision": np.mean((found / np.arange(1, cases + 1))[event[order]]),
            "saving": 4000 * np.mean((score >= 1.8) * (0.8 * event * amount - 8)),
        }

    def trial(self, random: Random) -> dict[str, float]:
        frame = self.frame.take(random.choice(len(self.frame), 4000, replace=False))
        columns = Columns(score="score", outcome="outcome", amount="amount")
        figures: dict[str, float] = {}
        point = operating_point(frame, columns, _ASSUMED)
        assert point.average_precision and point.cost and point.cost.at_cutoff  # noqa: PT018
        intervals = (
            *(top.event_share for top in point.capture),
            point.capture[1].amount_share,
            point.average_precision.average_precision,
            point.cost.at_cutoff.monthly_saving,
        )
        for (name, truth), interval in zip(self.truth.items(), intervals, strict=True):
            figures |= _reading(name, interval, truth)
        return figures


def _reading(name: str, interval: Interval | None, truth: float) -> dict[str, float]:
    if interval is None or interval.width is None:
        return {f"{name}.withheld": True}
    return {
        f"{name}.withheld": False,
        f"{name}.covers": not (interval.is_above(truth) or interval.is_below(truth)),
        f"{name}.too_high": interval.is_above(truth),
        f"{name}.width": interval.width,
    }


STUDIES: dict[str, tuple[Callable[[Random], dict[str, float]], int]] = {
    "auroc bursts": (partial(auroc_trial, True), 4000),
    "auroc independent": (partial(auroc_trial, False), 4000),
    "auroc 0.95 bursts": (partial(auroc_trial, True, auroc=0.95), 1000),
    "bootstrap bursts": (partial(bootstrap_trial, True), 1000),
    "bootstrap independent": (partial(bootstrap_trial, False), 1000),
    **{f"control {rows}": (partial(control_trial, rows), 400) for rows in (4000, 40_000, 400_000)},
}


def measure(scale: float = 1) -> dict[str, Any]:
    figures: dict[str, Any] = {
        name: averages(run_trials(trial, name, scaled(count, scale)))
        for name, (trial, count) in STUDIES.items()
    }
    population = CapturePopulation()
    figures["true_operating_point"] = population.truth
    trials = [population.trial(stream(ROOT_SEED, "capture", n)) for n in range(scaled(1000, scale))]
    return figures | {"operating_point": averages(trials)}
