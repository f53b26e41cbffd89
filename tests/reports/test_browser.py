"""The pages in a real browser: on a sheet of A4, and on a phone."""

import re
from dataclasses import replace
from itertools import cycle
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from dagster_bancada.core import POPULATION_COLUMNS, FalsificationTest, Finding, Policy
from dagster_bancada.core.diagnosis import diagnose_periods
from dagster_bancada.core.monitoring.alerts import Alert
from dagster_bancada.core.monitoring.history import History
from dagster_bancada.core.monitoring.rounds import Amendment
from dagster_bancada.core.results import FalsificationName
from dagster_bancada.reports import Report, render_index

pytestmark = pytest.mark.usefixtures("charts_drawn_once")

PRINTED_WIDTH = 688
PHONE_WIDTH = 390
LONG = "MODELO_DE_FRAUDE_WWW" * 12
WIDEST_FONT = "body { font-family: 'DejaVu Sans' }"


def show(tab, html, media, width):
    tab.emulate_media(media=media)
    tab.set_viewport_size({"width": width, "height": 800})
    tab.set_content(html)
    tab.add_style_tag(content=WIDEST_FONT)
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def three_pages(dossier, language):
    index = render_index(
        dossier.title, dossier.history, dossier.alerts, dossier.versions, language, ("en", "pt")
    )
    return [index, *reversed(Report(dossier, language).pages().values())]


def crowded(make, number, caveats, statuses, provisional=False, result=None):
    """A month with long names, an amendment, an earlier result and a score shift."""
    drop = Finding.of("may_have_dropped", earlier=0.9, later=0.8, drop=0.1, low=-0.1, high=0.3)
    many = [
        drop.model_copy(update={"values": drop.values | {"high": n / 9}}) for n in range(caveats)
    ]
    tests = [
        FalsificationTest(name=name, status=state, findings=(drop, drop), post_hoc=True)
        for name, state in zip(get_args(FalsificationName), cycle(statuses.split()))
    ]
    result = (result or make.month(number).result).model_copy(
        update={
            "caveats": tuple(many),
            "falsification": tuple(tests),
            "no_selection_bias_declared_by": LONG,
            "policy": Policy(mode="conservative", min_events=1),
        }
    )
    dossier = make.month(number, result=result, provisional=provisional, model_version=LONG)
    why = (Finding.of("psi_high", psi=0.4, limit=0.25),)
    shift = Alert(month=dossier.month.month, kind="score_shift", severity="warning", findings=why)
    amendment = Amendment(reason=LONG, applies_from="2025-01")
    return replace(
        dossier,
        title=LONG,
        alerts=[*dossier.alerts, shift],
        versions=[dossier.versions[0].model_copy(update={"amendment": amendment})],
        earlier_results=[make.month(5).month],
    )


def diagnosed(make):
    """A month whose fall is charted by segment, under a long name and beside the monthly chart."""
    earlier, later = (
        pd.concat(map(make.rows, months)).assign(channel=lambda f: np.resize([LONG, "b"], len(f)))
        for months in (range(3), [5])
    )
    columns = POPULATION_COLUMNS.model_copy(update={"segments": ("channel",)})
    dossier = make.month(5)
    assumed = dossier.operating.assumptions
    found = diagnose_periods(earlier, later, columns, assumptions=assumed)
    standings = History(dossier.history, diagnoses={"2025-06": found}).standings
    return replace(dossier, diagnosis=found, standings=standings)


CASES = {
    "diagnosed": diagnosed,
    "one sample": lambda make: make.population("high"),
    "sound, with a chart": lambda make: make.month(4),
    "sound, with long names": lambda make: crowded(make, 4, 0, "held"),
    "sound, with many caveats": lambda make: crowded(make, 4, 30, "failed"),
    "decayed and provisional": lambda make: crowded(
        make, 5, 30, "failed held not_run inconclusive", True
    ),
    "refused, decayed and provisional": lambda make: crowded(
        make, 7, 30, "failed", True, make.population("short").result
    ),
}


# Portuguese runs longer, so it is the harder case.
@pytest.mark.parametrize("build", CASES.values(), ids=CASES)
def test_the_executive_page_is_one_sheet_and_nothing_overflows(make, tab, build):
    for html in three_pages(build(make), "pt"):
        show(tab, html, "print", PRINTED_WIDTH)
    assert len(re.findall(rb"/Type\s*/Page\b", tab.pdf(prefer_css_page_size=True))) == 1


# A word that is split between two lines has two boxes. Hashes and users' names may be split.
BROKEN_WORDS = """() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    while (walker.nextNode()) {
        for (const word of walker.currentNode.data.matchAll(/[\\p{L}\\d.,]+/gu)) {
            const range = new Range();
            range.setStart(walker.currentNode, word.index);
            range.setEnd(walker.currentNode, word.index + word[0].length);
            const named = /^[A-Z]+$/.test(word[0]) || word[0].length > 20;
            if (!named && range.getClientRects().length > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""
OFF_SCREEN = """() => [...document.querySelectorAll("a, td, th, img")]
    .filter(each => each.getBoundingClientRect().right > innerWidth)
    .map(each => each.textContent)"""


@pytest.mark.parametrize("name", ["diagnosed", "sound, with long names"])
def test_on_a_phone_words_are_whole_links_are_in_reach_and_charts_are_legible(make, tab, name):
    for html in three_pages(CASES[name](make), "pt"):
        show(tab, html, "screen", PHONE_WIDTH)
        assert tab.evaluate(BROKEN_WORDS) == []
        assert tab.evaluate(OFF_SCREEN) == []
        # At their own size, the charts' letters are 7.5 points, or 10 pixels.
        scales = tab.evaluate("[...document.images].map(i => i.width / i.naturalWidth)")
        assert all(scale >= 1 for scale in scales)


def test_on_a_phone_each_figure_of_the_cost_table_has_its_label(make, tab):
    show(tab, Report(make.month(4), "pt").pages()["report.pt.html"], "screen", PHONE_WIDTH)
    cells = tab.locator("tr", has_text="Menor dentro da capacidade").locator("td")
    labels = cells.evaluate_all("all => all.map(td => getComputedStyle(td, '::before').content)")
    assert labels[1::3] == ['"Revisões por mês"', '"Economia mensal"']


def test_the_printed_report_holds_the_segment_tables_that_the_screen_folds(make, tab):
    show(tab, Report(diagnosed(make), "en").pages()["report.en.html"], "print", PRINTED_WIDTH)
    tables = tab.locator("details:not([open]) table").all()
    assert tables
    assert all(table.is_visible() for table in tables)


def test_the_fall_is_told_before_its_diagnosis(make, read):
    page = read(Report(diagnosed(make), "en").pages()["executive.en.html"])
    assert page.section("changed").startswith(" What changed? This month against the reference")
    assert len(page.charts) == 2


def test_long_names_are_whole(make, read):
    dossier = crowded(make, 4, 0, "held")
    for page, places in zip(map(read, three_pages(dossier, "en")), (4, 5, 4), strict=True):
        assert page.text.count(LONG) >= places


def test_caveats_that_do_not_fit_are_counted_and_stand_in_the_full_report(make, read):
    executive, report = map(read, Report(crowded(make, 4, 30, "held"), "en").pages().values())
    caveats = executive.section("caveats")
    shown = caveats.count("Decay is not ruled out")
    assert shown >= 2
    assert f"{30 - shown} more in the full report" in caveats
    assert report.section("summary").count("Decay is not ruled out") == 30
