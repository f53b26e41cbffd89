"""Reports on one sample, outside monthly monitoring."""

import base64
import re
from dataclasses import replace
from datetime import UTC, datetime
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from dagster_bancada.core import POPULATION_COLUMNS, Columns, Policy, population
from dagster_bancada.core.operating import operating_point
from dagster_bancada.core.synthetic.populations import RECIPES
from dagster_bancada.reports import Report, SampleFile
from dagster_bancada.reports.wording import Words
from dagster_bancada.text import say, write


@pytest.mark.parametrize("language", ["en", "pt"])
@pytest.mark.parametrize("name", RECIPES)
def test_each_population_gets_two_offline_pages_that_state_its_verdict(make, read, name, language):
    dossier = make.population(name)
    result, files = dossier.result, Report(dossier, language).pages()
    assert list(files) == [f"executive.{language}.html", f"report.{language}.html"]
    for own, html in files.items():
        page = read(html)
        assert say(f"verdict.{result.verdict}", language) in page.banner
        assert "&lt;code" not in html
        assert say(f"next_step.{result.verdict}", language) in page.text
        is_withheld = name == "short"
        assert (write(result.auroc.estimate, "f3", language) in page.text) != is_withheld
        assert all(f.text(language)[1:] in page.text for f in (*result.reasons, *result.caveats))
        assert say("rounds_not_counted", language) in page.text
        not_cleared = result.verdict not in ("certified", "insufficient_sample")
        not_cleared &= own.startswith("report")
        assert (Words(language)("advice.not_cleared") in page.text) == not_cleared
        assert not re.search(r"\b(None|nan|NaN|inf)\b(?!,| of)|[{}]", page.text)
        assert page.all("html") == [{"lang": {"en": "en-US", "pt": "pt-BR"}[language]}]

        links = {a["href"] for a in page.all("a")}
        anchors = {f"#{attrs['id']}" for _, attrs in page.elements if "id" in attrs}
        sheet = {"en": "thresholds.csv", "pt": "thresholds.pt.csv"}[language]
        assert links - anchors - {sheet, "thresholds.parquet"} == set(files) - {own}
        assert not {tag for tag, _ in page.elements} & {"script", "link", "iframe", "object"}
        assert not re.search(r"url\(|@import|https?:", html)
        assert all(img["src"].startswith("data:") and img["alt"] for img in page.all("img"))
        assert not any(re.search(r'href="[^#]', chart) for chart in page.charts)


def test_a_refusal_leads_with_the_data_missing(make, read):
    dossier = make.population("short")
    asked = dossier.result.missing.finding().text()
    for page in map(read, Report(dossier, "en").pages().values()):
        assert page.banner.startswith(f"! Insufficient sample {asked}")
        assert page.all("img")[0]["alt"].startswith("Events: 6 of about")


def test_an_inconclusive_check_says_how_much_data_would_settle_it(make, read):
    dossier = make.sample(population("high").head(2400))
    unsettled = [c for c in dossier.result.checks if c.status == "inconclusive" and c.missing]
    assert unsettled
    for page in map(read, Report(dossier, "en").pages().values()):
        assert all(check.missing.finding().text() in page.text for check in unsettled)


def test_figures_after_a_failure_are_shown_as_not_interpreted(make, read):
    dossier = make.population("no_signal")
    checks = read(Report(dossier, "en").pages()["report.en.html"]).section("checks")
    assert checks.count("Measured, but not interpreted") == 3
    assert dossier.result.check("temporal").findings[0].text() in checks
    assert "AUROC in the two periods (not interpreted)" in checks


def test_the_full_report_holds_every_chart_with_the_locale_s_ticks(make, read):
    page = read(Report(make.population("high"), "pt").pages()["report.pt.html"])
    assert len(page.charts) == 7
    labels = [text for chart in page.charts for text in re.findall(r">([^<]+)</text>", chart)]
    assert {"0,9", "Capacidade: 60", "Custo mensal (BRL)"} <= set(labels)
    assert [label for label in labels if re.search(r"\b0\.\d", label)] == []
    assert "R$\xa012,50" in page.section("origins")


def test_without_assumptions_it_says_what_to_supply_and_shows_no_saving(make, read):
    dossier = make.population("high")
    bare = replace(dossier, operating=operating_point(population("high"), POPULATION_COLUMNS))
    executive, report = map(read, Report(bare, "en").pages().values())
    assert "--review-cost" in report.section("operating")
    assert "Monthly saving" not in report.text
    assert "None is recommended" in executive.text


def test_origins_limits_and_overrides_are_stated(make, read):
    dossier = make.sample(population("short"), policy=Policy(min_events=26), declared_by="audit")
    executive, report = map(read, Report(dossier, "en").pages().values())
    for page in (executive, report):
        assert "Policy: standard, with overrides" in page.text
        assert re.search(r"by audit.{,12} a declaration, not a finding", page.text)
        for origin in ("Measured here", "Assumed from the literature", "Assumed by the operator"):
            assert origin in page.text
    assert "Minimum events overridden 26" in report.section("audit")
    assert "not calibration" in report.section("limits")


