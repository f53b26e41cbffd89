from datetime import date
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

from dagster_bancada.io.parsing import parse_table
from dagster_bancada.io.reading import read_table
from dagster_bancada.storage.files import Files
from dagster_bancada.storage.rows import Archive

KINDS = {"c": "segment"}


def values(frame):
    return [None if pd.isna(cell) else cell for cell in frame["c"]]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (pd.Series([" app", "NULL", "NA"], dtype="category"), ["app", None, "NA"]),
        (pd.Series([5411, None], dtype="Int64"), [5411, None]),
        ([Decimal("1.50"), None], [1.5, None]),
        ([2**60, 1], [str(2**60), "1"]),
        ([1, "app", 2.0], ["1", "app", "2"]),
        ([True, False], ["true", "false"]),
        ([date(2025, 1, 2)], ["2025-01-02"]),
        ([None, None], [None, None]),
        (pa.array([Decimal("1.50")]), [1.5]),
    ],
)
def test_any_column_is_read_once_and_for_all_and_can_be_archived(tmp_path, cells, expected):
    table = (pa.table if isinstance(cells, pa.Array) else pd.DataFrame)({"c": cells})
    frame = parse_table(table, KINDS).frame
    assert values(frame) == values(parse_table(frame, KINDS).frame) == expected
    archive = Archive(Files(str(tmp_path)))
    assert archive.is_intact("2025-01", archive.add("2025-01", frame))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "", "20"], [1.5, None, 20]),
        (["007", "7", ""], ["007", "7", None]),
        (["1", "web", "N/A"], ["1", "web", None]),
    ],
)
def test_a_text_file_s_numbers_are_numbers_and_its_codes_are_text(tmp_path, cells, expected):
    (tmp_path / "a.csv").write_text("c;d\n" + "".join(f"{cell};x\n" for cell in cells))
    assert values(read_table(str(tmp_path / "a.csv"), KINDS).frame) == expected
