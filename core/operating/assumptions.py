"""What the operator assumes. Nothing here is measured, and nothing has a default."""

import math
import re
from contextlib import suppress
from datetime import date
from typing import Annotated, Any, Literal, NamedTuple, Self, cast, get_args

from babel.numbers import is_currency
from pydantic import Field, ValidationError, field_validator, model_validator

from ...errors import InputError
from ...frozen import Frozen
from ..policy import Share

Metric = Literal[
    "misclassification_error",
    "tpr",
    "tnr",
    "fpr",
    "fnr",
    "balanced_error_rate",
    "g_mean",
    "precision",
    "npv",
    "fdr",
    "false_omission_rate",
    "f1",
]
Money = Annotated[float, Field(ge=0, le=1e15)]
Count = Annotated[int, Field(le=10**15)]
Cutoff = float | dict[str, float | dict[str, float | None] | None]
"""A number, numbers by the day from which each applies, or either of those by model version."""

CUTOFFS = ("cutoff", "decline_cutoff")
FOR_EXPECTED_COST = ("review_cost", "review_efficacy", "monthly_volume", "monthly_capacity")

_LIKE_A_DATE = re.compile(r"\d{4}[-/]\d\d?([-/].*)?|\d\d?[-/]\d\d?[-/]\d{2,4}")
_CONSTRAINT = re.compile(r"\s*(\w+)\s*(>=|<=)\s*(\d*[.,]?\d+)\s*(%?)\s*")


class Constraint(NamedTuple):
    """A bound on one metric, such as `tpr>=0.8`."""

    metric: Metric
    at_least: bool
    bound: float

    @classmethod
    def parse(cls, text: str) -> "Constraint":
        match = _CONSTRAINT.fullmatch(text.lower())
        if not match or match[1] not in get_args(Metric):
            raise ValueError(
                "write a metric, >= or <=, and a number, as in 'tpr>=0.8' (in quotes, in a "
                f"shell). The metrics are {', '.join(get_args(Metric))}"
            )
        bound = float(match[3].replace(",", ".")) / (100 if match[4] else 1)
        if bound > 1:
            raise ValueError("every metric lies between 0 and 1, so write 0.8 or 80%")
        return cls(cast(Metric, match[1]), match[2] == ">=", bound)


class Assumptions(Frozen):
    """The operator's own figures. None has a default, and each part of the result needs only some.

    Examples
    --------
    >>> Assumptions(review_cost=12, review_efficacy=0.8, currency="brl").currency
    'BRL'
    """

    review_cost: Money | None = None
    """What one manual review costs."""
    review_efficacy: Share | None = None
    """The share of a flagged event's amount that the review saves."""
    monthly_volume: Count | None = Field(default=None, ge=1)
    """Cases scored in a month."""
    monthly_capacity: Count | None = Field(default=None, ge=0)
    """Cases that the team can review in a month."""
    currency: str | None = None
    """The ISO 4217 code of the amounts and costs."""
    cutoff: Cutoff | None = None
    """The score from which production flags cases."""
    decline_cutoff: Cutoff | None = None
    """The riskier score from which it declines them, where it reviews the band in between."""
    daily_cards: Count | None = Field(default=None, ge=1)
    """Groups that the team can check in a day: the k of card precision."""
    false_negative_cost: Money | Literal["amount"] | None = None
    """What a missed event costs: a fixed sum, or its own amount."""
    false_positive_cost: Money | None = None
    true_positive_cost: Money | None = None
    true_negative_cost: Money | None = None
    best_by: Metric | None = None
    """The metric whose best threshold is wanted."""
    constraint: str | None = None
    """A bound that the best threshold must meet, such as `tpr>=0.8`."""

    @classmethod
    def checked(cls, **given: Any) -> Self:
        """Build the assumptions from a function's arguments, or raise an `InputError`."""
        try:
            return cls(**given)
        except ValidationError as error:
            raise InputError.from_validation(error) from None

    @field_validator(*CUTOFFS, mode="before")
    @classmethod
    def _by_day_or_version(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return _score(given)
        if _means_days(given) or not given:
            return _by_day(given)
        if numbers := [version for version in given if isinstance(version, float)]:
            raise ValueError(
                f"put the version {numbers[0]} in quotes, since as a number 1.10 is 1.1"
            )
        return {
            str(version): _by_day(own) if isinstance(own, dict) else _score(own)
            for version, own in given.items()
        }

    @field_validator("currency")
    @classmethod
    def _is_iso_code(cls, code: str | None) -> str | None:
        if code is not None and not is_currency(code := code.strip().upper()):
            raise ValueError("give a three-letter ISO 4217 code, such as BRL or USD")
        return code

    @field_validator("best_by", "false_negative_cost", mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        return given.strip().lower() if isinstance(given, str) else given

    @field_validator("constraint")
    @classmethod
    def _is_a_bound(cls, text: str | None) -> str | None:
        if text is not None:
            Constraint.parse(text)
        return text

    @model_validator(mode="after")
    def _parts_are_whole(self) -> Self:
        if self.constraint and not self.best_by:
            raise ValueError("a constraint needs best_by, the metric to make best under it")
        errors = (self.false_negative_cost, self.false_positive_cost)
        matrix = (*errors, self.true_positive_cost, self.true_negative_cost)
        if None in errors and any(cost is not None for cost in matrix):
            raise ValueError("a cost matrix needs both false_negative_cost and false_positive_cost")
        return self

    def lacking(self, names: tuple[str, ...]) -> list[str]:
        return [name for name in names if getattr(self, name) is None]

    @property
    def has_cutoff(self) -> bool:
        return len(self.lacking(CUTOFFS)) < len(CUTOFFS)


def is_day(text: str) -> bool:
    with suppress(ValueError):
        return str(date.fromisoformat(text)) == text
    return False


def is_dated(setting: dict[str, Any]) -> bool:
    """Tell whether a valid setting is by day. A version may be named after a day too."""
    return all(is_day(key) and not isinstance(value, dict) for key, value in setting.items())


def _means_days(given: dict[Any, Any]) -> bool:
    """A mistyped date must be refused, or it would pass for a version that never scores."""
    plain = (key for key, value in given.items() if not isinstance(value, dict))
    return any(_LIKE_A_DATE.fullmatch(str(key)) for key in plain)


def _by_day(given: dict[Any, Any]) -> dict[str, float | None]:
    days = {str(day): value for day, value in given.items()}
    if not days:
        raise ValueError("give a number, or numbers by date, as in {2025-07-15: 0.6}")
    if wrong := [day for day in days if not is_day(day)]:
        raise ValueError(
            f"{wrong[0]!r} is not a day such as 2025-07-15. "
            "Dates go inside a version, as in {v2: {2025-07-15: 0.6}}"
        )
    return {day: _score(days[day]) for day in sorted(days)}


def _score(given: Any) -> float | None:
    """Refused here, a wrong value gets one message, and not one for each form of the setting."""
    with suppress(TypeError, ValueError):
        if given is None or math.isfinite(float(given)):
            return None if given is None else float(given)
    raise ValueError("a cut-off is a finite number in the score's own units, such as 0.8")
