"""What people decided about a model's months. A name is a declaration, not an authentication."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal, Self, get_args

from ..records import Finding, Record
from .course import Level

Ruling = Literal["approve", "conditional", "reject"]
SignatureState = Literal["current", "superseded", "replaced"]


class Decision(Record):
    number: int = 0
    """Its place among the model's decisions of the same kind, from 1."""
    month: str
    by: str
    note: str
    recorded_at: datetime


class Acknowledgement(Decision):
    """Who took a month's alerts, and what they decided."""

    alerts: tuple[str, ...]
    """The kinds of the month's incidents and alerts."""
    through: str | None = None
    """The latest month of the degradation that was open, if one was."""
    level: Level | None = None
    """That degradation's level, as the person saw it."""
    accepted: bool = False
    """True if that level becomes the baseline."""
    until: date | None = None
    expires_at: datetime | None = None
    """The end of the day `until`, in the model's time zone."""

    def in_brief(self) -> Self:
        """Return it without the facts behind its level, which are too long to print."""
        return self.but(level=self.level and self.level.but(facts=()))

    def has_expired(self, at: datetime) -> bool:
        return self.expires_at is not None and at >= self.expires_at

    def finding(self) -> Finding:
        if self.accepted and (level := self.level):
            period = {"first": level.first, "last": level.last}
            return Finding.of("accepted_by", by=self.by, auroc=level.auroc.estimate, **period)
        if self.until:
            return Finding.of("acknowledged_until", by=self.by, until=str(self.until))
        return Finding.of("acknowledged", by=self.by)


class Signature(Decision):
    """A validator's decision about one judgement."""

    decision: Ruling
    result: int
    """The judgement's number within its month."""
    fingerprint: str
    standing: str
    """The month's standing when it was signed."""


@dataclass
class Decisions:
    """A model's decisions, oldest first."""

    acknowledgements: list[Acknowledgement] = field(default_factory=list)
    signatures: list[Signature] = field(default_factory=list)

    def acknowledgements_of(self, month: str) -> list[Acknowledgement]:
        return [each for each in self.acknowledgements if each.month == month]

    def signatures_of(
        self, month: str, fingerprints: Collection[str | None]
    ) -> list[tuple[Signature, SignatureState]]:
        """Return a month's signatures, given the fingerprints of its latest judgement.

        Another judgement supersedes an approval. An objection stands until its author signs again.
        """
        signed = [each for each in self.signatures if each.month == month]
        last = {each.by.casefold(): each for each in signed}

        def state(each: Signature) -> SignatureState:
            if each.fingerprint not in fingerprints and each.decision != "reject":
                return "superseded"
            return "current" if last[each.by.casefold()] is each else "replaced"

        return [(each, state(each)) for each in signed]


def gravest(signatures: Collection[Signature]) -> Ruling | None:
    """Return the decision that leads, so that an approval hides no objection."""
    return max((each.decision for each in signatures), key=get_args(Ruling).index, default=None)
