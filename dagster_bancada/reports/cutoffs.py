"""A cut-off in as few digits as still tell it from its neighbours."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from dagster_bancada.core.operating import OperatingPoint

from .wording import Words


def write_cutoff(cutoff: float | None, point: OperatingPoint, words: Words, spare: int = 2) -> str:
    """Write a cut-off, rounded so that it flags the same cases. The operator's is not rounded.

    The precision follows the scores, since 0.9999 and 0.99999 can be far apart in cases flagged.
    """
    if cutoff is None:
        return words("flag_nothing")
    shown = Decimal(repr(cutoff))
    others = point.curves.cutoff if point.curves else ()
    gaps = [abs(other - cutoff) for other in others if other is not None and other != cutoff]
    if gaps and cutoff != point.cutoff:
        last_digit = math.floor(math.log10(min(gaps))) - spare
        if last_digit > int(shown.as_tuple().exponent):
            side = ROUND_FLOOR if point.higher_is_riskier else ROUND_CEILING
            shown = shown.quantize(Decimal(1).scaleb(last_digit), side)
    return (
        f"{'≥' if point.higher_is_riskier else '≤'}\N{NO-BREAK SPACE}{words.value(shown, 'score')}"
    )
