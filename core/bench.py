"""A sample under a policy, a seed and a method, with the estimates that several checks share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..errors import InputError
from ..io.parsing import Conventions
from .columns import Columns
from .estimators.arrays import Flags, Floats
from .estimators.cases import Cases
from .inference.bootstrap import Bootstrap
from .inference.estimate import Estimate, Estimator, Reduced, stream
from .inference.influence import Influence, ks_interval
from .inference.shuffles import null_aurocs
from .policy import (
    DEFAULT_SEED,
    FIRST_METHOD,
    LATEST_REVISION,
    MIN_GROUPS_WITH_EVENTS,
    Method,
    Policy,
    Revision,
    as_settings,
    choose_method,
)
from .records import Interval
from .results import Counts
from .sample import Sample
from .screening import is_valid

T = TypeVar("T")
Figure = TypeVar("Figure", Interval, Interval | None)


@dataclass(frozen=True, eq=False)
class Bench:
    """What every check is given. The method chooses its `estimator`."""

    sample: Sample
    policy: Policy = field(default_factory=Policy)
    seed: int = DEFAULT_SEED
    method: Method = FIRST_METHOD
    revision: Revision = LATEST_REVISION
    _shared: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.seed, int | np.integer) or self.seed < 0:
            raise InputError(f"seed: {self.seed!r} is not a whole number of 0 or more.")
        if self.sample.revision != self.revision:
            object.__setattr__(self, "sample", replace(self.sample, revision=self.revision))

    @classmethod
    def of(
        cls,
        table: Any,
        columns: Columns | dict[str, Any],
        policy: Policy | dict[str, Any] | None = None,
        seed: int = DEFAULT_SEED,
        conventions: Conventions | None = None,
        method: Method | None = None,
    ) -> "Bench":
        """Prepare a bench from the arguments that `validate` takes."""
        policy = as_settings(Policy, policy)
        method = choose_method(method, policy)
        return cls(Sample.from_table(table, columns, conventions), policy, seed, method)

    @property
    def counts(self) -> Counts:
        return self.sample.counts

    @property
    def cases(self) -> Cases:
        return self.sample.cases

    def random(self, purpose: str, index: int = 0) -> np.random.Generator:
        return stream(self.seed, purpose, index)

    def shared(self, measure: Callable[["Bench"], T]) -> T:
        """Make a measurement once, however many checks read it."""
        if measure not in self._shared:
            self._shared[measure] = measure(self)
        made: T = self._shared[measure]
        return made

    @cached_property
    def estimator(self) -> Estimator:
        if self.method == 1:
            expanded = self.policy.interval_rule == "expanded"
            return Bootstrap(self.cases, self.seed, expanded=expanded)
        return Influence(self.cases)

    @cached_property
    def reduced(self) -> Reduced:
        return self.estimator.reduce(self.cases, 50_000 if self.revision == 1 else 20_000)

    def auroc_of(self, score: Floats | None = None, among: Flags | None = None) -> Estimate:
        """Estimate the AUROC of a score, by default the sample's own, on the cases in `among`."""
        if score is None and (among is None or among.all()):
            return self._own_auroc
        cases = self.cases if score is None else self.cases.scored(score)
        return self.estimator.aurocs(cases.take(among))[0]

    @cached_property
    def _own_auroc(self) -> Estimate:
        return self.estimator.aurocs(self.cases)[0]

    @cached_property
    def auroc(self) -> Interval | None:
        """The AUROC as a result reports it, or None unless both outcomes occur."""
        if not self.counts.events or not self.counts.non_events:
            return None
        return self.supported(self.auroc_interval(self._own_auroc))

    @cached_property
    def ks(self) -> Interval | None:
        """The Kolmogorov-Smirnov distance, which has an interval wherever the AUROC has one."""
        if self.auroc is None:
            return None
        distance = ks_interval(self.cases)
        return distance.without_ends() if self.auroc.width is None else distance

    def supported(self, figure: Figure) -> Figure:
        """Keep the interval of a figure of the whole sample only if the sample supports one."""
        if figure is None or (self.supports_interval() and is_valid(self.counts, self.policy)):
            return figure
        return figure.without_ends()

    def auroc_interval(self, auroc: Estimate, among: Flags | None = None) -> Interval | None:
        """Give an AUROC its interval only where the cases in `among` can support one."""
        figure = auroc.interval()
        if figure is None or (figure.width and auroc.error and self.supports_interval(among)):
            return figure
        return figure.without_ends()

    def supports_interval(self, among: Flags | None = None) -> bool:
        """Tell whether some cases hold enough groups with events, and enough non-events."""
        cases, whole = self.cases, self.counts.effective
        if among is None:
            have = whole.groups_with_events, whole.non_events
        else:
            have = cases.groups_with_events(among), cases.evidence(among & ~cases.event)
        return min(have) >= MIN_GROUPS_WITH_EVENTS

    @cached_property
    def null_aurocs(self) -> Floats:
        return null_aurocs(self.sample, self.seed)
