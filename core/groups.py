"""From a column of ids to groups, the units that intervals and shuffles take as independent."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import special

from .columns import Columns
from .estimators.arrays import Codes, Flags, Floats, distinct, stable_order
from .estimators.cases import Cases
from .estimators.placements import mid_weights
from .screening import day_numbers

_MOST_DIGITS = 17
# A shared id holds these shares of an outcome's rows, and this many times the usual id's rows.
_SHARE_OF_NON_EVENTS, _SHARE_OF_EVENTS, _TIMES_THE_USUAL = 0.1, 0.2, 10
_FEWEST_DAYS = 10
_LEAST_SPREAD = 0.6


def group_codes(named: Codes) -> Codes:
    """Number the groups from 0. A row with no group (-1) is a group of its own."""
    blank = named < 0
    present = np.bincount(named[~blank], minlength=1) > 0
    codes: Codes = (np.cumsum(present, dtype=np.int32) - 1)[named]
    codes[blank] = present.sum() + np.arange(blank.sum())
    return codes


def groups_of_rows(frame: pd.DataFrame, columns: Columns) -> Codes:
    """Number the groups of all a parsed table's rows, with or without a score and an outcome."""
    if columns.group is None or columns.group not in frame:
        return np.arange(len(frame))
    named = pd.factorize(frame[columns.group])[0]
    others = named[frame[columns.outcome].ne(1)] if columns.outcome in frame else named
    for code in _dominant(others, _SHARE_OF_NON_EVENTS):
        dated = columns.date is not None and columns.date in frame
        if _lasts(named == code, day_numbers(frame[columns.date]) if dated else None):
            named[named == code] = -1
    return group_codes(named)


def shared_ids(cases: Cases, day: Floats | None) -> Flags:
    """Mark the cases whose id stands for many people, as that of a guest checkout does.

    Such an id dwarfs the others, and is in use for many days. So may a fraud ring's, but that has
    few non-events, and its events score alike. The scores ascend, and a blank id is -1.
    """
    shared = np.zeros(len(cases), np.bool_)
    everyday = _dominant(cases.group[~cases.event], _SHARE_OF_NON_EVENTS)
    for code in np.union1d(everyday, _dominant(cases.group[cases.event], _SHARE_OF_EVENTS)):
        own = cases.group == code
        if _lasts(own, day) and (code in everyday or _events_differ(cases, own)):
            shared |= own
    return shared


def _dominant(named: Codes, share: float) -> Codes:
    rows = np.bincount(named + 1, minlength=1)[1:]
    if rows.max(initial=0) < max(share * len(named), 1):
        return np.empty(0, np.intp)
    usual = np.median(np.r_[rows[rows > 0], np.ones(np.count_nonzero(named < 0))])
    return np.flatnonzero(rows >= max(share * len(named), _TIMES_THE_USUAL * usual))


def _lasts(own: Flags, day: Floats | None) -> bool:
    if day is None:
        return True
    days, all_days = (len(np.unique(each[~np.isnan(each)])) for each in (day[own], day))
    return days >= min(_FEWEST_DAYS, all_days / 2)


def _events_differ(cases: Cases, own: Flags) -> bool:
    """Tell whether some cases' events spread down the ranking about as widely as the others'."""
    quantile = special.ndtri(mid_weights(cases.score)[cases.event] / len(cases))
    own = own[cases.event]
    return bool(quantile[own].std() > _LEAST_SPREAD * quantile[~own].std())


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
