"""Data Docs, and the manual's page."""

import html
import re
from pathlib import Path

import great_expectations as gx
import pytest

from dagster_bancada import expectations
from dagster_bancada.core import Columns, Policy
from dagster_bancada.expectations import build_suite, run_gate

SCORE = "<script>alert(1)</script> $outcome $$5"
COLUMNS = Columns(score=SCORE, outcome="outcome", group="customer", case_id="case")


@pytest.fixture
def frame(high):
    ids = {"customer": "secret-" + high.customer.astype(str), "case": "secret-case"}
    return high.assign(**ids).rename(columns={"score": SCORE})


def assert_reads_well(page):
    text = html.unescape(re.sub(r"\s+", " ", re.sub(r"<[^>]*>", " ", page)))
    assert f"{SCORE} must take more than one value." in text
    assert "At least 25 cases must be events in outcome" in text
    assert "Rows that repeat another row's case id: 3,999." in text
    assert "not measured" in text
    assert "Warning only" in text
    assert "<script>alert" not in page
    assert "secret" not in page


def test_the_gates_page_stands_alone(frame, tmp_path):
    run_gate(frame, COLUMNS, policy=Policy(), seed=1, docs_dir=tmp_path, run_name=SCORE)
    (index,) = tmp_path.iterdir()
    page = index.read_text()
    assert index.name == "index.html"
    assert_reads_well(page)
    assert f"<h1>{html.escape(SCORE)}</h1>" in page
    assert not re.search(r"src=|href=|url\(", page)


def test_the_page_gives_its_scope_a_way_back_and_no_tick_for_what_was_not_decided(high, tmp_path):
    month = high[:50].assign(outcome=0, scored=high.day, known=None, case=None)
    columns = Columns(
        score="score", outcome="outcome", date="day", scored_at="scored", outcome_at="known"
    )
    links = {"Back to <the> report": "../../report.en.html"}
    options = {"policy": Policy(), "seed": 1, "scope": "month"}
    outcome = run_gate(month, columns, docs_dir=tmp_path, links=links, **options)
    page = (tmp_path / "index.html").read_text()
    text = " ".join(page.split("<body>")[1].split())
    assert f"this month alone: 50 rows, from {month.day.min().date()} to" in text
    assert '<a href="../../report.en.html">Back to &lt;the&gt; report</a>' in text
    assert "4 of 8 expectations were met; 4 could not be decided; 1 more did not run." in text
    assert (text.count("fa-check-circle"), text.count("fa-question-circle")) == (4, 4)
    assert "The rule needs 10 events, and found 0." in text
    assert "ExpectUniqueCaseIds did not run, because no column is mapped as case_id." in text
    assert all(each.success for each in outcome.expectations)

    no_ids = run_gate(month, Columns(score="score", outcome="outcome", case_id="case"), **options)
    assert "expect_unique_case_ids" in [e.name for e in no_ids.expectations if not e.decided]


def test_a_users_own_site_shows_the_rules_and_the_reasons(frame, tmp_path):
    context = gx.get_context(mode="file", project_root_dir=tmp_path)
    asset = context.data_sources.add_pandas("frames").add_dataframe_asset("frame")
    suite = build_suite(COLUMNS)
    floor = {"$PARAMETER": "floor"}
    suite.add_expectation(
        expectations.ExpectEnoughCases(score=SCORE, outcome="outcome", min_cases=floor)
    )
    definition = gx.ValidationDefinition(
        name="gate",
        data=asset.add_batch_definition_whole_dataframe("whole"),
        suite=context.suites.add(suite),
    )
    context.validation_definitions.add(definition).run(
        batch_parameters={"dataframe": frame}, expectation_parameters={"floor": 1234}
    )
    context.build_data_docs()
    site = tmp_path / "gx/uncommitted/data_docs/local_site"
    (page,) = (site / "validations").rglob("*.html")
    assert_reads_well(page.read_text())
    assert "At least 1,234 rows" in page.read_text()
    assert "fa-question-circle text-danger" in page.read_text()
    rules = (site / "expectations/bancada_window.html").read_text()
    assert "must take more than one value" in rules
    assert "parameter floor" in rules
    assert "<script>alert" not in rules


def test_the_manual_lists_every_expectation():
    manual = (Path(__file__).parents[2] / "docs/great-expectations.md").read_text()
    names = [name for name in expectations.__all__ if re.match("Expect[A-Z]", name)]
    assert [name for name in names if f"`{name}`" not in manual] == []
