"""A model's protocol, its dated amendments, and the cap on trying again."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from typing import Self

from pydantic import Field, field_validator, model_validator

from ...errors import ProtocolError
from ...frozen import Frozen
from ..columns import Columns
from ..policy import BATTERY_VALUES, FIRST_METHOD, MAX_ROUNDS, Method, Policy
from ..records import FORMAT_VERSION, Record
from ..results import FalsificationName
from .calendar import Month, add_months, month_range

_BATTERY_ROLES = {"source", "ablated_score", "similarity", "challenger_scores"}
_BATTERY_ROLES |= {"segments", "score_is_probability"}  # The diagnosis moves no verdict either.


class MonthSpan(Frozen):
    first: Month
    last: Month

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.first > self.last:
            raise ValueError("first must not come after last")
        return self


class Amendment(Frozen):
    """Why the protocol changes, and the first month that the change covers."""

    reason: str = Field(pattern=r"\S")
    applies_from: Month


class Protocol(Record):
    """All that can move a verdict, apart from the rows."""

    policy: Policy
    seed: int
    columns: Columns
    rescore: str | None = None
    start: str | None = None
    window_months: int | None = None
    reference: MonthSpan | None = None
    method_version: Method = FIRST_METHOD

    @field_validator("columns")
    @classmethod
    def _without_battery(cls, columns: Columns) -> Columns:
        """The falsification tests cannot move a verdict, so their columns cost no round."""
        return Columns(**columns.model_dump(exclude=_BATTERY_ROLES))

    def window_of(self, month: str) -> list[str]:
        """Return the months of the window that ends with this one. It is shorter at the start."""
        first = add_months(month, 1 - (self.window_months or 1))
        return month_range(max(first, min(self.start or month, month)), month)

    def with_battery_of(self, columns: Columns) -> Columns:
        return Columns(**self.columns.model_dump() | columns.model_dump(include=_BATTERY_ROLES))

    def changes_from(self, earlier: "Protocol") -> list[str]:
        before, after = _flat(earlier), _flat(self)
        return [
            f"{name}: {before[name]} -> {now}" for name, now in after.items() if before[name] != now
        ]


def _flat(protocol: Protocol) -> dict[str, object]:
    values = protocol.to_dict()
    for part in ("policy", "columns"):
        values |= {f"{part}.{name}": value for name, value in values.pop(part).items()}
    return values


class ProtocolVersion(Record):
    """The first version has no amendment, and covers every month that no later one does."""

    format_version: int = FORMAT_VERSION
    number: int
    protocol: Protocol
    planned_tests: tuple[FalsificationName, ...]
    amendment: Amendment | None
    recorded_at: datetime


def version_covering(month: str, versions: Sequence[ProtocolVersion]) -> ProtocolVersion:
    return next(
        v for v in reversed(versions) if not v.amendment or v.amendment.applies_from <= month
    )


def round_after(judged_under: Iterable[Protocol], protocol: Protocol, subject: str) -> int:
    """The round that judging under `protocol` would be. Repeating the last protocol is free."""
    without_battery = {"policy": set(BATTERY_VALUES)}
    tried = (each.model_dump(exclude=without_battery) for each in (*judged_under, protocol))
    rounds = len(list(groupby(tried)))
    if rounds > MAX_ROUNDS:
        raise ProtocolError(
            f"{subject} has been judged under {MAX_ROUNDS} protocols already, and a third round is "
            "refused: trying until a score passes would empty the verdict of meaning. "
            "Keep its last protocol, and apply the change to later data only."
        )
    return rounds


def needs_new_version(
    versions: Sequence[ProtocolVersion],
    protocol: Protocol,
    amendment: Amendment | None,
    judged_under: Callable[[], Mapping[str, Sequence[Protocol]]],
) -> bool:
    """Raises if the change has no reason of its own, or would give some month a third round."""
    if not versions:
        return True
    if amendment is None or any(version.amendment == amendment for version in versions):
        if changes := protocol.changes_from(versions[-1].protocol):
            raise ProtocolError(
                f"The settings differ from the recorded protocol ({'; '.join(changes)}). Undo the "
                "change, or state a new amendment: {reason: ..., applies_from: YEAR-MONTH}."
            )
        return False
    for month, protocols in sorted(judged_under().items(), reverse=True):
        if month >= amendment.applies_from:
            round_after(protocols, protocol, month)
    return True
