"""The pages in a real browser: one sheet for the executive page, and nothing past the margin."""

import re
import shutil
from dataclasses import replace
from itertools import cycle
from typing import get_args

import pytest

from dagster_bancada.core import FalsificationTest, Finding, Policy
from dagster_bancada.core.monitoring.alerts import Alert
from dagster_bancada.core.monitoring.rounds import Amendment
from dagster_bancada.core.results import FalsificationName
from dagster_bancada.reports import Report, render_index

pytestmark = pytest.mark.usefixtures("charts_drawn_once")

CHROMIUM = shutil.which("chromium")
OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"
PRINTED_WIDTH = 688
LONG = "MODELO_DE_FRAUDE_WWW " * 40


@pytest.fixture(scope="module")
def tab():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--no-first-run", *OFFLINE.split()]
        )
        tab = browser.new_page(viewport={"width": PRINTED_WIDTH, "height": 1000})
        tab.emulate_media(media="print")
        yield tab
        browser.close()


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


CASES = {
    "one sample": lambda make: make.population("high"),
    "sound, with room for a chart": lambda make: crowded(make, 4, 0, "held"),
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
    dossier, language = build(make), "pt"
    executive, report = Report(dossier, language).pages().values()
    index = render_index(dossier.title, dossier.history, dossier.alerts, dossier.versions, language)
    for html in (index, report, executive):
        tab.set_content(html)
        assert tab.evaluate("document.documentElement.scrollWidth") <= PRINTED_WIDTH
        assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert len(re.findall(rb"/Type\s*/Page\b", tab.pdf(prefer_css_page_size=True))) == 1


def test_caveats_that_do_not_fit_are_counted_and_stand_in_the_full_report(make, read):
    executive, report = map(read, Report(crowded(make, 4, 30, "held"), "en").pages().values())
    caveats = executive.between("<h2>Caveats</h2", "</section>").text
    shown = caveats.count("Decay is not ruled out")
    assert shown >= 3
    assert f"{30 - shown} more in the full report" in caveats
    assert report.section("summary").count("Decay is not ruled out") == 30
