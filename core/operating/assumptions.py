"""What the operator assumes. Nothing here is measured, and nothing has a default."""

import re
from typing import Annotated, Any, Literal, NamedTuple, Self, cast

from babel.numbers import is_currency
from pydantic import Field, field_validator, model_validator

from ...frozen import Frozen
from ..policy import Share
from .metrics import METRICS, Metric

Money = Annotated[float, Field(ge=0, le=1e15)]
Count = Annotated[int, Field(le=10**15)]

FOR_EXPECTED_COST = ("review_cost", "review_efficacy", "monthly_volume", "monthly_capacity")

_CONSTRAINT = re.compile(r"\s*(\w+)\s*(>=|<=)\s*(\d*[.,]?\d+)\s*(%?)\s*")


class Constraint(NamedTuple):
    """A bound on one metric, such as `tpr>=0.8`."""

    metric: Metric
    at_least: bool
    bound: float

    @classmethod
    def parse(cls, text: str) -> "Constraint":
        match = _CONSTRAINT.fullmatch(text.lower())
        if not match or match[1] not in METRICS:
            raise ValueError(
                "write a metric, >= or <=, and a number, as in 'tpr>=0.8' (in quotes, in a "
                f"shell). The metrics are {', '.join(METRICS)}"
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
    cutoff: float | None = None
    """The score from which production flags cases."""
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
