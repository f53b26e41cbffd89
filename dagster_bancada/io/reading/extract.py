"""What every format's reader hands over, and the step from there to typed columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from dagster_bancada.errors import InputError
from dagster_bancada.io.parsing import Conventions, ParsedTable, parse_table
from dagster_bancada.io.parsing.faults import Origin
from dagster_bancada.io.parsing.kinds import Kind


@dataclass(frozen=True)
class Extract:
    """The cells of the mapped columns that were found, under their mapped names."""

    table: pa.Table | pd.DataFrame
    origin: Origin = field(default_factory=Origin)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def parse(self, kinds: Mapping[str, Kind], conventions: Conventions) -> ParsedTable:
        """Parse the cells. One error reports the problems of the file and of its columns."""
        table = self.table
        names = table.column_names if isinstance(table, pa.Table) else list(table.columns)
        found = {name: kinds[name] for name in names}
        try:
            parsed = parse_table(table, found, conventions, origin=self.origin)
        except InputError as error:
            raise InputError(*self.problems, *error.problems) from None
        if self.problems:
            raise InputError(*self.problems)
        return ParsedTable(parsed.frame, (*self.notes, *parsed.notes))
