"""Cutting parsed tables into months and model versions, and joining scores to outcomes."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ..columns import Columns
from ..policy import Policy


def in_days(moments: pd.Series, first: date, end: date, time_zone: str) -> pd.Series:
    """Tell which moments lie from the day `first` up to, but not on, the day `end`."""
    # A date column has a zone if it also serves as scored_at.
    zone = None if moments.dt.tz is None else ZoneInfo(time_zone)
    low, high = (datetime.combine(day, time(), zone) for day in (first, end))
    if zone:
        low, high = low.astimezone(UTC), high.astimezone(UTC)
    return (moments >= low) & (moments < high)


def require_few_undated(source: pd.DataFrame, columns: Columns, policy: Policy) -> None:
    """No month's gate sees these rows, so they are held against the whole source."""
    dates = {"rows": source[columns.date]}
    if columns.outcome in source:
        dates["events"] = source.loc[source[columns.outcome] == 1, columns.date]
    for what, among in dates.items():
        if (undated := int(among.isna().sum())) > policy.max_left_out * len(among):
            raise InputError(
                f"{undated} of {len(among)} {what} have a blank {columns.date!r}, so they belong "
                f"to no month. That is over policy.max_left_out ({policy.max_left_out:.1%}). "
                "Fill the dates in at the source."
            )


def main_version(frame: pd.DataFrame, columns: Columns) -> str | None:
    if columns.model_version is None:
        return None
    scored = frame[frame[columns.score].notna()]
    used = weights(scored, columns).groupby(scored[columns.model_version]).sum()
    return str(max(used.index[used == used.max()])) if len(used) else None


def weights(frame: pd.DataFrame, columns: Columns) -> pd.Series:
    """Return the cases that each row stands for. An outcome that matched no score has none."""
    return frame[columns.weight].fillna(0.0) if columns.weight else pd.Series(1.0, frame.index)


def of_version(
    frame: pd.DataFrame, columns: Columns, version: str | None, *, main: str | None
) -> pd.DataFrame:
    """A row with no version or no score counts for the month's `main` one, so that it is seen."""
    if columns.model_version is None:
        return frame
    used = frame[columns.model_version].where(frame[columns.score].notna())
    wanted = (used == version).fillna(False) | (used.isna() & (version == main))
    return frame if wanted.all() else frame[wanted]


def require_absence_declared(
    scores: pd.DataFrame, outcomes: pd.DataFrame, columns: Columns
) -> None:
    """A list of events says nothing of the other cases, unless the user says what absence means."""
    listed = outcomes[columns.outcome].dropna()
    absent = int((~is_among(scores[columns.case_id], outcomes[columns.case_id])).sum())
    if absent and len(listed) and (listed == 1).all():
        raise InputError(
            f"The outcomes table lists only events, and {absent} scored cases are not in it. "
            "If a case that is absent is a non-event, set data.absent_is_non_event: true."
        )


def is_among(ids: pd.Series, others: pd.Series) -> pd.Series:
    """A blank id matches nothing. Arrow does this much faster than `Series.isin`."""
    found = pc.is_in(pa.array(ids), value_set=pa.array(others), skip_nulls=True)
    return pd.Series(found.to_numpy(zero_copy_only=False), index=ids.index)


def one_row_per_case(outcomes: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """A case that is listed again is an event if any row says so, known at the earliest of them."""
    ids = outcomes[columns.case_id]
    repeated = ids.notna() & ids.duplicated(keep=False)
    if not repeated.any():
        return outcomes
    times = [name for name in (columns.outcome_at, columns.date) if name in outcomes]
    ranked = outcomes[repeated].sort_values(
        [columns.outcome, *times], ascending=[False, *(True for _ in times)]
    )
    return outcomes.drop(ranked.index[ranked[columns.case_id].duplicated()])


def repeated_ids(scores: pd.DataFrame, columns: Columns) -> list[str]:
    """Return the cases that one model version scored twice. Nothing says which score to keep."""
    if columns.case_id is None:
        return []
    ids = scores[columns.case_id]
    again = scores.duplicated([name for name in (columns.case_id, columns.model_version) if name])
    return sorted(ids[again].dropna().unique())


def join_outcomes(
    scores: pd.DataFrame, outcomes: pd.DataFrame, columns: Columns, *, absent_is_non_event: bool
) -> pd.DataFrame:
    """An outcome with no score comes out with a blank one, so that the gate counts it."""
    key = columns.case_id
    scored = is_among(outcomes[key], scores[key])
    carried = [name for name in outcomes if name == key or name not in scores]
    joined = scores.merge(outcomes.loc[scored, carried], on=key, how="left")
    if absent_is_non_event:
        absent = joined[key].notna() & ~is_among(joined[key], outcomes[key])
        joined.loc[absent, columns.outcome] = 0.0
    unscored = outcomes[~scored]
    blank = joined.iloc[:0].reindex(unscored.index).assign(**dict(unscored.items()))
    return pd.concat([joined, blank], ignore_index=True) if len(blank) else joined


def as_known_by(frame: pd.DataFrame, columns: Columns, moment: datetime | None) -> pd.DataFrame:
    """Hide the labels that arrived after `moment`. Until then, such a case showed no event."""
    known = columns.outcome_at
    if moment is None or known is None or not (later := frame[known] > moment).any():
        return frame
    hidden = {
        columns.outcome: frame[columns.outcome].mask(later, 0.0),
        known: frame[known].mask(later),
    }
    return frame.assign(**hidden)


def stack_window(months: Sequence[pd.DataFrame], columns: Columns) -> pd.DataFrame:
    """Every month holds the same undated outcomes with no score, so a window takes them once."""
    *earlier, last = months
    dated = [f.dropna(subset=columns.date) if f[columns.date].hasnans else f for f in earlier]
    return pd.concat([*dated, last], ignore_index=True)
