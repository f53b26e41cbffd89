"""Which column of a table plays which role."""

from typing import Self

from pydantic import field_validator, model_validator

from ..frozen import Frozen
from ..io.parsing.cells import Kind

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
}

# One column may play two roles when one reading serves both; the first kind here wins.
_COMPATIBLE: tuple[tuple[Kind, Kind], ...] = (
    ("outcome", "score"),
    ("amount", "score"),
    ("instant", "date"),
)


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
        self.kinds()
        return self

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


def _shared_kind(name: str, first: Kind, second: Kind) -> Kind:
    if first == second:
        return first
    for pair in _COMPATIBLE:
        if set(pair) == {first, second}:
            return pair[0]
    raise ValueError(f"column {name!r} cannot be both {first} and {second}; map another column")
