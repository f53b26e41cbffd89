"""Pages on samples that are not the whole: thinned with weights, or without the declined cases."""

import numpy as np
import pytest

from dagster_bancada.core import POPULATION_COLUMNS, population
from dagster_bancada.reports import Report
from dagster_bancada.reports.wording import Words

pytestmark = pytest.mark.usefixtures("charts_drawn_once")


def test_a_weighted_sample_gives_its_rows_and_the_cases_that_they_stand_for(make, read):
    frame = population("high").assign(weight=lambda f: np.where(f.outcome == 1, 1, 20))
    dossier = make.sample(frame, POPULATION_COLUMNS.model_copy(update={"weight": "weight"}))
    for page in map(read, Report(dossier, "en").pages().values()):
        assert "Period Rows used Rows with an event" in page.text
        assert " 4,000 80 0." in page.text
        assert "that they stand for 78,480 80 (0.1%)" in page.text
        assert "(2.0%)" not in page.text


def test_declined_cases_are_named_beside_the_auroc_and_no_cut_off_is_advised(make, read):
    frame = population("high")
    frame["outcome"] = frame.outcome.mask(frame.score > frame.score.quantile(0.99))
    dossier = make.sample(frame)
    (caveat,) = (f.text() for f in dossier.result.caveats if f.code == "declined")
    executive, report = map(read, Report(dossier, "en").pages().values())
    assert caveat in executive.section("answer")
    for page in (executive, report):
        assert page.text.index(caveat) < page.text.index("Next step.")
        assert Words("en")("advice.declined") in page.text
