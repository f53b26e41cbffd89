"""Which column of a table plays which role, and what the words of its decisions mean."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import field_validator, model_validator

from ..errors import InputError
from ..frozen import Frozen
from ..io.parsing.cells import Kind
from ..io.parsing.conventions import label_key
from ..io.parsing.words import quoted

_KIND_OF_ROLE: dict[str, Kind] = {
    "score": "score",
    "outcome": "outcome",
    "amount": "amount",
    "group": "id",
    "date": "date",
    "weight": "weight",
    "case_id": "id",
    "scored_at": "instant",
    "outcome_at": "instant",
    "model_version": "id",
    "source": "id",
    "ablated_score": "score",
    "similarity": "score",
    "decision": "segment",
}

# One column may play two roles when one reading serves both; the first kind here wins.
_COMPATIBLE: tuple[tuple[Kind, Kind], ...] = (
    ("outcome", "score"),
    ("amount", "score"),
    ("instant", "date"),
    ("id", "segment"),
)

# A word that leaves the decision open, such as "flagged" or "pending", is the user's to map.
_WORDS_FOR = {
    "approved": "approve, approved, accept, accepted, allow, allowed, pass, passed, authorized, "
    "authorised, aprovar, aprovado, aprovada, aceitar, aceito, aceita, autorizado, autorizada, "
    "liberado, liberada",
    "reviewed": "review, reviewed, manual, manual review, in review, under review, refer, "
    "referred, revisar, revisao, revisado, revisada, revisao manual, em revisao, analise, "
    "em analise, analise manual, mesa",
    "declined": "decline, declined, reject, rejected, deny, denied, block, blocked, refuse, "
    "refused, recusar, recusado, recusada, negar, negado, negada, rejeitar, rejeitado, rejeitada, "
    "reprovar, reprovado, reprovada, bloquear, bloqueado, bloqueada",
}


class Columns(Frozen):
    """The names of a table's columns, by role. Only `score` and `outcome` are required.

    Parameters
    ----------
    score, outcome : str
        The model's score, and whether the case turned out to be an event, such as a fraud.
    amount, group, date : str, optional
        The sum of money, the customer and the case's own date. Check 7 needs the amount, and
        check 8 the date. Without a group, intervals assume that the cases are independent.
    weight : str, optional
        The number of real cases that each row stands for.
    case_id : str, optional
        An id that no two cases share.
    scored_at, outcome_at : str, optional
        When the score was made, and when the outcome became known. The early warning needs
        `outcome_at`, and a leakage probe needs both.
    model_version : str, optional
        The version of the model that made the score.
    decision : str, optional
        Whether the case was approved, reviewed or declined. A declined case has no outcome,
        unless it is an event or has an `outcome_at`.
    approved_labels, reviewed_labels, declined_labels : sequence of str, optional
        Your own words for each decision, beside the usual English and Portuguese ones.
    source, ablated_score, similarity, challenger_scores : optional
        The columns that the falsification tests read.
    segments, score_is_probability : optional
        The columns by which a fall is broken down, and whether calibration is measured.
    features : sequence of str, optional
        Further columns that `rescore` reads.
    higher_is_riskier : bool, optional
        False if a lower score means more risk.

    Examples
    --------
    >>> Columns(score="risk", outcome="is_fraud", group="card").roles()
    {'score': 'risk', 'outcome': 'is_fraud', 'group': 'card'}
    """

    score: str
    outcome: str
    amount: str | None = None
    group: str | None = None
    date: str | None = None
    case_id: str | None = None
    scored_at: str | None = None
    outcome_at: str | None = None
    model_version: str | None = None
    source: str | None = None
    ablated_score: str | None = None
    similarity: str | None = None
    challenger_scores: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    """Further columns, carried unchanged for `rescore`."""
    higher_is_riskier: bool = True
    weight: str | None = None
    """The number of real cases that each row stands for."""
    segments: tuple[str, ...] = ()
    """Columns such as the channel, among whose values a fall is located."""
    score_is_probability: bool = False
    """Whether to measure the score's calibration. It changes no verdict."""
    decision: str | None = None
    approved_labels: tuple[str, ...] = ()
    reviewed_labels: tuple[str, ...] = ()
    declined_labels: tuple[str, ...] = ()

    @field_validator(*_KIND_OF_ROLE, mode="before")
    @classmethod
    def _one_column(cls, given: object) -> object:
        if isinstance(given, list):
            raise ValueError("this takes one column, not a list; keep one name, without brackets")
        return given

    @model_validator(mode="after")
    def _roles_agree(self) -> Self:
        if self.scored_at is not None and self.outcome_at is None:
            raise ValueError("scored_at is compared with outcome_at, so map outcome_at too")
        for name in self.segments:
            if name in (self.score, self.outcome, self.outcome_at):
                raise ValueError(f"{name!r} is the score or tells the outcome, so it is no segment")
        if self._own_words() and self.decision is None:
            raise ValueError("words for decisions need their column, so map decision too")
        self.kinds()
        return self

    def _own_words(self) -> dict[str, str]:
        words: dict[str, str] = {}
        for decision in _WORDS_FOR:
            for word in getattr(self, f"{decision}_labels"):
                if words.setdefault(_spelling(word), decision) != decision:
                    raise ValueError(f"{word!r} is listed for two decisions; keep it in one")
        return words

    def decisions_in(self, frame: pd.DataFrame) -> pd.Categorical:
        """Return each row's decision: approved, reviewed, declined, or a blank if it has none."""
        if self.decision not in frame:
            return pd.Categorical.from_codes(np.full(len(frame), -1), list(_WORDS_FOR))
        usual = {word: name for name, words in _WORDS_FOR.items() for word in words.split(", ")}
        meaning, (code, words) = usual | self._own_words(), pd.factorize(frame[self.decision])
        if unknown := sorted(quoted(word) for word in words if _spelling(word) not in meaning):
            raise InputError(
                f"Column {self.decision!r} holds decisions of unknown meaning: "
                f"{', '.join(unknown[:5])}{' and others' * (len(unknown) > 5)}. List each under "
                "approved_labels, reviewed_labels or declined_labels among the columns "
                "(--approved-label and so on)."
            )
        meant = [list(_WORDS_FOR).index(meaning[_spelling(word)]) for word in words]
        return pd.Categorical.from_codes(np.array([*meant, -1])[code], list(_WORDS_FOR))

    def roles(self) -> dict[str, str]:
        """Return the column of each mapped role that takes a single column."""
        return {role: name for role in _KIND_OF_ROLE if (name := getattr(self, role)) is not None}

    def battery(self) -> tuple[str, ...]:
        """Return the columns that only the falsification tests read."""
        single = (self.source, self.ablated_score, self.similarity)
        return (*(name for name in single if name), *self.challenger_scores)

    def kinds(self) -> dict[str, Kind]:
        """Return how each mapped column is to be read."""
        wanted = [(name, _KIND_OF_ROLE[role]) for role, name in self.roles().items()]
        wanted += [(name, "score") for name in self.challenger_scores]
        kinds: dict[str, Kind] = {}
        for name, kind in wanted:
            kinds[name] = _shared_kind(name, kinds.get(name, kind), kind)
        kinds |= {name: "raw" for name in self.features if name not in kinds}
        return kinds | {name: "segment" for name in self.segments if name not in kinds}


def with_decisions(frame: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Blank the outcome of each declined case, unless it is an event or its outcome has a date.

    A payment that was stopped gets no chargeback, so its "not a fraud" is only a default.
    """
    if columns.decision not in frame or columns.outcome not in frame:
        return frame
    unknown = (frame[columns.outcome] == 0) & (columns.decisions_in(frame) == "declined")
    if columns.outcome_at in frame:
        unknown &= frame[columns.outcome_at].isna()
    return frame.assign(**{columns.outcome: frame[columns.outcome].mask(unknown)})


def _spelling(word: object) -> str:
    return label_key(str(word).replace("_", " "))


def _shared_kind(name: str, first: Kind, second: Kind) -> Kind:
    if first == second:
        return first
    for pair in _COMPATIBLE:
        if set(pair) == {first, second}:
            return pair[0]
    raise ValueError(f"column {name!r} cannot be both {first} and {second}; map another column")
