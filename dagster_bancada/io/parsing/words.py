"""Comparing words as people mean them, and the words that stand for "no value"."""

import unicodedata

# What databases, spreadsheets and data tools write for a missing value. No id looks like these.
NULL_MARKERS = ("", "NULL", "null", "(null)", "\\N", "NaN", "nan", "<NA>", "N/A", "#N/A", "#N/D")
# In a number or a date these are blanks too, whereas "NA" may well be a source or a customer.
BLANK_MARKERS = (
    *NULL_MARKERS,
    *("NA", "na", "n/a", "N/D", "n/d", "NAN", "NaT", "Null", "None", "none"),
    *("-", "--", "\u2013", "\u2014", "."),
)
PADDING = " \t\r\n\u00a0\u2007\u2009\u202f\u200b\u200e\u200f\ufeff"


def fold(text: str) -> str:
    """The text without its case, accents, padding and invisible characters."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    return " ".join(text.casefold().split())


def quoted(value: object) -> str:
    """Quote a user's value for a message, shortened and with control characters escaped."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def option(field: str) -> str:
    """Name a reading option as a flag and as a YAML setting."""
    flag = field.replace("_", "-").replace("labels", "label").replace("scores", "score")
    return f"--{flag} (in YAML, read.{field})"
