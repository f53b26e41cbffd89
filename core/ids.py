"""Number a column of ids. Ids that are all digits are sorted as numbers, which beats hashing."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .estimators.arrays import Codes, distinct, stable_order

_MOST_DIGITS = 17


def codes_in_text_order(ids: pd.Series) -> Codes:
    """Return each id's place among the distinct ids, sorted as text, or -1 for a blank.

    Examples
    --------
    >>> codes_in_text_order(pd.Series(["9", "10", None, "9"], dtype="string")).tolist()
    [1, 0, -1, 1]
    """
    keys = _digit_keys(ids)
    if keys is None:
        return np.asarray(pd.factorize(ids, sort=True)[0])
    order = stable_order(keys)
    keys = keys[order]
    codes = np.empty(len(keys), np.int32)
    codes[order] = np.cumsum(np.r_[keys[0] > 0, keys[1:] != keys[:-1]], dtype=np.int32) - 1
    return codes


def repeats_among(ids: pd.Series) -> int:
    """Count the ids that repeat an earlier one. None may be blank."""
    keys = _digit_keys(ids)
    return len(ids) - (ids.nunique() if keys is None else len(distinct(keys)))


def _digit_keys(ids: pd.Series) -> Codes | None:
    """Numbers that sort as the ids do as text, with 0 for a blank. None unless all are digits."""
    text = pa.array(ids)
    if not text.null_count < len(text) or not pc.all(pc.ascii_is_decimal(text)).as_py():
        return None
    length = pc.binary_length(text).fill_null(0).to_numpy()
    longest = int(length.max())
    if longest > _MOST_DIGITS:
        return None
    # Padding on the right gives the order of text, and the length then tells "1" from "10".
    scale = 10 ** np.arange(longest, -1, -1, dtype=np.int64) * (longest + 1)
    keys: Codes = text.cast(pa.int64()).fill_null(0).to_numpy() * scale[length] + length
    return keys
