"""From a dossier to pages."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from dagster_bancada.core import policy
from dagster_bancada.core.monitoring.alerts import Alert
from dagster_bancada.core.monitoring.months import MonthResult
from dagster_bancada.core.monitoring.rounds import ProtocolVersion
from dagster_bancada.core.monitoring.standing import Standing
from dagster_bancada.text import Language

from . import battery
from .charts import all_charts, for_one_row, most_telling
from .cutoffs import write_cutoff
from .dossier import Dossier
from .executive import fit, shorten
from .history_chart import by_month
from .story import caveats, tell
from .timeline import timeline
from .wording import Words

_MOST_KEY_CHARTS = 3


class Report:
    """A dossier in one language. The pages and the key charts share each drawing."""

    def __init__(self, dossier: Dossier, language: Language) -> None:
        currency = dossier.operating.assumptions.currency if dossier.operating else None
        self.dossier = dossier
        self._words = Words(language, currency)
        self._charts = all_charts(dossier, self._words)

    def pages(self) -> dict[str, str]:
        """The executive page and the full report, by file name. Each links to the other."""
        dossier, words = self.dossier, self._words
        result, month = dossier.result, dossier.month
        story = tell(dossier.standing, result, words)
        beside = caveats(dossier, words)
        lists = {"why": story.why, "failures": battery.failures(result, words), "caveats": beside}
        context = {
            "dossier": dossier,
            "title": dossier.title,
            "result": result,
            "month": month,
            "point": dossier.operating,
            "versions": dossier.versions,
            "story": story,
            "caveats": beside,
            "tests": battery.failures_first(result),
            "fitted": fit(dossier, story, lists),
            "entries": dossier.entries,
            "charts": self._charts,
            "telling": for_one_row(result, self._charts),
            "overridden": _overridden(result.policy),
            "lacks": partial(battery.lacks, words=words),
            "cutoff": partial(write_cutoff, words=words),
        }
        return {
            f"{page}.{words.language}.html": _render(page, words, context)
            for page in ("executive", "report")
        }

    def key_charts(self) -> dict[str, str]:
        """Up to three charts by title, each a Markdown image that holds its own drawing."""
        names = most_telling(self.dossier.result, self._charts)[:_MOST_KEY_CHARTS]
        chosen = [self._charts[name] for name in names]
        return {chart.title: f"![{chart.title}]({chart.data_uri})" for chart in chosen}


def render_index(
    title: str,
    results: Sequence[MonthResult],
    alerts: Sequence[Alert],
    versions: Sequence[ProtocolVersion],
    language: Language,
    languages: Sequence[Language] = (),
    *,
    standings: Mapping[str, Standing] | None = None,
) -> str:
    """A model's months, linked to their reports in each of `languages` (by default, its own)."""
    words = Words(language)
    entries = timeline(results, alerts, standings or {})
    chart = by_month(entries, words)
    latest = max(results, key=lambda result: result.month, default=None)
    standing = next((entry.standing for entry in reversed(entries) if entry.judged), None)
    context = {
        "title": title,
        "entries": entries,
        "versions": versions,
        "latest": latest,
        "story": latest and standing and tell(standing, latest.result, words),
        "languages": list(dict.fromkeys(languages or [language])),
        "charts": {"by_month": chart} if chart else {},
    }
    return _render("index", words, context)


def _overridden(applied: policy.Policy) -> list[str]:
    usual = policy.Policy.for_mode(applied.mode)
    return [name for name, value in applied if value != getattr(usual, name)]


def _render(page: str, words: Words, context: dict[str, Any]) -> str:
    template = _templates().get_template(f"{page}.html")
    return template.render(context, t=words, n=words.value, span=words.span, lang=words.language)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {
        "constants": policy,
        "worst_directions": battery.worst_directions,
    }
    templates.filters |= {"shorten": shorten, "flags_as_code": _flags_as_code}
    return templates


def _flags_as_code(text: str) -> Markup:
    """A browser would otherwise break a line inside `--review-cost`."""
    escaped = str(escape(text))  # As Markup, it would escape the tags added below too.
    return Markup(
        re.sub(r"(?<!\S)--[a-z][a-z-]{,30}", r'<code class="nowrap">\g<0></code>', escaped)
    )
