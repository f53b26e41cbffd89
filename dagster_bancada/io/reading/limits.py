"""How much input is too much. Each limit is far above real use."""

from ...errors import InputError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 20_000
MAX_FIELD_CHARACTERS = 131_072  # also the limit of Python's csv module
MAX_LINE_BYTES = 4 * 2**20
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_SHEET_CELLS = 50_000_000


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"The data has more rows than the limit of {MAX_ROWS:,}. Export a shorter period."
        )


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The data has {columns:,} columns, over the limit of {MAX_COLUMNS:,}. "
            "Export only the columns that you map."
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"Unpacked, the data is over the limit of {MAX_UNPACKED_BYTES / 2**30:g} GiB. "
            "Export fewer columns or a shorter period."
        )


def too_long(line: int) -> InputError:
    return InputError(
        f"Line {line} is over the limit of {MAX_FIELD_CHARACTERS:,} characters in a field or "
        f"{MAX_LINE_BYTES // 2**20} MiB in a line. Look for a quote that is never closed, "
        "or leave the long column out."
    )
