"""The falsification tests in both reports."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dagster_bancada.core import POPULATION_COLUMNS, population
from dagster_bancada.core.falsification import against_plan
from dagster_bancada.reports import Report
from dagster_bancada.text import say, write

pytestmark = pytest.mark.usefixtures("charts_drawn_once")

SOURCE = "<script>$x$</script>"
CHALLENGER = "../<img src=x>"


def with_every_column():
    """A sound score, beside an ablation that keeps its signal and a better challenger."""
    frame, random = population("high"), np.random.default_rng(0)
    frame["channel"] = random.choice(["web", SOURCE], len(frame))
    frame["ablated"] = frame.score + random.normal(0, 0.1, len(frame))
    frame["similarity"] = random.random(len(frame))
    frame[CHALLENGER] = frame.score + frame.outcome
    battery = {"source": "channel", "ablated_score": "ablated", "similarity": "similarity"}
    return frame, POPULATION_COLUMNS.model_copy(
        update=battery | {"challenger_scores": (CHALLENGER,)}
    )


@pytest.fixture(scope="module")
def dossier(make):
    return make.sample(*with_every_column(), cutoff=1.5)


@pytest.mark.parametrize("language", ["en", "pt"])
def test_failures_stand_first_and_reach_the_top_of_the_executive_page(dossier, read, language):
    tests = {test.name: test for test in dossier.result.falsification}
    failed = [name for name, test in tests.items() if test.status == "failed"]
    assert (dossier.result.verdict, failed) == ("certified", ["ablation"])
    executive, report = map(read, Report(dossier, language).pages().values())

    order = [attrs["id"] for _, attrs in report.elements if attrs.get("id") in tests]
    assert order[:1] == failed
    assert sorted(order) == sorted(tests)
    for name in failed:
        assert tests[name].findings[0].text(language) in executive.banner
    assert say("next_step.certified", language) not in executive.text

    section = report.section("falsification")
    assert all(f.text(language) in section for test in tests.values() for f in test.findings)
    for direction in tests["across_sources"].figures["directions"]:
        auroc = write(direction["auroc"], "f3", language)
        assert f"{direction['origin']} → {direction['target']} {auroc}" in section


def test_sources_and_challengers_stay_text(dossier, read):
    executive, report = map(read, Report(dossier, "en").pages().values())
    assert SOURCE in report.text
    assert CHALLENGER in report.text
    for page in (executive, report):
        assert not page.all("script")
        assert all(img["src"].startswith("data:") for img in page.all("img"))


def test_tests_that_could_not_measure_still_render(make, read):
    frame, columns = with_every_column()
    blank = {"channel": "web", "ablated": np.nan, CHALLENGER: np.nan, "similarity": 0.99}
    dossier = make.sample(frame.assign(**blank), columns, cutoff=99)
    unsettled = [test for test in dossier.result.falsification if test.status == "inconclusive"]
    assert len(unsettled) == 6
    section = read(Report(dossier, "en").pages()["report.en.html"]).section("falsification")
    assert all(test.findings[0].text() in section for test in unsettled)


def test_tests_not_run_are_listed_with_what_each_needs(make, read):
    executive, report = map(read, Report(make.population("high"), "en").pages().values())
    assert "Falsification tests: 2 of 7 held, and 0 failed." in executive.text
    not_run = report.section("falsification").split("Tests not run")[1]
    assert all(flag in not_run for flag in ("--source", "--ablated-score", "--challenger"))


def test_departures_from_the_plan_are_labelled(make, read):
    dossier = make.population("high")
    tests = against_plan(dossier.result.falsification, ["ablation", "list_composition"])
    dossier = replace(dossier, result=dossier.result.model_copy(update={"falsification": tests}))
    report = read(Report(dossier, "en").pages()["report.en.html"])
    assert f"{say('test.ablation')} deviation" in report.text
    assert f"{say('test.prevalence')} post hoc" in report.text
    assert f"{say('test.list_composition')} post hoc" not in report.text


def test_many_sources_show_each_direction_in_its_own_cell(make, read):
    frame, columns = with_every_column()
    frame = pd.concat([frame.assign(channel=name) for name in "abcd"], ignore_index=True)
    dead = frame.channel == "c"
    frame.loc[dead, "score"] = np.random.default_rng(1).permutation(frame.score[dead])
    dossier = make.sample(frame, columns)
    test = next(test for test in dossier.result.falsification if test.name == "across_sources")
    assert test.status == "failed"
    report = read(Report(dossier, "en").pages()["report.en.html"])
    matrix = re.sub("[✗?] ", "", report.between('matrix"', "</table>").text)
    drops = {(d["origin"], d["target"]): d for d in test.figures["directions"]}
    for number, origin in enumerate("abcd", 1):
        cells = [
            write(-drops[origin, to]["drop"]["estimate"], "signed", "en") if to != origin else "·"
            for to in "abcd"
        ]
        assert f"{number}. {origin} {' '.join(cells)}" in matrix
    assert all(
        f"{a} → {b}" in report.text for (a, b), d in drops.items() if d["status"] == "failed"
    )


def test_sources_that_begin_alike_are_told_apart(make, read):
    frame, columns = with_every_column()
    names = ["x" * 70 + "north", "x" * 70 + "south", "y" * 70]
    dossier = make.sample(frame.assign(channel=np.resize(names, len(frame))), columns)
    section = read(Report(dossier, "en").pages()["report.en.html"]).section("falsification")
    assert all(name in section for name in (*names[:2], "y" * 60 + "…"))
