from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dagster_bancada.io.parsing import Conventions, parse_table
from dagster_bancada.io.reading import ReadOptions, read_table


def numbers(values, kind="amount", **conventions):
    table = pd.DataFrame({"v": values})
    return parse_table(table, {"v": kind}, Conventions(**conventions)).frame["v"].tolist()


@pytest.mark.parametrize(
    "expected",
    [
        {"1.299,00": 1299, "1299,00": 1299, "1.299": 1299, "R$ 2.480,50": 2480.5}
        | {"R$2.480,50": 2480.5, "1.234.567,89": 1234567.89, "12,5": 12.5, "1299": 1299}
        | {"-35,90": -35.9},
        {"1,299.00": 1299, "$2,480.50": 2480.5, "1299.5": 1299.5, "1.2e3": 1200},
        {"(35,90)": -35.9, "35,90-": -35.9, "\u221235,90": -35.9, "-R$ 1,5": -1.5, "+2": 2}
        | {"R$ -1,5": -1.5, "(R$ 1,5)": -1.5, "R$ (1,5)": -1.5, " R$ -   ": 0, "1,5E-03": 0.0015},
        {"1\u00a0299,50": 1299.5, "1\u202f299,50\u00a0€": 1299.5, "BRL 1 299": 1299, ",5": 0.5},
        {"1'299.50": 1299.5, "12,34,567.50": 1234567.5, "US$ 3": 3, '="4.5"': 4.5, "1e-05": 1e-5},
        {"1.299": 1299, "1.000.000": 1e6},
        {"1.299": 1.299, "0.299": 0.299},
    ],
)
def test_a_column_shows_its_own_convention(expected):
    assert numbers(list(expected)) == list(expected.values())


@pytest.mark.parametrize("written", ["0.850", "0,85", "0,850", "85%", "85,0 %", "8.5E-1"])
def test_a_score_has_its_own_convention_beside_the_amounts(save, written):
    path = save(f"s;v\n{written};1.299,00\n")
    for options in (None, ReadOptions(decimal=",")):
        frame = read_table(path, {"s": "score", "v": "amount"}, options).frame
        assert frame.iloc[0].tolist() == [0.85, 1299]


def test_amounts_that_read_both_ways(save, refusal):
    kinds = {"v": "amount"}
    assert read_table(save("v;y\n1.299;1\n2.500;0\n"), kinds).frame["v"].tolist() == [1299, 2500]
    for text in ("v,y\n1.299,1\n", "v\ty\n1.299\t1\n", 'v,y\n"1,299",1\n', "v;y\n1,299;1\n"):
        message = refusal(read_table, save(text), kinds)
        assert "--decimal (in YAML, read.decimal)" in message
        assert "line 2" in message
    assert numbers(["1.299"], decimal=",") == [1299]
    assert numbers(["1.299"], decimal=".") == [1.299]


def test_scores_are_ambiguous_only_where_the_mark_changes_their_order(refusal):
    assert numbers(["712.345", "12.300"], "score") == [712.345, 12.3]
    assert "--decimal" in refusal(numbers, ["850", "1.000"], "score")


def test_contradictions_are_refused(refusal):
    assert "'3.5' on row 3" in refusal(numbers, ["1,5", "2,5", "3.5"])
    assert "against the declared mark" in refusal(numbers, ["1.299", "3.5"], decimal=",")
    assert "'85' on row 2" in refusal(numbers, ["85%", "85"], "score")


@pytest.mark.parametrize(
    "bad", ["high", "inf", "-Infinity", "1e999", "1.2.3", "1,2,3", "12 5", "--5", "(-5)", "2k"]
)
def test_text_and_infinity_are_refused(refusal, bad):
    assert f"{bad!r} on row 2" in refusal(numbers, ["0.5", bad], "score")


def test_typed_infinity_and_dates_are_refused(refusal):
    assert "'inf' on row 2" in refusal(numbers, [0.5, np.inf], "score")
    assert "not numbers" in refusal(numbers, pd.to_datetime(["2025-01-01"]))


def test_markers_are_blank():
    assert np.isnan(numbers(["", " ", "NULL", "NA", "#N/A", "nan", "-", "\\N", None])).all()


def test_true_numbers_among_text_keep_their_value():
    values = [1.299, "1.299,50", 7, Decimal("-2.125"), 1e-7]
    assert numbers(values) == [1.299, 1299.5, 7, -2.125, 1e-7]


def test_decimals_are_correctly_rounded():
    cents = [Decimal(n) / 100 for n in range(2_000)]
    table = pa.table({"v": pa.array(cents, pa.decimal128(38, 10))})
    assert parse_table(table, {"v": "amount"}).frame["v"].tolist() == [float(c) for c in cents]


@pytest.mark.parametrize(
    ("thousands", "mark"),
    [(".", ","), (",", "."), ("", ","), ("", "."), ("\u00a0", ","), (" ", "."), ("'", ".")],
)
@given(
    cents=st.lists(st.integers(-(10**13), 10**13), min_size=1, max_size=12),
    money=st.sampled_from(["{}", "R$ {}", "R${}", "${}", "{} €", " {} "]),
    negative=st.sampled_from(["-{}", "({})", "{}-", "\u2212{}"]),
)
def test_amounts_round_trip(thousands, mark, cents, money, negative):
    def write(amount):
        digits = f"{abs(amount) // 100:,}".replace(",", thousands) + f"{mark}{abs(amount) % 100:02}"
        return negative.format(money.format(digits)) if amount < 0 else money.format(digits)

    assert numbers([write(amount) for amount in cents]) == [amount / 100 for amount in cents]
