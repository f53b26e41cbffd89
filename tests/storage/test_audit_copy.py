"""A zip that `bancada export` did not write is refused, before anything is unpacked."""

import hashlib
import json
import zipfile
from datetime import UTC, datetime

import pytest

from dagster_bancada.errors import InputError
from dagster_bancada.storage.audit_copy import open_copy, write_copy
from dagster_bancada.storage.ledger import Ledger

NOW = datetime(2025, 6, 1, tzinfo=UTC)


@pytest.fixture
def zipped(tmp_path):
    def write(files, padding=0, compression=zipfile.ZIP_DEFLATED):
        manifest = {
            "model": "fraud",
            "exported_at": NOW.isoformat(),
            "package_version": "0",
            "with_rows": False,
            "sha256": {name: hashlib.sha256(held).hexdigest() for name, held in files.items()},
        }
        with zipfile.ZipFile(tmp_path / "copy.zip", "w", compression, compresslevel=1) as archive:
            archive.writestr("manifest.json", json.dumps(manifest) + " " * padding)
            for name, held in files.items():
                archive.writestr(name, held)
        return tmp_path / "copy.zip"

    return write


def unpack(path):
    with open_copy(path) as copy, copy.ledger():
        return list(copy.faults())


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (["x" * 300], "limit of 255 bytes"),
        (["é" * 150], "limit of 255 bytes"),
        (["history.csv", "history.csv/x"], "clashes"),
        (["a/b/c", "a"], "clashes"),
        (["history.csv", "History.csv"], "clashes"),
        (["a/../b"], "not a plain file name"),
        (["/a"], "not a plain file name"),
        (["a\nb"], "not a plain file name"),
    ],
)
def test_a_name_that_cannot_be_unpacked_is_refused(zipped, names, said):
    with pytest.raises(InputError, match=said):
        unpack(zipped(dict.fromkeys(names, b"x")))


def test_the_manifest_and_the_unpacked_size_have_limits(zipped):
    assert unpack(zipped({"history.csv": bytes(2**20)}, padding=2**20)) == []
    with pytest.raises(InputError, match="limit of 16 MiB"):
        unpack(zipped({}, padding=2**24))
    with pytest.raises(InputError, match="would unpack to 130 MiB"):
        unpack(zipped(dict.fromkeys(map(str, range(130)), bytes(2**20))))
    with pytest.raises(InputError, match="compressed in a way"):
        unpack(zipped({}, compression=zipfile.ZIP_BZIP2))


def test_damage_to_any_byte_is_an_error_or_a_fault(zipped):
    path = zipped({"history.csv": b"month,verdict\n" * 9})
    whole, noticed = path.read_bytes(), 0
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            with open_copy(path) as copy:
                noticed += bool(list(copy.faults()))
        except InputError:
            noticed += 1
    assert noticed > len(whole) / 2  # The rest are times, modes and other unused fields.


def test_a_copy_holds_only_the_files_that_are_kept(tmp_path):
    for month in ("2025-01", "2025-02"):
        (folder := tmp_path / "fraud" / "reports" / month).mkdir(parents=True)
        (folder / "full.en.html").write_text(month)
    write_copy(
        Ledger(str(tmp_path), "fraud"),
        tmp_path / "part.zip",
        {"history.csv": b"month"},
        NOW,
        with_rows=False,
        keep=lambda name: "2025-02" in name,
    )
    with open_copy(tmp_path / "part.zip") as copy:
        assert list(copy.manifest.sha256) == ["history.csv", "reports/2025-02/full.en.html"]
        assert list(copy.faults()) == []
