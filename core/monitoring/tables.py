"""Cutting parsed tables into months and model versions, and joining scores to outcomes."""

import pandas as pd

from ..columns import Columns
from ..errors import InputError
from .calendar import bounds


def in_month(moments: pd.Series, month: str, time_zone: str) -> pd.Series:
    if moments.dt.tz is not None:  # The column also serves as scored_at.
        moments = moments.dt.tz_convert(time_zone).dt.tz_localize(None)
    return moments.between(*bounds(month), inclusive="left")


def main_version(frame: pd.DataFrame, columns: Columns) -> str | None:
    if columns.model_version is None:
        return None
    used = frame[columns.model_version].value_counts()
    return str(max(used.index[used == used.max()])) if len(used) else None


def of_version(
    frame: pd.DataFrame, columns: Columns, version: str | None, *, main: str | None
) -> pd.DataFrame:
    """A row with no version, as unscored rows often are, counts for the month's `main` one."""
    if columns.model_version is None:
        return frame
    used = frame[columns.model_version]
    wanted = (used == version).fillna(False) | (used.isna() & (version == main))
    return frame[wanted]


def join_outcomes(
    scores: pd.DataFrame, outcomes: pd.DataFrame, columns: Columns, *, absent_is_non_event: bool
) -> pd.DataFrame:
    """A case listed twice comes out twice, and the gate then refuses the month for it."""
    key, outcome = columns.case_id, columns.outcome
    carried = [name for name in outcomes if name == key or name not in scores]
    listed = outcomes.loc[outcomes[key].notna(), carried]
    found = "found " + " ".join([*scores, *listed])  # Longer than any column's name.
    joined = scores.merge(listed, on=key, how="left", indicator=found)
    absent = (joined.pop(found) == "left_only") & joined[key].notna()
    if absent_is_non_event:
        joined.loc[absent, outcome] = 0.0
    elif absent.any() and (listed[outcome] == 1).any() and not (listed[outcome] == 0).any():
        raise InputError(
            f"The outcomes table lists only events, and {int(absent.sum())} scored cases are not in "
            "it. If a case that is absent is a non-event, set data.absent_is_non_event: true."
        )
    return joined


def with_unscored(joined: pd.DataFrame, unscored: pd.DataFrame) -> pd.DataFrame:
    """Outcomes that match no score become rows with a blank score, which the gate counts."""
    if unscored.empty:
        return joined
    blank = joined.iloc[:0].reindex(unscored.index).assign(**dict(unscored.items()))
    return pd.concat([joined, blank], ignore_index=True)
