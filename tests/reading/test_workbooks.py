from datetime import date, datetime

import pandas as pd
import pytest
from openpyxl.styles import Font

from dagster_bancada.io.reading import ReadOptions, read_header, read_table

KINDS = {"g": "id", "v": "amount", "d": "date", "y": "outcome"}
ROWS = [
    ["g", "v", "d", "y"],
    [123, 1.299, datetime(2025, 7, 1, 9, 30), True],
    ["00123", "1.299,50", "25/12/2025", "FALSO"],
    [7, "#N/A", date(2025, 7, 2), 0],
]


def test_cells_keep_their_types(workbook):
    frame = read_table(workbook(cases=ROWS), KINDS).frame
    assert frame["g"].tolist() == ["123", "00123", "7"]
    assert frame["v"].fillna(-1).tolist() == [1.299, 1299.5, -1]
    assert list(map(str, frame["d"].dt.floor("min"))) == [
        "2025-07-01 09:30:00",
        "2025-12-25 00:00:00",
        "2025-07-02 00:00:00",
    ]
    assert frame["y"].tolist() == [1, 0, 0]


@pytest.mark.parametrize("margin", [[], [None, None]])
def test_titles_margins_and_totals(workbook, refusal, margin):
    clean = read_table(workbook(cases=ROWS), KINDS).frame
    rows = [[], ["Casos de 2025"], [], *ROWS[:2], [], *ROWS[2:], [], ["Total", 1300.8]]
    path = workbook(cases=[margin + row for row in rows])
    pd.testing.assert_frame_equal(read_table(path, KINDS).frame, clean)
    assert read_header(path) == ROWS[0]
    assert "'00123' (1 row, first on line 7)" in refusal(read_table, path, {"g": "outcome"})


def test_the_sheet_with_the_columns_is_found(workbook):
    path = workbook(cover=[["Relatório"]], blank=[], cases=ROWS)
    assert "sheet 'cases'" in read_table(path, KINDS).notes[0]
    assert read_header(path) == ROWS[0]


def test_several_sheets_with_the_columns_need_the_option(workbook, refusal):
    path = workbook(May=ROWS, June=ROWS[:2])
    assert "--sheet (in YAML, read.sheet)" in refusal(read_table, path, KINDS)
    for sheet in ("June", "june", 2):
        assert len(read_table(path, KINDS, ReadOptions(sheet=sheet)).frame) == 1
    assert "'May', 'June'" in refusal(read_table, path, KINDS, ReadOptions(sheet="July"))


@pytest.mark.parametrize(("margin", "merged"), [([], "A2:A3"), ([None], "B2:B3")])
def test_a_merged_cell_fills_its_rows(workbook, margin, merged):
    rows = [margin + row for row in ROWS]
    path = workbook(lambda book: book["cases"].merge_cells(merged), cases=rows)
    assert read_table(path, KINDS).frame["g"].tolist() == ["123", "123", "7"]


def test_a_header_alone_and_an_empty_sheet(workbook, refusal):
    assert read_table(workbook(cases=ROWS[:1]), KINDS).frame.shape == (0, 4)
    assert "empty" in refusal(read_table, workbook(cases=[]), KINDS)
    assert len(read_table(workbook(spaces=[[" "]], cases=ROWS), KINDS).frame) == 3


def test_damage_done_by_the_spreadsheet_is_refused(workbook, refusal):
    card_numbers = workbook(cases=[["g"], [4111111111111110]])
    assert "merges different ids" in refusal(read_table, card_numbers, {"g": "id"})
    july = [[date(2025, day, 7) if day <= 12 else f"{day}/07/2025"] for day in range(1, 32)]
    assert "swapped" in refusal(read_table, workbook(cases=[["d"], *july]), {"d": "date"})


def test_a_stray_cell_far_away_is_refused_before_loading(workbook, refusal):
    def fill(book):
        book["cases"]["XFD1048576"] = 1

    def format_only(book):
        book["cases"]["XFD1048576"].font = Font(bold=True)

    assert "stray" in refusal(read_table, workbook(fill, cases=ROWS), KINDS)
    assert len(read_table(workbook(format_only, cases=ROWS), KINDS).frame) == 3
