"""The pages in a real browser: on a sheet of A4, on a phone, and under the pointer."""

import re
from dataclasses import replace

import pytest
from blinded import SETTINGS, Blinded, cases

from dagster_bancada.alerting.health import glance_at
from dagster_bancada.core import Finding
from dagster_bancada.pipeline.decisions import acknowledge, sign
from dagster_bancada.reports import Report
from dagster_bancada.reports.overview import render_overview

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("charts_drawn_once")]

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


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """A decayed model with long names that begin alike, costs, and several decisions."""
    frame = cases("2025-03-01", (f"{LONG}_A", f"{LONG}_B")).assign(version=LONG)
    costs = {
        "review_cost": 5,
        "review_efficacy": 0.8,
        "monthly_volume": 2400,
        "monthly_capacity": 300,
    }
    scenario = Blinded(
        tmp_path_factory.mktemp("crowded"),
        frame,
        no_selection_bias_declared_by=LONG,
        operating=SETTINGS["operating"] | costs,
    ).run_on("2025-05-20")
    acknowledge(scenario.model, "2025-03", by=LONG[:100], note="Uma nota longa. " * 100)
    for name in "ABC":
        sign(scenario.model, "2025-03", by=LONG[:99] + name, decision="reject", note="Não. " * 300)
    sign(scenario.model, "2025-01", by="Ana", decision="reject", note="Não. " * 300)
    return scenario


def with_caveats(dossier, count):
    figures = {"earlier": 0.9, "later": 0.8, "drop": 0.1, "low": -0.1}
    many = [Finding.of("may_have_dropped", **figures, high=n / 9) for n in range(count)]
    return replace(dossier, title=LONG, result=dossier.result.but(caveats=many))


def every_page(scenario, month):
    glance = glance_at(scenario.model, scenario.config, read_source=False)
    overview = render_overview([glance.but(model=LONG)], scenario.now, "pt", read_source=False)
    pack = scenario.pack("2025-01", month, "pt")
    return [*scenario.month_pages(month, "pt"), scenario.dashboard("pt"), overview, pack]


DOSSIERS = {
    "one sample": lambda make, *_: make.population("high"),
    "one sample, with many caveats": lambda make, *_: with_caveats(make.population("high"), 30),
    "refused": lambda make, *_: with_caveats(make.population("short"), 30),
    "decayed": lambda _, plain, __: plain.dossier("2025-06"),
    "decayed, with many caveats": lambda _, plain, __: with_caveats(plain.dossier("2025-06"), 30),
    "sound, with long names": lambda _, __, long: with_caveats(long.dossier("2025-02"), 30),
    "rejected at length": lambda _, __, long: with_caveats(long.dossier("2025-01"), 30),
    "decayed and rejected": lambda _, __, long: with_caveats(long.dossier("2025-03"), 30),
}


# Portuguese runs longer, so it is the harder case.
@pytest.mark.parametrize("build", DOSSIERS.values(), ids=DOSSIERS)
def test_the_executive_page_is_one_sheet_with_its_charts(make, blinded, crowded, tab, build):
    executive = Report(build(make, blinded, crowded), "pt").pages()["executive.pt.html"]
    show(tab, executive, "print", PRINTED_WIDTH)
    assert len(re.findall(rb"/Type\s*/Page\b", tab.pdf(prefer_css_page_size=True))) == 1
    assert tab.locator("img").first.is_visible()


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


def test_nothing_overflows_a_sheet_or_a_phone_and_words_are_whole(crowded, tab):
    for html in every_page(crowded, "2025-03"):
        show(tab, html, "print", PRINTED_WIDTH)
        show(tab, html, "screen", PHONE_WIDTH)
        assert tab.evaluate(BROKEN_WORDS) == []
        assert tab.evaluate(OFF_SCREEN) == []
        # At their own size, the charts' letters are 7.5 points, or 10 pixels.
        scales = tab.evaluate("[...document.images].map(i => i.width / i.naturalWidth)")
        assert all(scale >= 0.99 for scale in scales)


def test_long_names_that_begin_alike_are_told_apart(crowded, read):
    report, dashboard = read(crowded.month_pages("2025-03")[1]), read(crowded.dashboard())
    for rows in (
        report.rows("Who is flagged, by channel"),
        dashboard.rows("Frauds caught, by channel"),
    ):
        assert {row[0] for row in rows} == {f"{LONG}_A", f"{LONG}_B"}
    assert all(f"{LONG}_{end} " in report.section("diagnosis") for end in "AB")
    chart = report.between("<figcaption>The fall by channel</figcaption", "</figure>").charts[0]
    assert all(f"{end}</text>" in chart for end in "AB")


def test_the_dashboard_s_first_screen_holds_the_answer_and_every_trend(blinded, tab):
    show(tab, blinded.dashboard(), "screen", 1366)
    boxes = [each.bounding_box() for each in tab.locator("#trends img").all()]
    assert len(boxes) == 8
    assert max(box["y"] + box["height"] for box in boxes) < 800


def test_a_month_s_value_shows_under_the_pointer(blinded, tab):
    show(tab, blinded.dashboard(), "screen", 1366)
    shown = """() => [...document.querySelectorAll(".hover span")]
        .map(each => getComputedStyle(each, "::after").content).filter(text => text != "none")"""
    tab.mouse.move(0, 0)
    assert tab.evaluate(shown) == []
    box = tab.locator("#trends img").first.bounding_box()
    tab.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 0.5 * box["height"])
    (text,) = tab.evaluate(shown)
    assert re.match(r'"May 2025: \d+%.*channel: app.*The score has decayed', text)


def test_on_a_phone_each_figure_of_the_cost_table_has_its_label(make, tab):
    show(
        tab, Report(make.population("high"), "pt").pages()["report.pt.html"], "screen", PHONE_WIDTH
    )
    cells = tab.locator("tr", has_text="Menor dentro da capacidade").locator("td")
    labels = cells.evaluate_all("all => all.map(td => getComputedStyle(td, '::before').content)")
    assert labels[1::3] == ['"Revisões por mês"', '"Economia mensal"']


def test_the_printed_report_holds_the_segment_tables_that_the_screen_folds(blinded, tab):
    show(tab, blinded.month_pages("2025-05")[1], "print", PRINTED_WIDTH)
    tables = tab.locator("details:not([open]) table").all()
    assert tables
    assert all(table.is_visible() for table in tables)


def test_caveats_that_do_not_fit_are_counted_and_stand_in_the_full_report(blinded, read):
    dossier = with_caveats(blinded.dossier("2025-03"), 30)
    executive, report = map(read, Report(dossier, "en").pages().values())
    shown = executive.section("caveats").count("Decay is not ruled out")
    assert shown >= 2
    assert f"{30 - shown} more in the full report" in executive.section("caveats")
    assert report.section("caveats").count("Decay is not ruled out") == 30
