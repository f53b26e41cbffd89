"""The small frozen records that results are made of."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, computed_field

from ..text import Language, say

FORMAT_VERSION = 2
_LONGEST_NAME = 60


class Record(BaseModel):
    """Plain data that survives a trip through JSON."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the record as plain data that `json.dumps` accepts."""
        return self.model_dump(mode="json")

    def but(self, **changes: Any) -> Self:
        """Return a copy with some fields replaced."""
        return self.model_validate(vars(self) | changes)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuild a record from what `to_dict` gave."""
        return cls.model_validate(stored)


def plain(value: Any) -> Any:
    """Convert a value to JSON's own types, with None for what could not be measured."""
    if value is None or type(value) in (str, int, bool):
        return value
    if type(value) is float:
        return value if math.isfinite(value) else None
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def shortened(name: str, others: Iterable[object] = ()) -> str:
    """Shorten a user's long name, unless it could then be taken for another."""
    start = name[:_LONGEST_NAME]
    if name == start or any(str(e) != name and str(e).startswith(start) for e in others):
        return name
    return f"{start}…"


Figures = Annotated[dict[str, Any], BeforeValidator(plain)]
Measured = Annotated[float | None, BeforeValidator(plain)]
"""A number, or None where it is undefined."""
Volume = Annotated[int | float, BeforeValidator(plain)]
"""A number of real cases, which is whole unless the sample has weights."""


class Interval(Record):
    """An estimate and its 95% interval, whose ends are None where the sample cannot support them.

    `dropped` counts the bootstrap resamples in which the figure was undefined.

    Examples
    --------
    >>> Interval(estimate=0.85, low=0.8, high=0.9).is_above(0.75)
    True
    """

    estimate: float
    low: float | None
    high: float | None
    dropped: int = 0

    @property
    def width(self) -> float | None:
        return None if self.low is None or self.high is None else self.high - self.low

    def without_ends(self) -> Self:
        """Return the estimate alone, for a sample that cannot support an interval."""
        return self.model_copy(update={"low": None, "high": None, "dropped": 0})

    def is_above(self, value: float) -> bool:
        """Tell whether the whole interval lies over a value."""
        return self.low is not None and self.low > value

    def is_below(self, value: float) -> bool:
        """Tell whether the whole interval lies under a value."""
        return self.high is not None and self.high < value


class Finding(Record):
    """Something that a check saw: the code of a sentence, and the numbers that go into it.

    Examples
    --------
    >>> Finding.of("too_few_events", count=8, minimum=25).text("en")
    'Too few events: 8, and the policy asks for 25.'
    """

    code: str
    values: Figures = {}

    @classmethod
    def of(cls, code: str, /, **values: Any) -> Self:
        return cls(code=code, values=values)

    def text(self, language: Language = "en") -> str:
        """Return the sentence in English ("en") or Brazilian Portuguese ("pt")."""
        return say(self.code, language, **self.values)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def message(self) -> str:
        return self.text()


class DataMissing(Record):
    """How much more data would settle a question. An order of magnitude."""

    cases: int
    events: int
    months: float | None

    def finding(self) -> Finding:
        """Return the estimate as a sentence."""
        code = "data_missing" if self.events else "cases_missing"
        if self.months is not None:
            code += "_with_months" if self.months >= 1 else "_within_a_month"
        return Finding.of(code, **self.to_dict())
