"""Where a score stands: one status, with everything that qualifies it.

Every page, alert, asset check and command shows this one record, so they cannot disagree.
"""

from collections.abc import Iterable
from typing import Literal, get_args

from pydantic import computed_field

from ...text import Language, say, variant_of
from ..diagnosis import Diagnosis
from ..records import Finding, Record
from ..results import Result, Verdict
from .course import Episode
from .decisions import Ruling

Tone = Literal["good", "doubt", "bad"]

# These say that the score is not to be relied on. Any other status leaves that in doubt.
_BAD = {"degradation", "unrecovered", "rejected", "leakage", "no_signal", "no_incremental_gain"}
_BAD |= {"unstable", "temporal_degradation"}


class Concern(Record):
    """One reason why a month is not plain good news."""

    kind: str
    """An incident's kind or one of its states, a verdict, `rejected`, or a wait for labels."""
    findings: tuple[Finding, ...] = ()
    variant: str | None = None

    def headline(self, language: Language = "en") -> str:
        return self._say("verdict", "incident", language)

    def step(self, language: Language = "en") -> str:
        return self._say("next_step", "incident_step", language)

    def _say(self, of_verdict: str, of_incident: str, language: Language) -> str:
        family = of_verdict if self.kind in get_args(Verdict) else of_incident
        return say(variant_of(f"{family}.{self.kind}", self.variant), language)


class Standing(Record):
    """Where the score stands in one month, today, or in a single sample."""

    month: str | None
    verdict: Verdict | None
    concerns: tuple[Concern, ...]
    """The gravest comes first. With none, the score is certified and nothing qualifies that."""
    episode: Episode | None = None
    """The degradation that is open."""
    notes: tuple[Finding, ...] = ()
    """News that is no concern, such as a recovery or an acknowledgement."""
    ruling: Ruling | None = None
    """The gravest current signature."""

    @property
    def lead(self) -> Concern:
        return self.concerns[0] if self.concerns else Concern(kind="certified")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def state(self) -> str:
        return self.lead.kind

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tone(self) -> Tone:
        is_bad = any(each.kind in _BAD and each.variant != "unconfirmed" for each in self.concerns)
        return "bad" if is_bad else "doubt" if self.concerns else "good"

    def has(self, *kinds: str) -> Concern | None:
        return next((concern for concern in self.concerns if concern.kind in kinds), None)

    def states(self) -> list[str]:
        return list(dict.fromkeys(concern.kind for concern in self.concerns)) or ["certified"]


def standing_of_sample(result: Result, diagnosis: Diagnosis | None = None) -> Standing:
    failed = [test.findings[0] for test in result.falsification if test.status == "failed"]
    concerns = [*verdict_concern(result, diagnosis.variant if diagnosis else None)]
    concerns += [Concern(kind="failed_test", findings=tuple(failed))] if failed else []
    notes = diagnosis.findings if diagnosis else ()
    return Standing(month=None, verdict=result.verdict, concerns=tuple(concerns), notes=notes)


def verdict_concern(result: Result, variant: str | None = None) -> Iterable[Concern]:
    if result.verdict != "certified":
        yield Concern(kind=result.verdict, findings=result.reasons, variant=variant)
