"""The one comparison that a reader is shown, and what it says in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..records import Finding, Interval, Measured, Record
from .evidence import LARGEST, MONEY, VERSION, WHOLE, Contrast, Events, Fall, Label, View, locate
from .facts import Facts, Figures
from .waves import in_words

_TOP_SHARES = (0.05, 0.2)
# A few large frauds move a month's losses by more than this.
_MORE_LOST = 1.1


class Comparison(Record):
    """Some recent months against the healthy ones, without the days of waves."""

    fired: bool
    recent: tuple[str, ...]
    baseline: tuple[str, ...]
    before: Figures
    now: Figures
    drop: Interval
    segment: Label | None = None
    version: str | None = None
    extra_monthly_loss: Measured = None
    """The amounts of the events that were not flagged, a month, less the same in the baseline."""


class Losses(NamedTuple):
    """The amounts of the events that were not flagged, a month."""

    now: float
    before: float


@dataclass(frozen=True, eq=False)
class Answer:
    """What a contrast of all the events shows, given the views of it that fell."""

    whole: Contrast
    fallen: Sequence[Fall]
    recent: Sequence[Facts]
    baseline: Sequence[Facts]
    losses: Losses | None

    @property
    def lead(self) -> Fall:
        """The view to quote: the whole if that fell, and otherwise the clearest."""
        return max(self.fallen, key=lambda fall: (fall.view == WHOLE, fall.margin))

    @cached_property
    def new_segments(self) -> list[Label]:
        return [label for label in self.whole.recent.members if self._is_new(*label)]

    def _is_new(self, column: str, value: str) -> bool:
        known = [facts.segments.get(column) for facts in self.baseline]
        return all(k and k.is_whole and value not in k.values for k in known)

    @cached_property
    def places(self) -> list[Label]:
        if not self.fallen:
            return []
        recent, baseline = self.whole.recent, self.whole.baseline
        places = locate(recent, baseline, self.new_segments)
        places = places or [label for label in [self.lead.view.label] if label]
        replaced = [
            label
            for label in recent.members
            if label[0] == VERSION and recent.mean(recent.has(label)) > 0.75
            if baseline.mean(baseline.has(label)) < 0.25
        ]
        return [*replaced, *(each for each in places if each not in replaced)][:2]

    @property
    def view(self) -> View:
        """The view of the first place that is named."""
        if not self.places:
            return self.lead.view
        return MONEY if self.places[0] == LARGEST else View(self.places[0])

    @property
    def variant(self) -> str | None:
        if not self.places:
            return None
        first = self.places[0]
        return "money" if first == LARGEST else "version" if first[0] == VERSION else "segment"

    def comparison(self, before: Figures, now: Figures) -> Comparison:
        return Comparison(
            fired=bool(self.fallen),
            recent=tuple(facts.month for facts in self.recent),
            baseline=tuple(facts.month for facts in self.baseline),
            before=before,
            now=now,
            drop=self.whole.drop_interval(),
            segment=next((each for each in self.places if each[0] != VERSION), None),
            version=next((name for column, name in self.places if column == VERSION), "") or None,
            extra_monthly_loss=self.losses.now - self.losses.before if self.losses else None,
        )

    def sentences(self, opening: Finding, currency: str | None) -> Iterator[Finding]:
        """Say where the score fell, by how much, and at what cost. `opening` says since when."""
        what = [self._place(label, currency) for label in self.places]
        yield Finding.of("misses", when=opening, what=what[0] if what else Finding.of("what.more"))
        size, losses = self._size(), self.losses
        if size.code == "catches" and losses and losses.now > _MORE_LOST * losses.before:
            about = float(f"{losses.now - losses.before:.2g}")
            size = Finding.of("catches_at_a_cost", **size.values, loss=about, currency=currency)
        yield size
        yield from (Finding.of("misses_also", what=second) for second in what[1:])

    def part_in_figures(self) -> Finding:
        view, found, _ = self.lead
        aurocs = {"auroc": found.recent.auroc, "level": found.baseline.auroc}
        return Finding.of("compared_in_part", of=_counted(view), z=found.z, **aurocs)

    def _place(self, label: Label, currency: str | None) -> Finding:
        if label == LARGEST:
            amount = self.whole.baseline.amount_at(0.9)
            return Finding.of("what.largest", amount=float(f"{amount:.2g}"), currency=currency)
        if label[0] == VERSION:
            return Finding.of("what.version", version=label[1])
        code = "what.new_segment" if label in self.new_segments else "what.segment"
        return Finding.of(code, segment=in_words(label))

    def _size(self) -> Finding:
        """Quote the recall, or the share among the top scores, or else the AUROC."""
        view, contrast, _ = self.lead
        if self.variant == "money":
            view, contrast, _ = next((each for each in self.fallen if each.view.money), self.lead)
        if view.label and view.label != self.places[0]:
            view, contrast = WHOLE, self.whole
        of = Finding.of("of.there") if view.label else _counted(view)
        aurocs = {"now": contrast.recent.auroc, "before": contrast.baseline.auroc}
        if any(facts.summary for facts in (*self.baseline, *self.recent)):
            return Finding.of("auroc_is_down", of=of, **aurocs)
        sides = [contrast.recent, contrast.baseline]
        if view.money:  # The test caps the amounts, and a reader would not.
            sides = [each.times(each.amount) for each in (self.whole.recent, self.whole.baseline)]
        now, before = (side.mean(side.flagged) for side in sides)
        if now < before - 0.01 and not self._cutoff_moved():
            return Finding.of("catches", of=of, now=now, before=before)
        for top in _TOP_SHARES:
            now, before = (side.mean(side.rank > 1 - top) for side in sides)
            if now < before - 0.01 and before > 0.3:
                return Finding.of("top_holds", top=top, of=of, now=now, before=before)
        return Finding.of("auroc_is_down", of=of, **aurocs)

    def _cutoff_moved(self) -> bool:
        """A recall under another cut-off says nothing of the score."""
        versions = [v for facts in (*self.baseline, *self.recent) for v in facts.versions]
        return len({(v.name, v.cutoff) for v in versions}) > len({v.name for v in versions})


def _counted(view: View) -> Finding:
    if view.label is None:
        return Finding.of("of.money" if view.money else "of.frauds")
    if view.label[0] == VERSION:
        return Finding.of("of.version", version=view.label[1])
    return Finding.of("of.segment", segment=in_words(view.label))


def missed_amounts(events: Events) -> Events | None:
    """Weigh the events that were not flagged by their amounts, if those and the flags are known."""
    if not (events.weight @ events.amount) or events.weight @ np.isnan(events.flagged):
        return None
    return events.times(events.amount * (events.flagged == 0))
