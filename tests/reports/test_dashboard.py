"""A model's dashboard, the overview of several, and the committee's pack."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from blinded import CUTOFF, Blinded, cases
from markupsafe import escape

from dagster_bancada.alerting.health import glance_at
from dagster_bancada.core.monitoring.overview import Glance
from dagster_bancada.pipeline.decisions import acknowledge, sign
from dagster_bancada.reports.overview import render_overview
from dagster_bancada.text import say

pytestmark = pytest.mark.usefixtures("charts_drawn_once")


def by_month(frame, values):
    return values.groupby(frame.day.dt.strftime("%Y-%m")).mean()


def test_the_trends_equal_pandas_and_run_up_to_yesterday(blinded, read):
    page, frame = read(blinded.dashboard()), blinded.whole[blinded.whole.day < "2025-08-10"]
    flagged, events = frame.score >= CUTOFF, frame.outcome == 1
    amounts = frame.amount[events]
    expected = {
        "Frauds caught": by_month(frame, flagged[events])[:6].map("{:.0%}".format),
        "Money caught": (by_month(frame, amounts * flagged[events]) / by_month(frame, amounts))[
            :6
        ].map("{:.0%}".format),
        "Precision": by_month(frame, frame.outcome[flagged])[:6].map("{:.0%}".format),
        "Fraud rate": by_month(frame, frame.outcome)[:6].map("{:.1%}".format),
        "Cases flagged": by_month(frame, flagged).map("{:.1%}".format),
        "Cases a day": ["80"] * 8,
    }
    for title, values in expected.items():
        shown = [text.splitlines()[0].split(": ")[1] for text in page.hover(title)]
        assert shown[: len(values)] == list(values), title
    hover = page.hover("AUROC")
    assert [say("key.young") in text for text in hover] == [False] * 6 + [True] * 2
    assert [say("incident.degradation") in text for text in hover[:6]] == [False] * 4 + [True] * 2
    assert len(page.hover("Shift in the scores (PSI)")) == 8


def test_it_shows_each_segment_the_inputs_and_the_scores(blinded, read):
    page, frame = read(blinded.dashboard()), blinded.whole
    app = frame[(frame.channel == "app") & (frame.outcome == 1)]
    name, *cells = page.rows("Frauds caught, by channel")[0]
    assert name == "app"
    assert [cell.startswith("✗") for cell in cells] == [False] * 4 + [True] * 2
    caught = by_month(app, app.score >= CUTOFF)[:6]
    assert [float(cell.strip("✗%")) for cell in cells] == pytest.approx(100 * caught, abs=0.51)
    age, velocity = page.rows("Shift in each input (PSI)")
    assert (age[0], velocity[0]) == ("age", "velocity")
    assert float(age[-1]) > 0.2 > 0.05 > float(velocity[-1])
    assert len(page.hover(escape(say("chart.scores")))) == 10


def test_an_early_warning_leads_and_nothing_says_that_no_decay_was_found(tmp_path, read):
    scenario = Blinded(tmp_path).run_on("2025-05-26")
    page = read(scenario.dashboard())
    assert scenario.timeline.standing.verdict == "certified"
    assert page.banner.startswith(f"! {say('incident.early_warning')}")
    assert "no decay" not in page.text.lower()
    assert say("next_step.certified") not in page.text
    value, under = page.tiles["Frauds caught"]
    assert f"catches {value} of frauds, down from {under.split()[1]}" in page.banner
    (incident,) = scenario.timeline.open_incidents
    assert any(attrs.get("id") == incident.key for _, attrs in page.elements)


def test_versions_cut_offs_and_waves_are_on_the_time_axis(tmp_path, read):
    frame = cases("2026-01-01")
    frame.loc[frame.day >= "2025-04-01", "version"] = "v2"
    wave = frame[frame.day.between("2025-03-10", "2025-03-11")]
    wave = pd.concat([wave] * 8).assign(
        outcome=1, score=4.0, known=lambda f: f.day + pd.Timedelta("1D")
    )
    wave["customer"] = np.arange(len(wave)).astype(str)
    operating = {"cutoff": {"2025-01-01": CUTOFF, "2025-02-15": 1.2}}
    scenario = Blinded(tmp_path, pd.concat([frame, wave]), operating=operating).run_on("2025-06-05")
    page = read(scenario.dashboard())
    _, february, march, april, *_ = page.hover("Frauds caught")
    assert "Feb 15, 2025" in february
    assert "version v2 scored 100% of the cases" in april
    calm = frame[(frame.day.dt.month == 3) & (frame.outcome == 1) & ~frame.day.isin(wave.day)]
    assert march.startswith(f"Mar 2025: {(calm.score >= 1.2).mean():.0%}\n{say('without_wave')}")
    assert say("incident.fraud_wave") in page.between('<aside id="lately"', "</aside>").text
    assert all(f">{label}</text>" in page.charts[0] for label in ("v2", "cut-off"))


@pytest.mark.parametrize("day", ["2025-01-01", "2025-01-20"])
def test_a_model_with_no_verdict_says_so(tmp_path, read, day):
    page = read(Blinded(tmp_path).run_on(day).dashboard())
    assert page.banner.startswith("! No verdict yet")
    assert bool(page.charts) == (day == "2025-01-20")
    assert not page.tiles


def test_with_no_cut_off_the_auroc_is_shown(tmp_path, read):
    page = read(Blinded(tmp_path, operating={}).run_on("2025-07-05").dashboard())
    assert [*page.tiles] == ["AUROC", "Fraud rate", "Frauds"]
    assert page.rows("AUROC, by channel")[0][0] == "app"


@pytest.mark.parametrize("language", ["en", "pt"])
def test_the_overview_gives_figures_trend_cost_and_signature(own, read, language):
    sign(own.model, "2025-06", by="Ana", decision="reject", note="Retrain")
    glance = glance_at(own.model, own.config, read_source=False)
    broken = Glance(model="other", config="other.yaml", broken=True, problems=("It is not YAML.",))
    page = read(render_overview([broken, glance], own.now, language, read_source=False))
    tiles = read(own.dashboard(language)).tiles
    june = own.whole[(own.whole.day.dt.month == 6) & (own.whole.outcome == 1)]
    assert f"{say('measure.recall', language)} {(june.score >= CUTOFF).mean():.0%}" in page.text
    assert page.text.count(tiles[say("measure.loss", language)][0]) == 1
    assert say("ruling.reject", language) in page.text
    assert len([span for span in page.all("span") if "data-says" in span]) == 6
    assert any("open" in each for each in page.all("details")) == (language == "en")


def test_the_pack_holds_the_period_s_incidents_changes_signatures_and_limits(
    own, read, bancada, monkeypatch
):
    monkeypatch.setattr("dagster_bancada.pipeline.model.now", lambda: own.now)
    sign(own.model, "2025-04", by="Ana", decision="approve", note="Sound")
    acknowledge(own.model, "2025-05", by="Bia", note="Looking at the app")
    acknowledge(own.model, "2025-06", by="Caio", note="We can live with it", accept=True)
    other = Blinded(own.folder / "other", now=own.now, name="unstarted", start="2025-08")
    span = ("--from", "2025-04", "--to", "2025-07")
    done = bancada("pack", own.config, other.config, *span, "--output", "pack.html")
    assert done.code == 0, done.err
    page = read((own.folder / "pack.html").read_text())
    for expected in (
        "Acknowledged by Bia on Aug 10, 2025. Looking at the app",
        "How it ended: Caio accepted the lower level",
        "Approved by Ana on Aug 10, 2025. Sound",
        "Approved: 1 month Not signed: 2 months",
        "These months have no final verdict: July 2025.",
        "unstarted No month of this period has a verdict.",
        "Gini",
        say("limit.selection"),
    ):
        assert expected in page.text
    assert len(page.rows(say("band.title"))) == 10
    assert "Mar 2025 ✓" not in page.text
    assert all(a["href"].startswith("#") for a in page.all("a"))
    assert "CUST" not in page.html


@pytest.mark.parametrize(
    ("first", "last", "output", "expected"),
    [
        ("2025-06", "2025-04", "pack.html", "is after"),
        ("2024-01", "2024-03", "pack.html", "has a verdict"),
        ("Q2", "2025-06", "pack.html", "--from: write a month"),
        ("2025-04", "2025-06", "model.yaml", "not the name of a page"),
    ],
)
def test_a_pack_that_cannot_be_written_says_why(own, bancada, first, last, output, expected):
    settings = own.config.read_text()
    done = bancada("pack", own.config, "--from", first, "--to", last, "--output", output)
    assert (done.code, expected in " ".join(done.err.split())) == (2, True)
    assert own.config.read_text() == settings
    assert not (own.folder / "pack.html").exists()


def test_only_drawing_imports_matplotlib():
    code = "import sys, dagster_bancada.reports.backtest; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_of_many_inputs_those_that_moved_are_shown_and_the_rest_counted(tmp_path, read):
    frame, random = cases(), np.random.default_rng(2)
    frame = frame.assign(**{f"input {n}": random.normal(size=len(frame)) for n in range(20)})
    frame.loc[frame.day >= "2025-03-01", "input 7"] = np.nan
    inputs = ["age", *(f"input {n}" for n in range(20))]
    page = read(Blinded(tmp_path, frame, inputs=inputs).run_on("2025-04-01").dashboard())
    assert page.rows("Shift in each input (PSI)")[0][0] == "age"
    blanks = page.rows("Blanks in each input")
    assert blanks[0] == ["input 7", "0%", "0%", "100%"]
    assert blanks[-1] == ["15 more are not listed."]