ODD_SAMPLES = {
    "empty": lambda f: f.head(0),
    "one row": lambda f: f.head(1),
    "no events": lambda f: f.assign(outcome=0),
    "only events": lambda f: f.assign(outcome=1),
    "constant": lambda f: f.assign(score=0.5),
    "leaked": lambda f: f.assign(score=f.outcome),
    "inverted": lambda f: f.assign(score=-f.score),
    "blank dates and amounts": lambda f: f.assign(day=None, amount=np.nan),
    "one day, one amount": lambda f: f.assign(day=f.day[0], amount=10.0),
    "huge numbers": lambda f: f.assign(score=f.score * 1e200, amount=f.amount * 1e12),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("change", ODD_SAMPLES.values(), ids=ODD_SAMPLES)
def test_odd_samples_render(make, read, change):
    dossier = make.sample(change(population("borderline")))
    for page in map(read, Report(dossier, "pt").pages().values()):
        assert say(f"verdict.{dossier.result.verdict}", "pt") in page.banner
        assert not re.search(r"\b(None|nan|NaN)\b", page.text)
        assert max(map(len, page.text.split())) < 60


def test_only_a_score_and_an_outcome_are_needed(make, read):
    dossier = make.sample(population("high"), Columns(score="score", outcome="outcome"))
    for page in map(read, Report(replace(dossier, operating=None), "en").pages().values()):
        assert say("no_date_column") in page.text
        assert "thresholds.csv" not in page.html


@pytest.mark.parametrize("higher_is_riskier", [True, False])
@pytest.mark.parametrize("rescale", [lambda s: s * 400, lambda s: 1 - np.exp(-5 * (s + 1))])
def test_a_printed_cut_off_flags_the_cases_counted_beside_it(rescale, higher_is_riskier):
    frame, sign = population("high"), 1 if higher_is_riskier else -1
    frame["score"] = sign * rescale(frame.score)
    columns = POPULATION_COLUMNS.model_copy(update={"higher_is_riskier": higher_is_riskier})
    point = operating_point(frame, columns)
    for best in point.best_thresholds:
        side, digits = Words("en").cutoff(best.threshold.cutoff, point).split()
        assert side == ("≥" if higher_is_riskier else "≤")
        assert (sign * frame.score >= sign * float(digits)).sum() == best.threshold.flagged


def test_the_same_input_gives_the_same_bytes_whatever_the_user_s_style(make):
    dossier = make.population("short")
    first = Report(dossier, "en").pages(), Report(dossier, "en").key_charts()
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        before = dict(matplotlib.rcParams.copy())
        assert (Report(dossier, "en").pages(), Report(dossier, "en").key_charts()) == first
        assert dict(matplotlib.rcParams.copy()) == before


def test_key_charts_are_small_markdown_images_on_white(blinded):
    charts = Report(blinded.dossier("2025-05"), "pt").key_charts()
    assert len(charts) == 3
    assert next(iter(charts)) == "Fraudes capturadas"
    for markdown in charts.values():
        encoded = re.fullmatch(r"!\[[^\]]+\]\(data:image/svg\+xml;base64,([\w+/=]+)\)", markdown)[1]
        background = ElementTree.fromstring(base64.b64decode(encoded)).find(".//{*}g/{*}path")
        assert background.get("style") == "fill: #ffffff"
        assert len(markdown) < 60_000


def test_each_chart_is_drawn_once_for_both_pages_and_the_key_charts(blinded, monkeypatch):
    drawn, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda *a, **k: drawn.append(save(*a, **k)))
    report = Report(blinded.dossier("2025-05"), "en")
    shown = "".join([*report.pages().values(), *report.key_charts().values()])
    images = re.findall(r"data:image/[\w+]+;base64,[\w+/=]+", shown)
    assert len(images) > len(set(images)) == len(drawn)


def test_the_pages_name_the_file_the_day_and_the_rows(make, read):
    run_at = datetime(2026, 3, 4, 15, 30, tzinfo=UTC)
    file = SampleFile(name="export 7.csv", fingerprint="0123456789ab" + "f" * 52, run_at=run_at)
    dossier = replace(make.population("short"), title="Cards", file=file)
    executive, report = map(read, Report(dossier, "en").pages().values())
    for page in (executive, report):
        assert "File: export 7.csv · Run on Mar 4, 2026" in page.text
        assert "Fingerprint of the rows 0123456789ab" in page.text
    assert file.fingerprint in report.section("audit")


def test_a_sample_with_no_dates_does_not_look_steady(make, read):
    dossier = make.sample(population("high"), Columns(score="score", outcome="outcome"))
    page = read(Report(dossier, "en").pages()["executive.en.html"])
    assert "a decay is not ruled out" in page.section("answer")
    assert "6 of 8 checks passed" in page.text
