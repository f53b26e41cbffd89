"""The auditor's copy: a zip of a model's audit trail, with a manifest of its files' hashes."""

import hashlib
import io
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import IO

from ..core.records import FORMAT_VERSION, Record
from ..errors import InputError, NewerFormatError, StorageError
from .ledger import Ledger, derives_from_rows

MANIFEST = "manifest.json"
_CHUNK = 2**20
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_MOST_MANIFEST_MIB = 16
# Records and pages shrink about tenfold in a zip, and rows hardly at all.
_MOST_GROWTH, _ALWAYS_ALLOWED_MIB = 50, 128
_LONGEST_NAME = 255


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    model: str
    exported_at: datetime
    package_version: str
    with_rows: bool
    sha256: dict[str, str]
    """Of every other file, by its name in the zip."""


def write_copy(
    ledger: Ledger,
    output: Path,
    extras: Mapping[str, bytes],
    at: datetime,
    *,
    with_rows: bool,
    keep: Callable[[str], bool] = lambda name: True,
) -> tuple[Manifest, str]:
    """Write the zip, whole or not at all. Return its manifest, and the hash of that.

    `keep` chooses among the ledger's files, by their names in the zip.
    """
    hashes = {}
    with _new_file(output) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, source in _contents(ledger, extras, with_rows, keep):
            entry = zipfile.ZipInfo(name, at.timetuple()[:6])
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            with source, archive.open(entry, "w", force_zip64=True) as target:
                hashes[name] = _sha256(source, target)
        manifest = Manifest(
            model=ledger.files.root.name,
            exported_at=at,
            package_version=version("dagster-bancada"),
            with_rows=with_rows,
            sha256=hashes,
        )
        listed = manifest.model_dump_json(indent=1).encode()
        archive.writestr(MANIFEST, listed)
    return manifest, hashlib.sha256(listed).hexdigest()


def _contents(
    ledger: Ledger, extras: Mapping[str, bytes], with_rows: bool, keep: Callable[[str], bool]
) -> Iterator[tuple[str, IO[bytes]]]:
    yield from ((name, io.BytesIO(content)) for name, content in extras.items())
    pages = [page for page in ledger.pages.names() if with_rows or not derives_from_rows(page)]
    names = [*ledger.record_names(), *(f"reports/{page}" for page in pages)]
    names += ledger.rows.names() if with_rows else []
    yield from ((name, ledger.files.open(name)) for name in names if keep(name))


@contextmanager
def _new_file(output: Path) -> Iterator[Path]:
    if output.exists():
        raise InputError(f"{output} exists, and may be the copy that someone holds. Name another.")
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=output.parent) as scratch:
            yield Path(scratch, output.name)
            Path(scratch, output.name).replace(output)
    except OSError as error:
        raise StorageError(f"{output} could not be written: {error.strerror or error}.") from None


def _sha256(source: IO[bytes], copy_to: IO[bytes] | None = None) -> str:
    hashed = hashlib.sha256()
    while chunk := source.read(_CHUNK):
        hashed.update(chunk)
        if copy_to:
            copy_to.write(chunk)
    return hashed.hexdigest()


class AuditCopy:
    """A copy that is open for reading. Nothing in it is trusted before `faults` has found none."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        try:
            with archive.open(MANIFEST) as source:
                listed = source.read(_MOST_MANIFEST_MIB << 20)
            self.manifest = Manifest.model_validate_json(listed)
        except (KeyError, *_UNREADABLE):
            raise InputError(
                f"{archive.filename} has no readable {MANIFEST}. It is damaged, or was not "
                "written by `bancada export`."
            ) from None
        if self.manifest.format_version > FORMAT_VERSION:
            raise NewerFormatError(f"{archive.filename} comes from a later release. Upgrade.")
        if fault := _unusable_name(self.manifest.sha256):
            raise InputError(f"{archive.filename} was not written by `bancada export`: {fault}.")
        self.fingerprint = hashlib.sha256(listed).hexdigest()

    def faults(self) -> Iterator[str]:
        """Yield a line for each file that is changed, missing, added or there twice."""
        listed = self.manifest.sha256
        held = Counter(each.filename for each in self._archive.infolist() if not each.is_dir())
        for name in sorted({*listed, *held}):
            if held[name] != 1:
                yield f"{_shown(name)}: {'THERE TWICE' if held[name] else 'MISSING'}"
            elif name not in listed and name != MANIFEST:
                yield f"{_shown(name)}: ADDED"
            elif name in listed and self._hash(name) != listed[name]:
                yield f"{name}: CHANGED"

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """Unpack the records and the rows into a folder that is removed afterwards."""
        with tempfile.TemporaryDirectory() as scratch:
            names = [name for name in self.manifest.sha256 if not name.startswith("reports/")]
            try:
                self._archive.extractall(Path(scratch, "copy"), names)
            except (KeyError, *_UNREADABLE) as error:
                cause = getattr(error, "strerror", None) or "it is damaged"
                raise StorageError(
                    f"{self._archive.filename} could not be unpacked in {scratch}: {cause}."
                ) from None
            yield Ledger(scratch, "copy")

    def _hash(self, name: str) -> str | None:
        try:
            with self._archive.open(name) as source:
                return _sha256(source)
        except _UNREADABLE:
            return None


@contextmanager
def open_copy(path: Path) -> Iterator[AuditCopy]:
    try:
        archive = zipfile.ZipFile(path)
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or "it is cut short, or not a zip"
        raise InputError(f"{path} cannot be read: {cause}.") from None
    with archive:
        if fault := _excess(archive, Path(path).stat().st_size):
            raise InputError(f"{path} is refused: {fault}.")
        yield AuditCopy(archive)


def _excess(archive: zipfile.ZipFile, size: int) -> str | None:
    """The sizes that a zip declares can be trusted, since `zipfile` reads no further."""
    members = archive.infolist()
    # It does unpack the other kinds of compression whole, whatever they declare.
    if {each.compress_type for each in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        return "it is compressed in a way that `bancada export` does not use"
    if any(m.filename == MANIFEST and m.file_size > _MOST_MANIFEST_MIB << 20 for m in members):
        return f"its {MANIFEST} is over the limit of {_MOST_MANIFEST_MIB} MiB"
    unpacked = sum(each.file_size for each in members)
    if unpacked > max(_MOST_GROWTH * size, _ALWAYS_ALLOWED_MIB << 20):
        return (
            f"it would unpack to {unpacked >> 20:,} MiB, and the limit is {_MOST_GROWTH} times "
            f"its own size, or {_ALWAYS_ALLOWED_MIB} MiB if that is more"
        )
    return None


def _unusable_name(names: Collection[str]) -> str | None:
    """Say why some names could not each be unpacked as a file of its own, on any system."""
    for name in names:
        if len(name.encode(errors="replace")) > _LONGEST_NAME:
            return f"the name {_shown(name)} is over the limit of {_LONGEST_NAME} bytes"
        if not name.isprintable() or "\\" in name or {"", ".", ".."} & set(name.split("/")):
            return f"{_shown(name)} is not a plain file name"
    files = Counter(name.casefold() for name in names)
    folders = {str(folder) for name in files for folder in PurePosixPath(name).parents}
    clashing = (name for name in files if files[name] > 1 or name in folders)
    return next((f"{_shown(name)} clashes with another name" for name in clashing), None)


def _shown(name: str) -> str:
    return name if name.isprintable() and len(name) <= _LONGEST_NAME else f"{name[:60]!r}…"
