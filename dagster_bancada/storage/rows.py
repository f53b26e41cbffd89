"""Each month's rows, stored once for each content. They are the only customer data in storage."""

import io
from collections.abc import Collection

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ..errors import DamagedError, StorageError
from .files import Files
from .fingerprints import fingerprint


class Archive:
    def __init__(self, files: Files) -> None:
        self._files = files

    def add(self, month: str, frame: pd.DataFrame) -> str:
        """Store the rows and return their fingerprint. A damaged copy of them is replaced."""
        identity = fingerprint(frame)
        if not self.is_intact(month, identity):
            self._files.write(_name(month, identity), frame.to_parquet(index=False))
        return identity

    def read(self, month: str, identity: str) -> pd.DataFrame:
        content = self._files.read(_name(month, identity))
        if content is None:
            raise StorageError(
                f"The archived rows of {month} are gone, removed by retention_months or by hand. "
                "Restore them from a backup, or run that month again."
            )
        try:
            return pd.read_parquet(io.BytesIO(content))
        except (pa.ArrowException, OSError):
            raise DamagedError(self.damage(month, identity)) from None

    def has(self, month: str, identity: str) -> bool:
        """Tell whether the file is there and not cut short. Only its footer is read."""
        try:
            with self._files.open(_name(month, identity)) as file:
                parquet.read_metadata(file)
        except (FileNotFoundError, pa.ArrowInvalid):
            return False
        return True

    def is_intact(self, month: str, identity: str) -> bool:
        try:
            return fingerprint(self.read(month, identity)) == identity
        except StorageError:
            return False

    def stored(self) -> list[tuple[str, str]]:
        """Return the month and the fingerprint of every file."""
        names = (name for name in self._files.names("rows") if name.endswith(".parquet"))
        return [(name[:7], name[8:].removesuffix(".parquet")) for name in names]

    def names(self) -> list[str]:
        return [_name(*rows) for rows in self.stored()]

    def damage(self, month: str, identity: str) -> str:
        return (
            f"{self._files.root / _name(month, identity)} is damaged. Run {month} again or, if the "
            "source has changed since, restore the file from a backup."
        )

    def remove_before(self, month: str, keep: Collection[tuple[str, str]]) -> list[str]:
        """Remove the rows of earlier months, but for those in `keep`. Return the months touched."""
        old = [rows for rows in self.stored() if rows[0] < month and rows not in keep]
        for rows in old:
            self._files.remove(_name(*rows))
        months = {each for each, _ in old}
        for emptied in months - {each for each, _ in keep}:
            self._files.remove(f"rows/{emptied}")  # With any draft that a killed process left.
        return sorted(months)


def _name(month: str, identity: str) -> str:
    return f"rows/{month}/{identity}.parquet"
