"""A month's signatures and acknowledgements in words."""

from dataclasses import dataclass

from ..core.monitoring.decisions import Acknowledgement, Decision, Decisions, Signature
from .wording import Words

_MOST_IN_BRIEF = 2
_BRIEF_NOTE = 110
_TONE_OF = {"approve": "good", "conditional": "doubt", "reject": "bad"}


@dataclass(frozen=True)
class Said:
    tone: str
    text: str
    note: str

    @property
    def brief_note(self) -> str:
        note = " ".join(self.note.split())
        return note if len(note) <= _BRIEF_NOTE else f"{note[:_BRIEF_NOTE]}[…]"


def decided(decisions: Decisions, month: str | None, words: Words) -> list[Said]:
    """Return the month's decisions. Current signatures come first, and the gravest leads."""
    signatures = decisions.signatures_of(month or "")[::-1]
    current = [_signature(each, state, words) for each, state in signatures if state == "current"]
    past = [_signature(each, state, words) for each, state in signatures if state != "current"]
    taken = [_acknowledgement(each, words) for each in decisions.acknowledgements_of(month or "")]
    current.sort(key=lambda said: ("bad", "doubt", "good").index(said.tone))
    return [*current, *past[:1], *taken[::-1], *past[1:]]


def in_brief(said: list[Said]) -> list[Said]:
    return said[:_MOST_IN_BRIEF]


def _signature(signature: Signature, state: str, words: Words) -> Said:
    text = _by(words(f"ruling.{signature.decision}"), signature, words)
    text += f", {words('result_fingerprint')} {signature.fingerprint[:12]}"
    if state == "current":
        return Said(_TONE_OF[signature.decision], text, signature.note)
    return Said("not_applicable", f"{words(f'signature.{state}')}: {text}", signature.note)


def _acknowledgement(taken: Acknowledgement, words: Words) -> Said:
    text = _by(
        words("decision.accepted" if taken.accepted else "decision.acknowledged"), taken, words
    )
    until = f", {words('decision.until', until=taken.until)}" if taken.until else ""
    return Said("info", text + until, taken.note)


def _by(what: str, decision: Decision, words: Words) -> str:
    return words("decided", what=what, by=decision.by, day=decision.recorded_at.date())
