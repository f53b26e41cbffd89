"""A sample under a policy and a seed, with the estimates that several checks share."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..errors import InputError
from .estimators.arrays import Flags, Floats
from .estimators.auroc import WeightedAuroc
from .inference.bootstrap import TAIL, Bootstrap, expanded_tail
from .inference.randomness import stream
from .inference.shuffles import null_aurocs
from .methods import FIRST_METHOD, Method
from .policy import DEFAULT_SEED, Policy
from .records import Interval
from .results import Counts
from .sample import Sample


@dataclass(frozen=True, eq=False)
class Bench:
    sample: Sample
    policy: Policy = field(default_factory=Policy)
    seed: int = DEFAULT_SEED
    method: Method = FIRST_METHOD

    def __post_init__(self) -> None:
        if not isinstance(self.seed, int | np.integer) or self.seed < 0:
            raise InputError(f"seed: {self.seed!r} is not a whole number of 0 or more.")

    @property
    def counts(self) -> Counts:
        return self.sample.counts

    def random(self, purpose: str, index: int = 0) -> np.random.Generator:
        return stream(self.seed, purpose, index)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        counts, sample = self.counts, self.sample
        expanded = self.policy.interval_rule == "expanded"
        tail = expanded_tail(sample.group[sample.event]) if expanded else TAIL
        return Bootstrap(
            cases=counts.cases,
            events=counts.events,
            groups=counts.groups,
            seed=self.seed,
            tail=tail,
        )

    def auroc_of(self, score: Floats | None = None, among: Flags | None = None) -> WeightedAuroc:
        """The AUROC statistic of a score (the sample's own by default), on the cases in `among`."""
        sample = self.sample
        score = sample.score if score is None else score
        rows = slice(None) if among is None else among
        return WeightedAuroc(
            score[rows], sample.event[rows], sample.group[rows], self.counts.groups
        )

    @cached_property
    def auroc_replicates(self) -> Floats:
        return self.bootstrap.replicate(self.auroc_of())[0]

    @cached_property
    def auroc(self) -> Interval | None:
        if not self.counts.events or not self.counts.non_events:
            return None
        return self.bootstrap.interval(self.auroc_replicates)

    @cached_property
    def null_aurocs(self) -> Floats:
        return null_aurocs(self.sample, self.seed)
