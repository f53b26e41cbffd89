"""The words for an event and a non-event."""

import re

from .words import fold

EVENT_LABELS = frozenset(
    {"1", "true", "t", "verdadeiro", "yes", "y", "sim", "s"}
    | {"fraud", "fraudulent", "fraude", "fraudulenta", "fraudulento", "chargeback"}
)
NON_EVENT_LABELS = frozenset(
    {"0", "false", "f", "falso", "no", "n", "nao"}
    | {"legit", "legitimate", "legitima", "legitimo", "genuine", "aprovada", "aprovado", "approved"}
    | {"not fraud", "non-fraud", "not_fraud", "non_fraud", "nao fraude", "nao_fraude"}
)

_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")


def label_key(label: str) -> str:
    """One spelling for all the ways to write a label: ' Não ' and 'nao', '1,0' and '1'."""
    key = fold(label)
    whole = _WHOLE_NUMBER.fullmatch(key)
    return whole[1] if whole else key
