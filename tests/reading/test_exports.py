"""Files as R, Spark, SAS, Trino and joins write them give the clean file's values."""

import csv
import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

from dagster_bancada.core import Columns, validate
from dagster_bancada.io.parsing import Conventions, parse_table
from dagster_bancada.io.reading import ReadOptions, read_header, read_table

KINDS = {"score": "score", "fraud": "outcome", "amount": "amount", "customer": "id", "day": "date"}
SCORED = {"score": "score", "fraud": "outcome"}


def cases(rows=400):
    random = np.random.default_rng(1)
    score = random.beta(1, 4, rows).round(4)
    return pd.DataFrame(
        {
            "score": score,
            "fraud": (random.random(rows) < score).astype(int),
            "amount": random.lognormal(4, 1, rows).round(2),
            "customer": [f"c{number}" for number in random.integers(300, size=rows)],
            "terminal": [f"t{number}" for number in random.integers(300, size=rows)],
            "day": pd.date_range("2025-01-01", periods=rows).strftime("%Y-%m-%d"),
        }
    )


CASES = cases()


def assert_clean(source, **options):
    frame = read_table(source, KINDS, ReadOptions(**options)).frame
    pd.testing.assert_frame_equal(frame, parse_table(CASES, KINDS).frame)


@pytest.mark.parametrize("delimiter", ["\t", ",", ";"])
def test_row_numbers_as_r_writes_them(save, delimiter):
    named = CASES.set_axis([str(row + 1) for row in CASES.index])
    path = save(named.to_csv(sep=delimiter, index_label=False, quoting=csv.QUOTE_NONNUMERIC))
    assert_clean(path)
    assert read_header(path) == list(CASES)


def test_other_row_names_must_be_declared(save, refusal):
    path = save(CASES.to_csv(index_label=False))
    assert "--row-names" in refusal(read_table, path, KINDS)
    assert_clean(path, row_names=True)


def test_a_quoted_id_before_a_trailing_delimiter_is_no_row_name(save):
    frame = read_table(save('id,score\n"1",0.5,\n"2",0.25,\n'), {"score": "score"}).frame
    assert frame["score"].tolist() == [0.5, 0.25]


@pytest.mark.parametrize("form", ["csv", "xlsx", "frame"])
def test_a_repeated_name_needs_the_same_values(save, workbook, refusal, form):
    def source(twin):
        table = pd.concat([CASES, twin], axis=1)
        if form == "xlsx":
            return workbook(cases=[list(table), *table.to_numpy().tolist()])
        return save(table.to_csv(index=False)) if form == "csv" else table

    assert_clean(source(CASES["score"]))
    different = source(CASES["score"].mask(CASES.index == 399, 0.5))
    assert "appears 2 times, at positions 1, 7" in refusal(read_table, different, KINDS)


def test_a_folder_of_spark_parts(save, tmp_path, refusal):
    def part(rows):
        text = rows.assign(item="ITEM").to_csv(index=False)
        return text.replace("ITEM", r'"TV 50\", black"')

    save("", "_SUCCESS")
    save(part(CASES[:150]), "part-00000-c000.csv")
    save("", "part-00001-c000.csv")
    save(gzip.compress(part(CASES[150:].iloc[:, ::-1]).encode()), "part-00002-c000.csv.gz")
    assert_clean(tmp_path)
    assert read_header(tmp_path) == [*CASES, "item"]
    assert set(read_table(tmp_path, {"item": "id"}).frame["item"]) == {'TV 50", black'}
    save(part(CASES[:1].assign(score="high")), "part-00003-c000.csv")
    assert "'high' on line 2 of part-00003-c000.csv" in refusal(read_table, tmp_path, KINDS)
    save("score\n1\n", "part-00003-c000.csv")
    assert "In part-00003-c000.csv: Column 'fraud'" in refusal(read_table, tmp_path, KINDS)


