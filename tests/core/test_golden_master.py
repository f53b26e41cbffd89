"""Method 1 gives the numbers of release 0.1.0, which recorded the fixture by running this file."""

import inspect
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from golden import compact, differences

from dagster_bancada.core import POPULATION_COLUMNS, Columns, population, validate
from dagster_bancada.core.operating import Assumptions, operating_point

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


def measure(name, **method):
    frame = population(name)
    noise = np.sin(frame.amount * 1000)
    frame = frame.assign(
        channel=frame.customer % 2,
        masked=noise + frame.outcome / 5,
        likeness=frame.amount % 1,
        rival=(frame.score + noise).round(1),
    )
    result = validate(frame, COLUMNS, declared_by="tests", cutoff=1.5, **method)
    point = operating_point(frame, COLUMNS, ASSUMED, **method)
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
    method = {"method": 1} if "method" in inspect.signature(validate).parameters else {}
    assert differences(released, measure(name, **method)) == CORRECTED.get(name, [])


if __name__ == "__main__":
    lines = (f'"{n}":' + json.dumps(measure(n), separators=(",", ":")) for n in NAMES)
    sys.stdout.write("{\n" + ",\n".join(lines) + "\n}\n")
