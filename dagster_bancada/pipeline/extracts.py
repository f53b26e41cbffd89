"""One month's scores, and the outcomes that belong to them, cut from their sources."""

from dataclasses import dataclass

import pandas as pd

from ..core.columns import Columns
from ..core.monitoring.tables import (
    in_month,
    is_among,
    require_absence_declared,
    require_few_undated,
)
from ..core.records import Finding
from ..errors import InputError
from ..settings import TwoTables
from .feeds import Feed
from .model import Model


@dataclass(frozen=True)
class Extract:
    frame: pd.DataFrame
    notes: tuple[str, ...]
    caveats: tuple[Finding, ...]


def extract_scores(model: Model, month: str, columns: Columns, feed: Feed) -> Extract:
    """With one table, the outcomes come along."""
    kinds, date = columns.kinds(), str(columns.date)
    if isinstance(model.settings.data, TwoTables):
        kinds = {n: k for n, k in kinds.items() if n not in (columns.outcome, columns.outcome_at)}
    parsed = feed.read(kinds, month, date)
    dates = parsed.frame[date]
    inside, undated = in_month(dates, month, model.settings.time_zone), int(dates.isna().sum())
    caveats = []
    if undated:
        needed = {name: kinds[name] for name in (date, columns.outcome) if name in kinds}
        source = parsed.frame if feed.by_month else feed.read(needed, month).frame
        require_few_undated(source, columns, model.setup(month).protocol.policy)
        caveats.append(Finding.of("undated_rows", rows=undated))
    if feed.by_month and (strays := int((~inside).sum()) - undated):
        caveats.append(Finding.of("rows_outside_month", rows=strays))
    return Extract(parsed.frame[inside].reset_index(drop=True), parsed.notes, tuple(caveats))


def extract_outcomes(
    model: Model, month: str, columns: Columns, scores: pd.DataFrame, feed: Feed, scores_feed: Feed
) -> Extract:
    """The outcomes of the month's scored cases, and those of the month that match no score."""
    data, key, date = model.settings.data, str(columns.case_id), str(columns.date)
    assert isinstance(data, TwoTables)
    listed_only = data.listed_is_event
    if not listed_only and feed.has(columns.outcome) is False:
        raise InputError(
            f"The outcomes table has no column {columns.outcome!r}. Check the name or, if every "
            "case that the table lists is an event, set data.listed_is_event: true."
        )
    dated = bool(feed.has(date))
    wanted = (key, None if listed_only else columns.outcome, columns.outcome_at, dated and date)
    kinds = {name: kind for name, kind in columns.kinds().items() if name in wanted}
    parsed = feed.read(kinds, month)
    outcomes, caveats = parsed.frame, []
    if listed_only:
        outcomes = outcomes.assign(**{columns.outcome: 1.0})
    if not data.absent_is_non_event:
        require_absence_declared(scores, outcomes, columns)
    if not dated:
        outcomes = outcomes.assign(**{date: scores[date].iloc[:0].reindex(outcomes.index)})

    scored = is_among(outcomes[key], scores[key])
    unscored = outcomes[~scored]
    if feed.by_month:
        unscored = unscored.assign(**{date: unscored[date].fillna(scores[date].min())})
    else:
        undated = unscored[date].isna()
        unscored = unscored[undated | in_month(unscored[date], month, model.settings.time_zone)]
        if scores_feed.by_month and undated.any():
            unscored = unscored[unscored[date].notna()]
            caveats.append(Finding.of("unscored_outcomes_uncounted"))
        elif not scores_feed.by_month and len(unscored):
            every_id = scores_feed.read({key: "id"}, month).frame[key]
            unscored = unscored[~is_among(unscored[key], every_id)]
        if rows := int(unscored[date].isna().sum()):
            caveats.append(Finding.of("unscored_outcomes_undated", rows=rows))
    frame = pd.concat([outcomes[scored], unscored], ignore_index=True)
    return Extract(frame, parsed.notes, tuple(caveats))