def test_parts_share_one_convention_and_take_columns_from_their_folders(save, tmp_path):
    for shop, day in (("007", "01/02/2025"), ("7", "25/02/2025")):
        (tmp_path / f"shop={shop}").mkdir()
        save(f"day,score\n{day},1\n", f"shop={shop}/a.csv")
    frame = read_table(tmp_path, {"shop": "id", "day": "date"}).frame
    assert (frame["shop"].tolist(), frame["day"].dt.day.tolist()) == (["007", "7"], [1, 25])
    assert read_table(tmp_path, {"shop": "id"}).frame["shop"].tolist() == ["007", "7"]


def test_a_backslash_escapes_only_inside_quotes(save, refusal):
    text = 'item,fraud\n"5\\", red",1\n"a,b\\\\",\\N\nC:\\dir,0\n"say ""hi""",0\n'
    kinds = {"item": "id", "fraud": "outcome"}
    assert "--escape" in refusal(read_table, save(text), kinds)
    frame = read_table(save(text), kinds, ReadOptions(escape="backslash")).frame
    assert frame["item"].tolist() == ['5", red', "a,b\\", "C:\\dir", 'say "hi"']
    assert frame["fraud"].isna().tolist() == [False, True, False, False]
    standard = save('item,fraud\n"a\\\\b",1\n', "part-00000.csv")
    assert read_table(standard, kinds, ReadOptions(escape="quote")).frame["item"][0] == "a\\\\b"


@pytest.mark.parametrize("cells", [["fraude", "", "NULL", "open"], [1, None, 0, 2]])
def test_a_blank_outcome_is_a_non_event_only_if_declared(cells):
    def outcomes(table, declared):
        conventions = Conventions(blank_is_non_event=declared, unknown_labels=["open", 2])
        return parse_table(table, {"y": "outcome"}, conventions).frame

    assert np.isnan(outcomes(pd.DataFrame({"y": cells}), False)["y"][1])
    once = outcomes(pd.DataFrame({"y": cells}), True)
    assert once["y"].fillna(-1).tolist() == [1, 0, 0, -1]
    pd.testing.assert_frame_equal(outcomes(once, True), once)


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ([0.5, -9999], -9999),
        (["0,5", "-9999,00"], -9999),
        (["50%", "999"], 999),
        (pa.array([0.5, -999.9], pa.float32()), -999.9),
    ],
)
def test_a_declared_code_is_no_score(cells, code):
    table = pa.table({"s": cells, "amount": [1, code]})
    kinds = {"s": "score", "amount": "amount"}
    frame = parse_table(table, kinds, Conventions(missing_scores=code)).frame
    assert frame.fillna(-1).to_numpy().tolist() == [[0.5, 1], [-1, code]]


def test_validate_takes_the_codes():
    coded = CASES.assign(score=CASES["score"].mask(CASES.index < 8, -9999))
    columns, codes = Columns(score="score", outcome="fraud"), Conventions(missing_scores=[-9999])
    result = validate(coded, columns, declared_by="tests", conventions=codes)
    assert result.auroc.estimate == pytest.approx(roc_auc_score(CASES.fraud[8:], CASES.score[8:]))


def test_timestamps_that_end_in_a_zones_name(refusal):
    table = pd.DataFrame(
        {
            "t": [
                "2025-01-31 22:30:00.000 America/Sao_Paulo",
                "2018-01-31 23:30:00 America/Sao_Paulo",
                "2025-01-31T22:30-03:00[America/Argentina/Buenos_Aires]",
                "2025-02-01 01:30:00.000 UTC",
                None,
            ]
        }
    )

    def read(kind, **conventions):
        moments = parse_table(table, {"t": kind}, Conventions(**conventions)).frame["t"]
        return moments.dropna().dt.strftime("%d %H:%M").tolist()

    assert read("date") == ["31 22:30", "31 23:30", "31 22:30", "01 01:30"]
    assert read("instant") == read("date", time_zone="UTC") == ["01 01:30"] * 4
    table.loc[4, "t"] = "2025-01-31 22:30 America/Atlantis"
    assert "unknown time zone" in refusal(read, "date")


