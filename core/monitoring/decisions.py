"""What people decided about a model's months. A name is a declaration, not an authentication."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal, get_args

from ..records import Interval, Record
from .months import MonthResult

Ruling = Literal["approve", "conditional", "reject"]
SignatureState = Literal["current", "superseded", "replaced"]


class Decision(Record):
    number: int
    """Its place among the model's decisions of the same kind, from 1."""
    month: str
    by: str
    note: str
    recorded_at: datetime


class SeenDegradation(Record):
    """A degradation as it stood when a person took it."""

    through: str
    """Its latest month."""
    auroc: Interval | None
    """Its latest measured level, which later months must fall under to count as worse."""


class AcceptedLevel(Record):
    """The months after a fall that become the reference of their model version."""

    first: str
    last: str
    model_version: str | None
    auroc: Interval


class Acknowledgement(Decision):
    """Who took a month's alerts, and what they decided."""

    alerts: tuple[str, ...]
    """The kinds of the alerts that the month had raised."""
    degradation: SeenDegradation | None = None
    until: date | None = None
    expires_at: datetime | None = None
    """The end of the day `until`, in the model's time zone."""
    accepted: AcceptedLevel | None = None

    def has_expired(self, at: datetime | None) -> bool:
        return bool(at and self.expires_at and at >= self.expires_at)


class Signature(Decision):
    """A validator's decision about one result."""

    decision: Ruling
    result: int
    """The result's number within its month."""
    fingerprint: str
    """A hash of the result and its falsification tests, as they were stored."""
    standing: str
    """The month's standing when it was signed."""


@dataclass(frozen=True)
class Decisions:
    """A model's decisions, oldest first."""

    acknowledgements: Sequence[Acknowledgement] = ()
    signatures: Sequence[Signature] = ()
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """Of the latest result of each month that has a signature."""

    def acknowledgements_of(self, month: str) -> list[Acknowledgement]:
        return [each for each in self.acknowledgements if each.month == month]

    def signatures_of(self, month: str) -> list[tuple[Signature, SignatureState]]:
        return [(each, self.state_of(each)) for each in self.signatures if each.month == month]

    def current_signatures(self, month: str) -> list[Signature]:
        return [each for each, state in self.signatures_of(month) if state == "current"]

    def state_of(self, signature: Signature) -> SignatureState:
        """Another result supersedes a signature. A later one under the same name replaces it."""
        if signature.fingerprint != self.fingerprints.get(signature.month):
            return "superseded"
        is_replaced = any(
            each.number > signature.number
            and (each.fingerprint, each.by.casefold())
            == (signature.fingerprint, signature.by.casefold())
            for each in self.signatures
        )
        return "replaced" if is_replaced else "current"

    def ruling(self, month: str) -> Ruling | None:
        """Return the gravest current decision, so that an approval hides no objection."""
        made = {each.decision for each in self.current_signatures(month)}
        return max(made, key=get_args(Ruling).index, default=None)

    def unsigned(self, results: Mapping[str, MonthResult]) -> Iterator[str]:
        """Yield the months that lost their signature, and the latest final one if it has none."""
        final = [month for month, result in results.items() if not result.provisional]
        for month in sorted({*final[-1:], *(each.month for each in self.signatures)}):
            if not self.current_signatures(month):
                yield month


NO_DECISIONS = Decisions()
