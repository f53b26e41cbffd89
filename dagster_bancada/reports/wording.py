"""Sentences, numbers and dates in one language. All of it is plain text, escaped by the page."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

from babel.dates import format_date, format_interval
from babel.numbers import format_compact_decimal, format_decimal

from ..core.diagnosis.records import Label
from ..core.operating import OperatingPoint
from ..core.operating.assumptions import Constraint
from ..core.records import Finding, Interval
from ..core.score_tables import SegmentRates
from ..errors import InputError
from ..text import LOCALES, Language, say, write


@dataclass(frozen=True)
class Words:
    language: Language
    currency: str | None = None

    def __post_init__(self) -> None:
        if self.language not in LOCALES:
            raise InputError(
                f"There is no report in {self.language!r}. Choose from: {', '.join(LOCALES)}."
            )

    @property
    def locale(self) -> str:
        return LOCALES[self.language]

    def __call__(self, code: str, /, **values: Any) -> str:
        return say(code, self.language, **{"currency": self.currency} | values)

    def finding(self, finding: Finding) -> str:
        """Put a finding into words, with names where the terminal gives codes."""
        values = dict(finding.values)
        if finding.code == "verdict_lasts":
            values["verdict"] = f"“{self('verdict.' + values['verdict'])}”"
        if finding.code == "right_decisions_are_free":
            values["settings"] = [self(f"assumption.{n}").lower() for n in values["settings"]]
        return say(finding.code, self.language, **values)

    def sentences(self, findings: Iterable[Finding]) -> list[str]:
        """Put findings into words. One that ends in a colon is joined to the next, or dropped."""
        sentences: list[str] = []
        for text in map(self.finding, findings):
            if sentences and sentences[-1].endswith(":"):
                sentences[-1] += f" {text[0].lower()}{text[1:]}"
            else:
                sentences.append(text)
        return [text for text in sentences if not text.endswith(":")]

    def paragraph(self, findings: Iterable[Finding]) -> str:
        return " ".join(self.sentences(findings))

    def value(self, value: Any, style: str = "f3") -> str:
        """Write a value in a catalogue's style, or as a `share` or a `score`."""
        if value is None:
            return write(None, style, self.language)
        if style == "share":
            near_an_end = 0 < value < 0.01 or 0.999 < value < 1
            value = rounded(value, 2) if value < 0.01 else value
            return format_decimal(value, "0.0##%" if near_an_end else "0.0%", self.locale)
        if style == "score":
            plain = value == 0 or 1e-6 <= abs(value) < 1e12
            pattern = "0.###" if plain else "0.###E0"
            return format_decimal(value, pattern, self.locale, decimal_quantization=False)
        return write(value, style, self.language, self.currency)

    def span(self, found: Interval | None, style: str = "f3") -> str:
        if found is None or found.low is None or found.high is None:
            return self.value(None)
        return self("span", low=self.value(found.low, style), high=self.value(found.high, style))

    def compact(self, value: float) -> str:
        return format_compact_decimal(value, locale=self.locale, fraction_digits=2)

    def short_month(self, month: str, pattern: str = "MMM y") -> str:
        return format_date(date.fromisoformat(f"{month}-01"), pattern, self.locale)

    def scores(self, low: float | None, high: float | None) -> str:
        """Write a band of scores, with the digits that it takes to tell its ends apart."""
        if low is None or high is None or low == high:
            return self.value(low, "score")
        digits = next(
            n for n in range(4, 18) if rounded(low, n - 1) != rounded(high, n - 1) or n == 17
        )
        low_end, high_end = (self.value(rounded(end, digits), "score") for end in (low, high))
        return self("span", low=low_end, high=high_end)

    def days(self, first: date | None, last: date | None) -> str:
        """Write a span of days, or nothing if it is unknown."""
        return format_interval(first, last, "yMMMd", locale=self.locale) if first and last else ""

    def months(self, first: str, last: str) -> str:
        if first == last:
            return self.short_month(first)
        start, end = (date.fromisoformat(f"{month}-01") for month in (first, last))
        return format_interval(start, end, "yMMM", locale=self.locale)

    def goal(self, metric: str, constraint: str | None) -> str:
        """Write a metric, and the bound under which it is made best, without their codes."""
        if constraint is None:
            return self(f"metric.{metric}")
        bounded, at_least, bound = Constraint.parse(constraint)
        return self(
            "goal_at_least" if at_least else "goal_at_most",
            metric=self(f"metric.{metric}"),
            bounded=self(f"metric.{bounded}").lower(),
            bound=bound,
        )

    def moment(self, moment: datetime) -> str:
        utc = moment.astimezone(UTC) if moment.tzinfo else moment
        return f"{self.value(utc.date(), 'date')}, {utc:%H:%M} UTC"

    def cutoff(self, cutoff: float | None, point: OperatingPoint, spare: int = 2) -> str:
        """Write a cut-off, rounded so that it flags the same cases. The operator's is not rounded.

        The precision follows the scores: 0.9999 and 0.99999 can be far apart in cases flagged.
        """
        if cutoff is None:
            return self("flag_nothing")
        shown = Decimal(repr(cutoff))
        others = point.curves.cutoff if point.curves else ()
        gaps = [abs(other - cutoff) for other in others if other is not None and other != cutoff]
        if gaps and cutoff != point.cutoff:
            last_digit = math.floor(math.log10(min(gaps))) - spare
            if last_digit > int(shown.as_tuple().exponent):
                side = ROUND_FLOOR if point.higher_is_riskier else ROUND_CEILING
                shown = shown.quantize(Decimal(1).scaleb(last_digit), side)
        sign = "≥" if point.higher_is_riskier else "≤"
        return f"{sign}\N{NO-BREAK SPACE}{self.value(shown, 'score')}"

    def segment(self, segment: Label | SegmentRates) -> str:
        """Return a segment's name without its column's."""
        if segment.kind == "value":
            return str(segment.value)
        if segment.kind == "other":
            return self("segment_name.any_number")
        phrase = Label.model_validate(segment, from_attributes=True).phrase()
        return self(phrase.code.replace("segment.", "segment_name."), **phrase.values)


def rounded(value: float, digits: int) -> float:
    """Keep a number's first digits."""
    return float(f"{value:.{digits}g}")


def told_apart(names: Sequence[str], width: int) -> list[str]:
    """Shorten names for a chart. Of those that begin alike, keep the part where they differ."""

    def short(name: str) -> str:
        others = [each for each in names if each != name]
        shared = sum(any(e.startswith(name[: n + 1]) for e in others) for n in range(len(name)))
        if len(name) > width and shared >= width - 1:
            name = f"{name[: width // 3]}…{name[shared - width // 3 :]}"
        return name if len(name) <= width else f"{name[: width - 1]}…"

    shown = {name: short(name) for name in names}
    alike = Counter(shown.values())
    numbered = {name: f"{shown[name]} ({at})" for at, name in enumerate(shown, 1)}
    return [numbered[name] if alike[shown[name]] > 1 else shown[name] for name in names]
