"""The executive page and the full report of one month, or of one sample."""

import textwrap
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..core.falsification.across_sources import DirectionRow
from ..core.falsification.battery import TESTS
from ..core.monitoring.calendar import add_months, month_range
from ..core.operating.cutoffs import in_force
from ..core.policy import Policy
from ..core.protocol import CHECKS
from ..core.results import CheckName
from ..text import Language
from .answer import Answer, caveats, decided, halves_compared
from .canvas import Chart
from .charts import charts_of
from .dossier import Dossier
from .months import Months, loaded
from .operating import cutoff_advice
from .rendering import render
from .trends import Trends
from .wording import Words

_MOST_KEY_CHARTS = 3
_MONTHS_OF_TREND, _MONTHS_OF_INPUTS = 18, 6
_CHART_OF: dict[CheckName, str] = {
    "temporal": "periods",
    "stability": "bands",
    "permutation_p": "null",
}
_FAILURES_FIRST = ("failed", "inconclusive", "held", "not_run")
# What a sheet of A4 has left for sentences, in the widest of the page's fonts. A change to the page
# or to style.css moves it, and the browser test that counts sheets will tell.
_LINES, _LINE_LENGTH = 24, 100
_LONGEST_ANSWER = 1000
_DECISIONS_IN_BRIEF = 2


