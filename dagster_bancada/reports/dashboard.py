"""A model's dashboard, and the pack that shows a committee some months of several models."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from ..core.monitoring.calendar import add_months, month_of, month_range
from ..core.monitoring.days import Days
from ..core.monitoring.incidents import Incident
from ..core.monitoring.timeline import Timeline
from ..core.operating import Assumptions
from ..core.records import Finding
from ..text import Language
from .answer import Answer, Said, decided, signed_in, taken
from .months import Months, loaded
from .rendering import index_name, render
from .trends import Trends, scores_against_baseline
from .wording import Words

_MONTHS_OF_TREND = 24
_MONTHS_OF_NEWS, _MOST_NEWS = 6, 3
_MONTHS_OF_A_PACK_S_TREND = 12


@dataclass(frozen=True)
class Subject:
    """What pages read of one model."""

    name: str
    timeline: Timeline
    assumptions: Assumptions
    days: Mapping[str, Days]

    @property
    def months(self) -> list[str]:
        """The months from the first of which anything is known, up to yesterday's."""
        timeline = self.timeline
        known = {*timeline.standings, *self.days}
        yesterday = min(month_of(timeline.today - timedelta(days=1)), timeline.last_month)
        return month_range(min(known), max(yesterday, *timeline.judgements, "")) if known else []

    def run(self, months: Sequence[str], language: Language) -> Months:
        words = Words(language, self.assumptions.currency)
        return Months(self.timeline, months, words, self.assumptions, self.days)


def render_index(
    name: str,
    timeline: Timeline,
    languages: Sequence[Language],
    *,
    assumptions: Assumptions,
    outlook: Sequence[Finding] = (),
    days: Mapping[str, Days] | None = None,
) -> dict[str, str]:
    """Return the HTML of a model's dashboard in each language, by file name.

    Parameters
    ----------
    name : str
        The model's name.
    timeline : Timeline
        Its history as it stands today.
    languages : sequence of {"en", "pt"}
        The first is that of `index.html`.
    assumptions : Assumptions
        The currency, and the cut-offs with the days on which they changed.
    outlook : sequence of Finding, optional
        What the latest watch and look found, or why there is none.
    days : mapping of str to Days, optional
        The daily summaries by month. They give the single days, and the inputs.
    """
    subject = Subject(name, timeline, assumptions, {} if days is None else days)
    months = subject.months[-_MONTHS_OF_TREND:]
    subject = replace(subject, days=loaded(subject.days, months))
    latest, pages = timeline.final.get(timeline.standing.month or ""), {}
    caveats = latest.result.caveats if latest else ()
    for language in languages:
        run = subject.run(months, language)
        answer = Answer.of_today(timeline, run.words)
        pages[index_name(language, languages)] = render(
            "index",
            run.words,
            title=name,
            languages=languages,
            outlook=outlook,
            news=_news(run),
            declined=run.words.paragraph(each for each in caveats if each.code == "declined"),
            caveats=[run.words.finding(each) for each in caveats if each.code != "declined"],
            scores=scores_against_baseline(run),
            **_shown(run, answer, subject.run(subject.months, language)),
        )
    return pages


def render_pack(
    subjects: Sequence[Subject], first: str, last: str, now: datetime, language: Language
) -> str:
    """Return one printable page about some models, from the month `first` to the month `last`."""
    words, chapters = Words(language), []
    for given in subjects:
        timeline, known = given.timeline, given.months
        subject = replace(given, days=loaded(given.days, [first, last]))
        period = subject.run([month for month in known if first <= month <= last], language)
        since = min(first, add_months(last, 1 - _MONTHS_OF_A_PACK_S_TREND))
        run = subject.run([month for month in known if since <= month <= last], language)
        judged = [timeline.final[month] for month in period.months if month in timeline.final]
        standing = timeline.standings[judged[-1].month] if judged else None
        answer = Answer.of_month(timeline, standing, run.words) if standing else None
        limits: dict[str, list[str]] = {}
        for each in judged:
            for caveat in each.result.caveats:
                limits.setdefault(caveat.code, []).append(each.month)
        latest = {caveat.code: caveat for each in judged for caveat in each.result.caveats}
        steady = [c for m, c in timeline.courses.items() if m in period.months and not c.is_open]
        shown = _shown(run, answer, period) | {
            "title": subject.name,
            "judged": judged[-1] if judged else None,
            "tabled": next((each for each in reversed(judged) if each.tables), None),
            "signed_in": partial(signed_in, timeline, words=run.words),
            "rulings": Counter(timeline.standings[each.month].ruling for each in judged),
            "visible_drop": max((each.visible_drop or 0 for each in steady), default=None),
            "unjudged": [m for m in month_range(first, last) if m not in timeline.final],
            "limits": [(latest[code], sorted({*months})) for code, months in limits.items()],
        }
        chapters.append(shown | {"html": render("chapter", run.words, **shown)})
    title = words("pack.title", months=words.months(first, last))
    return render("pack", words, title=title, chapters=chapters, now=now)


def _shown(run: Months, answer: Answer | None, listed: Months) -> dict[str, Any]:
    """Charts cover the months of `run`, and lists those of `listed`."""
    trends, timeline = Trends(run, answer.comparison if answer else None), run.timeline
    return {
        "timeline": timeline,
        "answer": answer,
        "run": run,
        "listed": listed,
        "trends": trends,
        "charts": trends.charts(),
        "decided_in": partial(decided, timeline, words=run.words),
        "taken_by": partial(_taken_by, timeline, words=run.words),
    }


def _taken_by(timeline: Timeline, incident: Incident, words: Words) -> list[Said]:
    """Return everyone who took an incident, even if that has since run out."""
    return [
        taken(each, words)
        for each in timeline.history.decisions.acknowledgements
        if each.month in incident.months
        and (each.through if incident.kind == "degradation" else incident.kind in each.alerts)
    ]


def _news(run: Months) -> list[Said]:
    """Return what happened lately and is no open concern, the latest first."""
    words, since = run.words, run.months[-_MONTHS_OF_NEWS:][:1]
    news = [(month_of(each.day), Said("info", "", each.text)) for each in run.changes]
    for each in run.incidents:
        # A warning that was borne out lives on as the degradation.
        is_confirmed = each.kind == "early_warning" and each.end and not each.end.pages
        if each.end and run.has_paged(each) and not is_confirmed:
            when = words.months(min(each.months), max(each.months))
            lead = words("news.over", when=when, what=run.headline(each))
            said = each.end if each.kind in ("degradation", "early_warning") else each.latest
            news.append((each.end.month, Said("info", lead, words.paragraph(said.findings[:1]))))
    news.sort(key=lambda item: item[0], reverse=True)
    return [said for month, said in news if month >= since[0]][:_MOST_NEWS]
