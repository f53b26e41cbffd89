"""A sample under a policy and a seed, with the estimates that several checks share."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..errors import InputError
from .checks.sample_size import is_valid
from .estimators.arrays import Flags, Floats
from .estimators.auroc import WeightedAuroc
from .inference.bootstrap import TAIL, Bootstrap, expanded_tail
from .inference.randomness import stream
from .inference.shuffles import null_aurocs
from .methods import FIRST_METHOD, Method
from .policy import DEFAULT_SEED, MIN_GROUPS_WITH_EVENTS, Policy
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
        return self.supported(self.auroc_interval(self.auroc_replicates))

    def supported(self, figure: Interval | None) -> Interval | None:
        """A figure of the whole sample, with its interval only if the sample can support one."""
        if figure is None or (self.supports_interval() and is_valid(self.counts, self.policy)):
            return figure
        return figure.without_ends()

    def auroc_interval(self, replicates: Floats, among: Flags | None = None) -> Interval | None:
        """An AUROC, with its interval only where the cases in `among` can support one."""
        auroc = self.bootstrap.interval(replicates)
        if auroc is None or (auroc.width and self.supports_interval(among)):
            return auroc
        return auroc.without_ends()

    def supports_interval(self, among: Flags | None = None) -> bool:
        event, group = self.sample.event, self.sample.group
        cases = np.ones(len(event), np.bool_) if among is None else among
        victims, non_events = len(np.unique(group[event & cases])), (~event & cases).sum()
        return bool(min(victims, non_events) >= MIN_GROUPS_WITH_EVENTS)

    @cached_property
    def null_aurocs(self) -> Floats:
        return null_aurocs(self.sample, self.seed)
