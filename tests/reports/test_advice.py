"""The one piece of advice on the cut-off."""

import re
from dataclasses import replace

import pytest

from dagster_bancada.core import POPULATION_COLUMNS, population
from dagster_bancada.core.operating import Assumptions, operating_point
from dagster_bancada.reports import Report
from dagster_bancada.reports.operating import cutoff_advice
from dagster_bancada.reports.wording import Words

COSTS = {"review_cost": 12.5, "review_efficacy": 0.8, "monthly_volume": 700, "monthly_capacity": 40}


@pytest.fixture
def assuming(make):
    def dossier(**assumed):
        point = operating_point(population("high"), POPULATION_COLUMNS, Assumptions(**assumed))
        return replace(make.population("high"), operating=point)

    return dossier


@pytest.mark.parametrize(
    ("assumed", "expected"),
    [
        (COSTS, r"^Try reviewing scores ≥.* would save [\d,]+ a month \([^)]*\)\.$"),
        (COSTS | {"cutoff": 0}, r"^Try .* in use, ≥.0, flags \d+ .* team can review 40\.$"),
        (COSTS | {"cutoff": 3}, r"^Try .* in use, ≥.3, saves [\d,.]+\.$"),
        (COSTS | {"review_cost": 1e6, "cutoff": 3}, r"^Within .* more than reviewing nothing\.$"),
        (COSTS | {"monthly_volume": 14000}, r"would save [^.]*\. .*stated volume is 14,000"),
        (
            COSTS | {"best_by": "precision", "constraint": "tpr>=0.8"},
            r"^The best .*Precision, with a true positive rate of at least 80%",
        ),
        ({"best_by": "f1", "constraint": "f1>=0.999"}, r"^No threshold meets"),
        ({"false_negative_cost": 100, "false_positive_cost": 5}, r"^Under your cost matrix, the"),
        ({}, r"^None is recommended"),
    ],
)
def test_the_advice_follows_what_the_operator_gave(assuming, assumed, expected):
    assert re.search(expected, cutoff_advice(assuming(**assumed), Words("en")))


def test_a_cut_off_that_is_almost_the_best_is_kept(assuming):
    best = assuming(**COSTS).operating.cost.best_within_capacity.cutoff
    advice = cutoff_advice(assuming(**COSTS, cutoff=best - 0.01), Words("en"))
    assert advice.startswith("Keep the cut-off in use")
    assert advice.count("≥") == 1


@pytest.mark.usefixtures("charts_drawn_once")
def test_both_pages_give_the_same_advice(make, read):
    dossier = make.population("high")
    advice = cutoff_advice(dossier, Words("en", "BRL"))
    executive, report = map(read, Report(dossier, "en").pages().values())
    assert advice in executive.section("to-do")
    assert advice in report.section("operating")
