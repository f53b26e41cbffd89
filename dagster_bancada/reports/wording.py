"""Sentences, numbers and dates in one language. All of it is plain text, escaped by the page."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from babel import Locale
from babel.dates import format_date, format_interval
from babel.numbers import format_compact_decimal, format_currency, format_decimal

from dagster_bancada.core.operating.assumptions import Constraint
from dagster_bancada.core.records import Finding, Interval
from dagster_bancada.errors import InputError
from dagster_bancada.text import LOCALES, Language, catalogue, say, variant_of, write

_NAMES_VERDICTS = ("first_verdict", "verdict_was")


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
        return say(code, self.language, **values)

    def alert(self, kind: str, variant: str | None = None) -> str:
        """Return the name of an alert. One about a concern takes the concern's headline."""
        code = f"concern.{kind}" if f"concern.{kind}" in catalogue("en") else f"alert.{kind}"
        return self(variant_of(code, variant))

    def finding(self, finding: Finding) -> str:
        values = finding.values
        if finding.code in _NAMES_VERDICTS:
            values = {field: f"“{self(f'verdict.{name}')}”" for field, name in values.items()}
        if finding.code == "right_decisions_are_free":
            values = {"settings": [self(f"assumption.{n}").lower() for n in values["settings"]]}
        if "segment" in values:
            return finding.text(self.language)
        return self(finding.code, **values)

    def sentences(self, findings: Iterable[Finding]) -> list[str]:
        """Put findings into words. One that ends in a colon is joined to the next."""
        sentences: list[str] = []
        for text in map(self.finding, findings):
            if sentences and sentences[-1].endswith(":"):
                sentences[-1] += f" {text[0].lower()}{text[1:]}"
            else:
                sentences.append(text)
        return sentences

    def value(self, value: Any, style: str = "f3") -> str:
        """Write a value in a catalogue's style, or as `money`, `sum`, `share` or `score`."""
        if value is None:
            return write(None, style, self.language)
        if style in ("money", "sum"):
            return self._money(value, cents=style == "money" or 0 < abs(value) < 100)
        if style == "share":
            near_an_end = 0 < value < 0.01 or 0.999 < value < 1
            return format_decimal(value, "0.0##%" if near_an_end else "0.0%", self.locale)
        if style == "score":
            plain = value == 0 or 1e-6 <= abs(value) < 1e12
            pattern = "0.###" if plain else "0.###E0"
            return format_decimal(value, pattern, self.locale, decimal_quantization=False)
        return write(value, style, self.language)

    def span(self, found: Interval | None, style: str = "f3") -> str:
        if found is None or found.low is None or found.high is None:
            return self.value(None)
        return self("span", low=self.value(found.low, style), high=self.value(found.high, style))

    def compact(self, value: float) -> str:
        return format_compact_decimal(value, locale=self.locale, fraction_digits=2)

    def short_month(self, month: str) -> str:
        return format_date(date.fromisoformat(f"{month}-01"), "MMM y", self.locale)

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

    def _money(self, value: float, *, cents: bool) -> str:
        if self.currency is None:
            return write(value, "f2" if cents else "int", self.language)
        whole = Locale.parse(self.locale).currency_formats["standard"].pattern.replace(".00", "")
        pattern = None if cents else whole
        return format_currency(value, self.currency, pattern, self.locale, currency_digits=cents)
