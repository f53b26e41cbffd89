from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from dagster_bancada.io.parsing import Conventions, parse_table
from dagster_bancada.io.reading import read_table


def column(values, kind, **conventions):
    table = pa.table({"c": values}) if isinstance(values, pa.Array) else pd.DataFrame({"c": values})
    parsed = parse_table(table, {"c": kind}, Conventions(**conventions)).frame["c"]
    return [None if pd.isna(value) else value for value in parsed]


@pytest.mark.parametrize(
    "pair",
    [
        *("1/0", "1.0/0.0", "1,00/0,00", "true/false", "yes/no", "sim/não", "sim/nao", "S/N"),
        *("sim/na\u0303o", "fraud/legit", "fraude/legítima", "chargeback/aprovada", "t/f"),
        "verdadeiro/falso",
    ],
)
def test_usual_labels(pair):
    event, other = pair.split("/")
    values = [event, other, f" {event.upper()} ", f"{other.title()}\u00a0", "", "NULL"]
    assert column(values, "outcome") == [1, 0, 1, 0, None, None]


@pytest.mark.parametrize("word", ["pendente", "-1", "recusada", "2", "none", "0,5"])
def test_any_other_label_is_refused(save, refusal, word):
    path = save(f"s;y\n1;1\n2;{word}\n3;0\n4; {word.upper()}\n")
    message = refusal(read_table, path, {"y": "outcome"})
    assert f"'{word}' (2 rows, first on line 3)" in message
    for flag in ("--event-label", "--non-event-label", "--unknown-label", "read.unknown_labels"):
        assert flag in message


def test_declared_labels_add_to_the_usual_ones():
    labels = {"event_labels": ["Golpe"], "non_event_labels": "ok", "unknown_labels": [-1]}
    assert column(["golpe", "OK", "-1.0", "sim"], "outcome", **labels) == [1, 0, None, 1]
    assert column([1.0, -1.0, 0.0, np.nan], "outcome", **labels) == [1, None, 0, None]


def test_zero_as_the_event_flips_once(refusal):
    conventions = Conventions(event_labels=["0"], non_event_labels=["1"])
    table = pd.DataFrame({"y": [0.0, 1.0, 1.0]})
    for _ in range(3):
        table = parse_table(table, {"y": "outcome"}, conventions).frame
        assert table["y"].tolist() == [1, 0, 0]
    assert "'1' (1 row" in refusal(column, [0, 1], "outcome", event_labels=["0"])


@pytest.mark.parametrize(
    "values",
    [
        pd.array([True, False, None], "boolean"),
        pd.array([1, 0, None], "Int8"),
        pd.Categorical(["fraud", "legit", None]),
        pd.Categorical([1, "no", None]),
        pd.arrays.SparseArray([1, 0, np.nan]),
        [True, False, None],
        [True, "0", pd.NA],
        pa.array([Decimal(1), Decimal(0), None], pa.decimal128(38, 10)),
    ],
)
def test_typed_outcomes(values):
    assert column(values, "outcome") == [1, 0, None]


def test_ids_stay_apart_and_blanks_are_counted(save):
    ids = ["00123", "123", "9007199254740992", "9007199254740993", ""]
    parsed = read_table(save("g,y\n" + "".join(f"{i},1\n" for i in ids)), {"g": "id"})
    assert parsed.frame["g"].dropna().tolist() == ids[:4]
    assert "1 is blank" in parsed.notes[-1]


@pytest.mark.parametrize(
    "values",
    [
        [123, None],
        ["123", ""],
        [" 123 ", "NULL"],
        ["123.0", "nan"],
        ['="123"', "\\N"],
        [Decimal("123.00"), None],
        pd.array([123, None], "UInt64"),
        pd.Categorical([123, None]),
        pa.array([123.0, np.nan], pa.float32()),
        pa.array([Decimal(123), None], pa.decimal128(12, 2)),
        pa.array([b"123", None]),
        pa.array(["123", None], pa.string_view()),
    ],
)
def test_one_id_in_every_type(values):
    assert column(values, "id") == ["123", None]


def test_ids_that_only_look_like_something_else():
    ids = ["NA", "None", "12e34", "1.10", "1.1", "1.000", "=1+1", "a b"]
    assert column(ids, "id") == ids
    assert column(pd.cut([1.0], [0.0, 2.0]), "id") == ["(0.0, 2.0]"]
    assert column(["Jose\u0301", "José"], "id") == ["José", "José"]
    assert column(pd.Series([2**70 + 1, None], dtype=object), "id") == [str(2**70 + 1), None]
    assert column(pa.array([UUID(int=1).bytes], pa.uuid()), "id") == [str(UUID(int=1))]


@pytest.mark.parametrize(
    "values",
    [
        [2.0**53],
        [2.0**53, "a"],
        np.float32([2**24]),
        ["1.23E+15"],
        ["1,23457E+11"],
        ["9007199254740992.0"],
    ],
)
def test_rounded_ids_are_refused(refusal, values):
    assert "merges different ids" in refusal(column, values, "id")