def test_days_counted_from_a_declared_origin(save, refusal):
    days = (pd.to_datetime(CASES["day"]) - pd.Timestamp("1960-01-01")).dt.days
    path = save(CASES.assign(day=days).to_csv(index=False))
    assert "--date-origin" in refusal(read_table, path, KINDS)
    for source in (path, CASES.assign(day=days), CASES):
        assert_clean(source, date_origin="1960-01-01")
    origin = Conventions(date_origin="1960-01-01")
    frame = parse_table(pd.DataFrame({"d": ["-1", "23742,5", "."]}), {"d": "date"}, origin).frame
    assert frame["d"].tolist() == [
        pd.Timestamp("1959-12-31"),
        pd.Timestamp("2025-01-01 12:00"),
        pd.NaT,
    ]
    seconds = pd.DataFrame({"d": [2_051_308_800]})
    assert "outside the years" in refusal(parse_table, seconds, {"d": "date"}, origin)


def appended(trade, rows, header):
    """The cases as lines of cells, with two columns trading places in some rows."""
    order = [dict([trade, trade[::-1]]).get(name, name) for name in CASES]
    before, moved, after = CASES[: rows.start], CASES[rows][order], CASES[rows.stop :]
    blocks = [block.to_numpy().tolist() for block in (before, moved, after)]
    return [list(CASES), *blocks[0], *[order] * header, *blocks[1], *blocks[2]]


@pytest.mark.parametrize("form", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("trade", "rows", "header", "kinds"),
    [
        (("score", "amount"), slice(300, 400), True, KINDS),
        (("customer", "terminal"), slice(398, 400), True, KINDS),
        (("score", "amount"), slice(388, 400), False, SCORED),
        (("score", "amount"), slice(100, 130), False, KINDS),
        (("customer", "terminal"), slice(200, 400), False, KINDS),
    ],
)
def test_rows_appended_in_another_order(save, workbook, refusal, form, trade, rows, header, kinds):
    lines = appended(trade, rows, header)
    text = "".join(",".join(map(str, line)) + "\n" for line in lines)
    path = save(text) if form == "csv" else workbook(cases=lines)
    assert "in another order" in refusal(read_table, path, kinds)


def test_columns_that_change_without_trading_places_are_read(save):
    rescaled = CASES["score"].where(CASES.index < 200, CASES["score"] * 100 + 1)
    ranked = CASES.sort_values("score").assign(safe=lambda t: 1 - t["score"], rank=range(400))
    for table in (CASES.assign(score=rescaled), ranked, ranked.round({"score": 1, "safe": 1})):
        assert len(read_table(save(table.to_csv(index=False)), KINDS).frame) == 400


@pytest.mark.parametrize("higher_is_riskier", [True, False])
def test_a_confidence_is_told_from_an_inverted_probability(higher_is_riskier):
    def hints(score):
        columns = Columns(score="score", outcome="fraud", higher_is_riskier=higher_is_riskier)
        result = validate(CASES.assign(score=score), columns, declared_by="tests")
        return [caveat.code for caveat in result.caveats if caveat.code.startswith("maybe_")]

    probability = CASES["score"]
    confidence = np.maximum(probability, 1 - probability)
    assert hints(confidence) == hints(confidence * 100) == ["maybe_confidence"]
    assert hints(1 - probability) == ["maybe_inverted"] * higher_is_riskier
    assert hints(1.5 - confidence) == ["maybe_inverted"] * (not higher_is_riskier)


@pytest.mark.parametrize(
    ("cells", "hinted"),
    [
        (["fraud", None], True),
        ([1, None], True),
        (["fraud", "legit", None], False),
        ([1, 1], False),
    ],
)
def test_only_events_and_blanks_earn_a_hint(cells, hinted):
    (note,) = parse_table(pd.DataFrame({"y": cells}), {"y": "outcome"}).notes
    assert ("--blank-is-non-event" in note) == hinted
