"""Numbers in flags, which may be typed as they are in files: 12.50, 12,50 or 80%."""

from contextlib import suppress

import typer


def number(text: str) -> float:
    """Read a flag's number. A lone point is always a decimal point."""
    with suppress(ValueError):
        return float(text)
    return _as_in_a_file(text, "Write it with no thousands separator, as in 1250 or 12.5.")


def whole_number(text: str) -> int:
    """Read a flag's count. 10.000 is refused, since it could mean ten or ten thousand."""
    with suppress(ValueError):
        return int(text)
    cure = "Write a whole number with digits only, as in 10000."
    value = _as_in_a_file(text, cure)
    if not value.is_integer():
        raise typer.BadParameter(f"{text!r} has decimals. {cure}")
    return int(value)


def number_or_word(text: str) -> str:
    """Rewrite a number with a decimal comma, for a setting that also takes words."""
    return str(number(text)) if "," in text else text


def _as_in_a_file(text: str, cure: str) -> float:
    import pandas as pd

    from ..errors import InputError
    from ..io.parsing import parse_table

    with suppress(InputError):
        value = parse_table(pd.DataFrame({"flag": [text]}), {"flag": "amount"}).frame["flag"][0]
        if pd.notna(value):
            return float(value)
    raise typer.BadParameter(f"{text!r} is not clearly a number. {cure}")
