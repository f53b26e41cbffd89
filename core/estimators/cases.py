"""The arrays that every estimator reads: a score, an outcome, a group and a weight by case."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .arrays import Codes, Flags, Floats

# Near a half, and irrational, so that no running sum lands on a step where rounding would decide.
_OFFSET = 0.24**0.5


@dataclass(frozen=True, eq=False)
class Cases:
    """Some cases, in any order. A higher score is riskier."""

    score: Floats
    event: Flags
    group: Codes
    """Whole numbers from 0. A part of a sample keeps the codes of the whole."""
    weight: Floats | None = None
    """The real cases that each row stands for, or None if each stands for itself."""

    def __len__(self) -> int:
        return len(self.event)

    def take(self, among: Flags | Codes | None) -> "Cases":
        """Keep the cases that a mask or a list of positions selects. None keeps them all."""
        if among is None:
            return self
        rows = np.flatnonzero(among) if among.dtype == np.bool_ else among
        weight = None if self.weight is None else self.weight[rows]
        return Cases(self.score[rows], self.event[rows], self.group[rows], weight)

    def scored(self, score: Floats) -> Self:
        """Give the same cases another score."""
        return replace(self, score=score)

    @property
    def weights(self) -> Floats:
        """The weights, with ones for a sample that has none."""
        return np.ones(len(self)) if self.weight is None else self.weight

    def in_units(self) -> "Cases":
        """Rescale the weights so that the lightest event counts as one case."""
        if self.weight is None or not self.event.any():
            return self
        return replace(self, weight=self.weight / self.weight[self.event].min())

    def weighted(self, values: Floats) -> Floats:
        """Multiply one value for each case by that case's weight."""
        return values if self.weight is None else values * self.weight

    def total(self, among: Flags | None = None) -> float:
        """Count the real cases that some rows stand for."""
        if self.weight is None:
            return len(self) if among is None else int(np.count_nonzero(among))
        return float((self.weight if among is None else self.weight[among]).sum())

    def evidence(self, among: Flags) -> int:
        """Count some rows by their effective number, which unequal weights make smaller."""
        if self.weight is None:
            return int(np.count_nonzero(among))
        return whole(effective_number(self.weight[among]))

    def scarcer_outcome(self, among: Flags) -> int:
        """Count the effective events or non-events among some cases, whichever are fewer."""
        return min(self.evidence(among & self.event), self.evidence(among & ~self.event))

    def groups_with_events(self, among: Flags | None = None) -> int:
        """Count the groups that hold events among some cases, by their effective number."""
        events = self.take(self.event if among is None else self.event & among)
        _, group, rows = np.unique(events.group, return_inverse=True, return_counts=True)
        return whole(effective_number(np.bincount(group, events.weight) / rows))

    def thinned(self, non_events: int) -> tuple[Codes, "Cases"]:
        """Keep every event and about this many non-events, weighted to stand for the others.

        The non-events are taken at even steps of their running weight, so no chance is involved.
        Returns the positions of the kept cases, and those cases with their groups renumbered.
        """
        step = self.total(~self.event) / non_events
        chance = np.minimum(self.weighted(~self.event / step), 1)
        passed = np.floor(np.cumsum(chance) + _OFFSET)
        rows = np.flatnonzero(self.event | (np.diff(passed, prepend=0) > 0))
        kept = self.take(rows)
        weight = np.where(kept.event, kept.weights, np.maximum(kept.weights, step))
        group = np.unique(kept.group, return_inverse=True)[1]
        return rows, replace(kept, group=group, weight=weight)


def effective_number(weight: Floats | Codes, part: Floats | None = None) -> float:
    """Return the squared sum of the weights over the sum of their squares (Kish's formula).

    `part` says how much of each row counts, where some count only in part.

    Examples
    --------
    >>> effective_number(np.array([20.0, 20.0, 20.0]))
    3.0
    """
    share = weight / (weight.max(initial=0) or 1)  # So that no square overflows.
    counted = share if part is None else share * part
    return float(counted.sum() ** 2 / (counted @ share)) if counted.any() else 0.0


def whole(count: float) -> int:
    """Round an effective number down, without letting the last digit of a sum cost a row."""
    return math.floor(count * (1 + 1e-9))
