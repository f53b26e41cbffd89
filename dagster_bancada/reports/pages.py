"""Rendering the executive page, the full report and the index from their templates."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from dagster_bancada.core import policy
from dagster_bancada.core.falsification.battery import TESTS
from dagster_bancada.core.monitoring.alerts import Alert
from dagster_bancada.core.monitoring.decisions import NO_DECISIONS, Decisions
from dagster_bancada.core.monitoring.months import MonthResult
from dagster_bancada.core.monitoring.overview import next_steps
from dagster_bancada.core.monitoring.rounds import ProtocolVersion
from dagster_bancada.core.monitoring.standing import Standing
from dagster_bancada.core.protocol import CHECKS
from dagster_bancada.core.records import Finding, Interval
from dagster_bancada.core.results import Result
from dagster_bancada.text import Language

from . import battery, periods
from .charts import all_charts, for_one_row, most_telling
from .cutoffs import write_cutoff
from .decided import decided, in_brief
from .diagnosis_charts import segment_name
from .dossier import Dossier
from .executive import fit
from .history_chart import by_month
from .story import Story, tell
from .timeline import timeline
from .wording import Words

_MOST_KEY_CHARTS = 3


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
        currency = dossier.operating.assumptions.currency if dossier.operating else None
        self.dossier, self.language = dossier, language
        self._words = Words(language, currency)
        self._charts = all_charts(dossier, self._words)

    def pages(self) -> dict[str, str]:
        """Return the HTML of the executive page and of the full report, by file name."""
        dossier, words = self.dossier, self._words
        result, month = dossier.result, dossier.month
        story = tell(dossier, words)
        said = decided(dossier.decisions, month.month if month else None, words)
        telling = for_one_row(result, self._charts)
        context = _about(dossier, story, words) | {
            "declared": CHECKS,
            "declared_tests": TESTS,
            "decided": said,
            "decided_in_brief": in_brief(said),
            # A report is written again for its own month's decisions only.
            "decided_in": lambda _: (),
            "tests": battery.failures_first(result),
            "fitted": fit(dossier, story, telling, words),
            "entries": dossier.entries,
            "charts": self._charts,
            "telling": telling,
            "halves": periods.two_periods(result, words),
            "compared": periods.against_reference(month, words),
            "overridden": _overridden(result),
            "segment_name": partial(segment_name, words=words),
            "lacks": partial(battery.lacks, words=words),
            "cutoff": partial(write_cutoff, words=words),
        }
        return {
            f"{page}.{words.language}.html": render(page, words, context)
            for page in ("executive", "report")
        }

    def key_charts(self) -> dict[str, str]:
        """Return up to three charts by title, as Markdown images that need no other file."""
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
    decisions: Decisions = NO_DECISIONS,
    outlook: Sequence[Finding] = (),
) -> str:
    """Return the HTML of the page that lists a model's months.

    Parameters
    ----------
    title : str
        The model's name.
    results : sequence of MonthResult
        The latest result of each month, in any order.
    alerts : sequence of Alert
        The alerts to show beside their months.
    versions : sequence of ProtocolVersion
        The protocol and its amendments.
    language : {"en", "pt"}
        The language of this page.
    languages : sequence of {"en", "pt"}, optional
        The languages of the reports to link to. The default is that of this page.
    standings : mapping of str to Standing, optional
        Each month's standing. The default follows from `results`, and knows of no early notice.
    decisions : Decisions, optional
        The acknowledgements and signatures to show beside their months.
    outlook : sequence of Finding, optional
        What the latest look at the young labels found, or why there is none.
    """
    words = Words(language)
    entries = timeline(results, alerts, standings or {})
    chart = by_month(entries, words)
    latest = max(results, key=lambda result: result.month, default=None)
    context: dict[str, Any] = {
        "title": title,
        "entries": entries,
        "versions": versions,
        "latest": latest,
        "outlook": outlook,
        "decided_in": partial(decided, decisions, words=words),
        "languages": list(dict.fromkeys(languages or [language])),
        "charts": {"by_month": chart} if chart else {},
    }
    ahead = [entry for entry in entries if latest is None or entry.month > latest.month]
    standing = None
    if latest:
        dossier = Dossier(
            result=latest.result,
            title=title,
            month=latest,
            history=results,
            standings=standings or {},
            versions=versions,
            round=latest.round,
            package_version=latest.package_version,
        )
        standing = dossier.standing
        context |= _about(dossier, tell(dossier, words), words)
    steps = next_steps(standing, (each.standing for each in ahead if each.standing), language)
    return render("index", words, context | {"ahead": ahead, "steps": steps})


def _about(dossier: Dossier, story: Story, words: Words) -> dict[str, Any]:
    result, month = dossier.result, dossier.month
    dates = periods.judged_period(result, month, words).dates
    return {
        "dossier": dossier,
        "title": dossier.title,
        "result": result,
        "month": month,
        "point": dossier.operating,
        "versions": dossier.versions,
        "story": story,
        "periods": periods.leading_periods(result, month, words),
        "scope": words("scope.dated", dates=dates) if dates else words("scope.sample"),
    }


def _overridden(result: Result) -> list[str]:
    usual = policy.Policy.for_mode(result.policy.mode).under(result.method_version)
    return [name for name, value in result.policy if value != getattr(usual, name)]


def render(page: str, words: Words, context: dict[str, Any]) -> str:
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
        "quotable_auroc": periods.quotable_auroc,
        "own_auroc": periods.own_auroc,
        "window_auroc": periods.window_auroc,
    }
    templates.filters |= {
        "as_change": _as_change,
        "css_text": _css_text,
        "flags_as_code": _flags_as_code,
    }
    templates.tests["interval"] = lambda value: isinstance(value, Interval)
    return templates


def _as_change(drop: Interval) -> Interval:
    """Turn a drop into a change, since a negative drop reads as a riddle."""
    low, high = (None if end is None else -end for end in (drop.high, drop.low))
    return Interval(estimate=-drop.estimate, low=low, high=high)


def _css_text(text: str) -> str:
    return '"' + re.sub(r'["\\\n]', lambda found: f"\\{ord(found[0]):06x}", text) + '"'


def _flags_as_code(text: str) -> Markup:
    """A browser would otherwise break a line inside `--review-cost`."""
    escaped = str(escape(text))  # As Markup, it would escape the tags added below too.
    return Markup(
        re.sub(r"(?<!\S)--[a-z][a-z-]{,30}", r'<code class="nowrap">\g<0></code>', escaped)
    )
