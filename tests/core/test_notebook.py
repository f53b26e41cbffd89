"""A result in a notebook and at a prompt."""

from xml.etree import ElementTree

from dagster_bancada.core import POPULATION_COLUMNS, population, validate


def shown(result):
    return ElementTree.fromstring(f"<div>{result._repr_html_()}</div>")


def test_a_result_shows_as_a_table_and_users_text_stays_text():
    frame, rival = population("high"), "<b>&rival"
    frame[rival] = frame.score + frame.outcome
    columns = POPULATION_COLUMNS.model_copy(
        update={"challenger_scores": (rival,), "ablated_score": "score"}
    )
    result = validate(frame, columns, declared_by="Model risk")
    page = shown(result)
    rows = {name.text: (state.text, why.text) for name, state, why in page.findall(".//tbody/tr")}
    assert page.find("p/b").text == "Certified. A falsification test failed."
    assert f"AUROC {result.auroc.estimate:.3f}" in page.find("p/b").tail
    assert len(rows) == len(result.checks) + len(result.falsification)
    assert (rows["1. Sample size"][0], rows["Ablation"][0]) == ("passed", "failed")
    assert rival in rows["Challenger"][1]
    assert repr(result).startswith("Result(verdict='certified', cases=")
    assert max(len(repr(result)), len(str(result))) < 200


def test_a_refusal_shows_the_data_missing_and_no_auroc():
    result = validate(population("short"), POPULATION_COLUMNS, declared_by="Model risk")
    text = "".join(shown(result).itertext())
    assert result.missing.finding().text() in text
    assert f"{result.auroc.estimate:.3f}" not in text
