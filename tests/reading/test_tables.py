import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pydantic import ValidationError

from dagster_bancada.errors import InputError
from dagster_bancada.io.parsing import parse_table
from dagster_bancada.io.reading import ReadOptions, read_header, read_table

KINDS = {"s": "score", "y": "outcome", "g": "id", "d": "date", "t": "instant", "x": "raw"}
TYPES = ["float64", "float64", "string", "datetime64[us]", "datetime64[us, UTC]"]


@pytest.fixture
def table():
    times = ["2025-12-25T01:00Z", None]
    columns = {" S": ["0,5", None], "Y": ["sim", None], "g": [1, None], "d": times, "t": times}
    return pd.DataFrame(columns | {"x": [[1], [2]], "other": 0}).set_axis([7, 7])


@pytest.mark.parametrize("convert", [pd.DataFrame.copy, pa.Table.from_pandas])
@pytest.mark.parametrize("rows", [slice(None), slice(1, 2), slice(0)], ids=["all", "blank", "none"])
def test_the_frame_has_the_mapped_names_and_fixed_types(table, convert, rows):
    parsed = read_table(convert(table.iloc[rows]), KINDS)
    assert list(parsed.frame) == list(KINDS)
    assert [str(dtype) for dtype in parsed.frame.dtypes[:5]] == TYPES
    assert parsed.frame.index.equals(pd.RangeIndex(len(table.iloc[rows])))
    assert len(parsed.notes) == len(KINDS)


def test_parsing_again_changes_and_copies_nothing(table):
    options = ReadOptions(time_zone="America/Sao_Paulo")
    once = parse_table(table, KINDS, options).frame
    twice = parse_table(once, KINDS, options).frame
    pd.testing.assert_frame_equal(once, twice)
    assert all(np.shares_memory(once[name], twice[name]) for name in "syd")


def test_a_frame_from_arrow_can_be_edited():
    frame = parse_table(pa.table({"s": [0.5]}), {"s": "score"}).frame
    frame.loc[0, "s"] = 1
    assert frame["s"].tolist() == [1]


def test_the_index_may_be_mapped(table):
    assert parse_table(table.set_index("g"), {"g": "id"}).frame["g"][0] == "1"
    assert read_header(table) == list(table)


def test_every_problem_comes_in_one_error(save):
    path = save("score,y,d\nhigh,1,2025-01-01\n0.5,maybe,never\n0.5,1\nlow,0,2025-01-01\n")
    with pytest.raises(InputError) as caught:
        read_table(path, {"score": "score", "y": "outcome", "d": "date", "scor": "amount"})
    missing, short, score, outcome, day = caught.value.problems
    assert "'scor' was not found. Did you mean 'score'?" in missing
    assert "line 4 has 2" in short
    assert "2 values" in score
    assert "'high' on line 2, 'low' on line 5" in score
    assert "'maybe' (1 row, first on line 3)" in outcome
    assert "'never' on line 3" in day


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"time_zone": "Sao Paulo"}, "time_zone"),
        ({"time_zone": "America"}, "time_zone"),
        ({"date_format": "%d/%M/%Y"}, "date_format"),
        ({"decimal": ";"}, "decimal"),
        ({"event_labels": ["Não"], "unknown_labels": ["nao"]}, "event_labels and unknown_labels"),
        ({"non_event_labels": [" "]}, "non_event_labels"),
        ({"encoding": "ansi-ish"}, "encoding"),
        ({"encoding": "zip"}, "encoding"),
        ({"delimiter": ";;"}, "delimiter"),
    ],
)
def test_a_bad_option_fails_by_name(settings, named):
    with pytest.raises(ValidationError, match=named):
        ReadOptions(**settings)
