"""Everything that the pages of one month, or of one sample, are written from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple, Self

from ..core.diagnosis import Diagnosis
from ..core.monitoring.days import Days
from ..core.monitoring.history import Judgement
from ..core.monitoring.standing import Standing, standing_of_sample
from ..core.monitoring.timeline import Timeline
from ..core.operating import OperatingPoint
from ..core.operating.advice import Advice
from ..core.protocol import gate_is_open
from ..core.results import Period, Result
from ..core.score_tables import ScoreTables
from ..text import Language


@dataclass(frozen=True, kw_only=True)
class SampleFile:
    """Where a single sample came from, so that a signed page can be tied to its rows."""

    name: str
    fingerprint: str
    run_at: datetime


class Half(NamedTuple):
    """The earlier or the later cases, which check 8 compares."""

    name: str
    period: Period
    first: date | None
    last: date | None


@dataclass(frozen=True, kw_only=True)
class Dossier:
    """The records about one month, or one sample."""

    title: str
    """The model's name, or the file's."""
    result: Result
    operating: OperatingPoint | None = None
    diagnosis: Diagnosis | None = None
    advice: Advice | None = None
    tables: ScoreTables | None = None
    round: int | None = None
    """None when rounds were not counted."""
    package_version: str
    full_threshold_table: bool = False
    """True to write a row for every distinct score, where about a thousand are usual."""
    file: SampleFile | None = None
    """A single sample has a file. The fields below are those of a monitored month."""
    month: Judgement | None = None
    timeline: Timeline | None = None
    earlier: Sequence[Judgement] = ()
    """The month's superseded judgements."""
    has_next: bool = False
    languages: Sequence[Language] = ()
    days: Mapping[str, Days] = field(default_factory=dict)

    @classmethod
    def of_month(
        cls,
        timeline: Timeline,
        month: str,
        *,
        earlier: Sequence[Judgement] = (),
        has_next: bool = False,
        languages: Sequence[Language] = (),
        full_threshold_table: bool = False,
        days: Mapping[str, Days] | None = None,
    ) -> Self:
        """Gather a judged month. `has_next` tells whether the month after has pages to link to."""
        judged = timeline.judgements[month]
        return cls(
            title=judged.model,
            result=judged.result,
            operating=judged.operating,
            diagnosis=judged.diagnosis,
            advice=judged.advice,
            tables=judged.tables,
            round=judged.round,
            package_version=judged.package_version,
            full_threshold_table=full_threshold_table,
            month=judged,
            timeline=timeline,
            earlier=earlier,
            has_next=has_next,
            languages=languages,
            days={} if days is None else days,
        )

    @cached_property
    def standing(self) -> Standing:
        if self.timeline and self.month:
            return self.timeline.standings[self.month.month]
        return standing_of_sample(self.result, self.diagnosis)

    @property
    def currency(self) -> str | None:
        source = self.month or self.operating
        return source.assumptions.currency if source else None

    @property
    def is_refused(self) -> bool:
        """True if the cases failed check 1 or 2. No page then gives a figure of the score."""
        return not gate_is_open(self.result.checks)

    @property
    def halves(self) -> list[Half]:
        compared, counts = self.result.temporal, self.result.counts
        if compared is None or compared.cut is None:
            return []
        return [
            Half("earlier", compared.earlier, counts.first_day, compared.cut - timedelta(days=1)),
            Half("later", compared.later, compared.cut, counts.last_day),
        ]