class Report:
    """The pages and the key charts of one dossier, in one language.

    Parameters
    ----------
    dossier : Dossier
        The records to write about.
    language : {"en", "pt"}
        English or Brazilian Portuguese.
    """

    def __init__(self, dossier: Dossier, language: Language) -> None:
        self.dossier, self.language = dossier, language
        self._words = words = Words(language, dossier.currency)
        self._answer = Answer(dossier.standing, words, advice=dossier.advice)
        self._trends: Trends | None = None
        if (timeline := dossier.timeline) and (judged := dossier.month):
            self._answer = Answer.of_month(timeline, dossier.standing, words)
            months = month_range(min(timeline.standings), judged.month)[-_MONTHS_OF_TREND:]
            assumptions = in_force(timeline.history.cutoffs, judged.assumptions)
            run = Months(timeline, months, words, assumptions, loaded(dossier.days, months))
            self._trends = Trends(run, self._answer.comparison)

    def pages(self) -> dict[str, str]:
        """Return the HTML of the executive page and of the full report, by file name."""
        context = self._about_the_result() | self._about_the_month()
        context |= self._on_one_sheet(context)
        return {
            f"{page}.{self.language}.html": render(page, self._words, **context)
            for page in ("executive", "report")
        }

    def key_charts(self) -> dict[str, str]:
        """Return up to three charts by title, as Markdown images that need no other file."""
        chosen = self._telling[:_MOST_KEY_CHARTS]
        return {chart.title: f"![{chart.title}]({chart.data_uri})" for chart in chosen}

    @cached_property
    def _charts(self) -> dict[str, Chart]:
        trends = self._trends
        over_time = trends.charts() if trends and len(trends.run.months) > 1 else {}
        return charts_of(self.dossier, self._words) | over_time

    @cached_property
    def _telling(self) -> list[Chart]:
        """The charts that say the most. That of a check which was not interpreted is left out."""
        result, charts = self.dossier.result, self._charts
        checks = sorted(map(result.check, _CHART_OF), key=lambda check: check.status != "failed")
        read = [_CHART_OF[check.name] for check in checks if check.status != "not_reached"]
        is_money = self.dossier.standing.lead.variant == "money"
        trends = ["recall", "amount_caught" if is_money else "auroc"]
        names = ["missing", *trends, "segments", *read[:1], "capture", *read[1:]]
        if result.verdict != "certified":
            names.remove("capture")
        if self.dossier.month and "auroc" in charts:
            names = [name for name in names if name != "periods"]
        return [charts[name] for name in names if name in charts]

    def _about_the_result(self) -> dict[str, Any]:
        dossier, words, result = self.dossier, self._words, self.dossier.result
        usual = Policy.for_mode(result.policy.mode).under(result.method_version)
        dates = words.days(result.counts.first_day, result.counts.last_day)
        asked = words.finding(result.missing.finding()) if result.missing else ""
        changed = "" if dossier.month else halves_compared(dossier, words)
        return {
            "dossier": dossier,
            "title": dossier.title,
            "result": result,
            "point": dossier.operating,
            "answer": self._answer,
            "sound": not dossier.standing.concerns,
            "dates": dates,
            "scope": words("scope.dated", dates=dates) if dates else words("scope.sample"),
            "changed": changed,
            "missing": "" if asked in self._answer.text else asked,
            "decisions_in_brief": _DECISIONS_IN_BRIEF,
            "notes": words.sentences(dossier.standing.notes),
            "declined": words.paragraph(f for f in result.caveats if f.code == "declined"),
            "caveats": [text for text in caveats(dossier, words) if text[1:] not in changed],
            "cutoff_advice": cutoff_advice(dossier, words),
            "charts": self._charts,
            "telling": self._telling[:2],
            "declared": CHECKS,
            "declared_tests": TESTS,
            "tests": sorted(result.falsification, key=lambda t: _FAILURES_FIRST.index(t.status)),
            "worst_directions": _worst_directions,
            "overridden": [name for name, value in result.policy if value != getattr(usual, name)],
        }

    def _about_the_month(self) -> dict[str, Any]:
        dossier, trends, judged = self.dossier, self._trends, self.dossier.month
        if not (trends and judged):
            return {"month": None, "versions": (), "decided": (), "inputs": (), "trends": None}
        timeline, month = trends.run.timeline, judged.month
        fell = dossier.standing.has("degradation", "unrecovered", "segment_blind")
        return {
            "month": judged,
            "course": timeline.courses.get(month),
            "before": max((each for each in timeline.judgements if each < month), default=None),
            "after": add_months(month, 1) if dossier.has_next else None,
            "versions": timeline.history.protocols,
            "decided": decided(timeline, month, self._words),
            "trends": trends,
            "inputs": [*trends.run.input_grids(_MONTHS_OF_INPUTS)] if fell else [],
        }

    def _on_one_sheet(self, context: dict[str, Any]) -> dict[str, Any]:
        """Choose the further sentences of the executive page. The rest stand in the full report."""
        dossier, answer = self.dossier, self._answer
        signed = context["decided"][:_DECISIONS_IN_BRIEF]
        names = (dossier.title, dossier.result.no_selection_bias_declared_by * 2)
        subject = (
            dossier.file.name if dossier.file else dossier.month and dossier.month.model_version
        )
        always = [
            *names,
            subject or "",
            answer.text[:_LONGEST_ANSWER],
            answer.step,
            context["changed"],
        ]
        always += [context["declined"], context["missing"]]
        always += [self._trends.part_name] if self._trends and self._trends.part else []
        always += [*(each.lead for each in (*answer.others, *signed))]
        wanted = [each.text for each in (*answer.others, *answer.suggestions(brief=True))]
        wanted += [context["cutoff_advice"] or ""] if context["sound"] else []
        wanted += [*context["notes"], *(each.text for each in signed), *context["caveats"]]
        room, fits = _LINES - sum(map(_lines, always)), set()
        is_crowded = room < _LINES / 4  # The page is then set in smaller type.
        for text in wanted:
            if (needed := _lines(text)) <= room:
                room -= needed
                fits.add(text)
        return {"fits": fits, "is_crowded": is_crowded, "longest_answer": _LONGEST_ANSWER}


def _lines(text: str) -> int:
    """Capitals, which users' names are often written in, take a quarter more room."""
    capitals = sum(map(str.isupper, text)) / max(len(text), 1)
    return len(textwrap.wrap(text, int(_LINE_LENGTH / (1 + capitals / 4))))


def _worst_directions(directions: Sequence[DirectionRow], most: int) -> list[DirectionRow]:
    """Return every direction that failed, and the next worst until there are `most`."""
    ranked = sorted(directions, key=lambda r: (_FAILURES_FIRST.index(r.status), -r.drop.estimate))
    return ranked[: max(most, sum(row.status == "failed" for row in ranked))]
