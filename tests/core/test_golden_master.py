"""Revision 1 of method 1 gives the numbers that release 0.1.0 recorded in the fixture."""

import json
from pathlib import Path

import numpy as np
import pytest

from dagster_bancada.core import POPULATION_COLUMNS, Columns, population
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.operating import Assumptions, operating_point
from dagster_bancada.core.sample import Sample
from dagster_bancada.core.validation import judge

FIXTURE = Path(__file__).parents[1] / "fixtures" / "method-1-populations.json"
COLUMNS = Columns(
    **POPULATION_COLUMNS.roles(),
    source="channel",
    ablated_score="masked",
    similarity="likeness",
    challenger_scores=["rival"],
)
ASSUMED = Assumptions(
    review_cost=8,
    review_efficacy=0.8,
    monthly_volume=700,
    monthly_capacity=20,
    cutoff=1.5,
    daily_cards=3,
    false_negative_cost="amount",
    false_positive_cost=5,
)
NAMES = ("high", "moderate", "mirrors_amount", "no_signal", "short", "borderline")
NAMES += ("blind_high_ticket", "fading")
LONGEST_LIST = 12


def compact(value):
    """Without the wording, which may change, and with a dozen points of each curve."""
    if isinstance(value, dict):
        return {key: compact(item) for key, item in value.items() if key != "message"}
    if isinstance(value, list):
        return [compact(item) for item in value[:: -(-len(value) // LONGEST_LIST) or 1]]
    return float(f"{value:.9g}") if isinstance(value, float) else value


def differences(released, now, path=""):
    """The paths at which they differ. Keys that were added since do not count."""
    if isinstance(released, dict) and isinstance(now, dict):
        pairs = [(key, item, now.get(key, "gone")) for key, item in released.items()]
    elif isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        pairs = list(zip(range(len(now)), released, now, strict=True))
    elif isinstance(released, float):
        return [] if now == pytest.approx(released, rel=1e-6, abs=1e-9) else [path]
    else:
        return [] if (type(now), now) == (type(released), released) else [path]
    return [found for key, a, b in pairs for found in differences(a, b, f"{path}/{key}")]


def measure(name):
    frame = population(name)
    noise = np.sin(frame.amount * 1000)
    frame = frame.assign(
        channel=frame.customer % 2,
        masked=noise + frame.outcome / 5,
        likeness=frame.amount % 1,
        rival=(frame.score + noise).round(1),
    )
    result = judge(
        Bench(Sample.from_table(frame, COLUMNS), method=1, revision=1),
        declared_by="tests",
        cutoff=1.5,
    )
    point = operating_point(frame, COLUMNS, ASSUMED, method=1)
    return compact({"result": result.to_dict(), "point": point.to_dict()})


def ends(*paths):
    return [f"{path}/{end}" for path in paths for end in ("low", "high", "dropped")]


def band(number):
    return f"/result/checks/6/figures/bands/{number}/auroc"


# A sample or a part of one with under ten groups that hold events no longer gets an interval,
# and a refused sample gets no operating point.
ADVICE = ("capture", "average_precision", "best_thresholds", "at_cutoff", "weighted_loss", "cost")
ADVICE += ("card_precision", "curves", "findings")
CORRECTED = {
    "mirrors_amount": ends(band(1)),
    "borderline": ends(band(0), band(1)),
    "short": [*ends("/result/auroc"), "/result/caveats", *(f"/point/{part}" for part in ADVICE)],
}


@pytest.mark.parametrize("name", NAMES)
def test_method_1_gives_the_released_numbers(name):
    released = json.loads(FIXTURE.read_text())[name]
    for record in released.values():
        del record["format_version"]
    assert differences(released, measure(name)) == CORRECTED.get(name, [])
