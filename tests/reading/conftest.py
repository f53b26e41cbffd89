import openpyxl
import pytest

from dagster_bancada.errors import InputError


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="cases.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    """Write sheets of rows to an xlsx file, and give its path."""

    def write(edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book)
        book.save(tmp_path / "cases.xlsx")
        return tmp_path / "cases.xlsx"

    return write


@pytest.fixture
def refusal():
    """Call a function that must refuse its input, and give the message."""

    def message(function, *args, **kwargs):
        with pytest.raises(InputError) as caught:
            function(*args, **kwargs)
        return str(caught.value)

    return message
