"""A folder or an object-store prefix in which a write is whole or absent."""

import errno
import json
import mimetypes
import os
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from pydantic import ValidationError
from upath import UPath

from ..core.records import FORMAT_VERSION, Record
from ..errors import DamagedError, InputError, NewerFormatError, StorageError

R = TypeVar("R", bound=Record)

_ATTEMPTS_ON_CONFLICT = 6
_FULL = (errno.ENOSPC, errno.EDQUOT)
_CONTENT_TYPE_OPTION = dict.fromkeys(("s3", "s3a"), "ContentType")
_CONTENT_TYPE_OPTION |= dict.fromkeys(("gs", "gcs"), "content_type")


class Files:
    def __init__(self, root: str, *parts: str) -> None:
        try:
            # A cached listing would hide what other processes wrote.
            options: dict[str, Any] = (
                {"use_listings_cache": False} if UPath(root).protocol not in ("", "file") else {}
            )
            self.root: UPath = UPath(root, **options).absolute().joinpath(*parts)
            self._fs = self.root.fs
        except (ImportError, ValueError) as error:
            raise InputError(
                f"storage: {error}. For s3:// URLs, install dagster-bancada[s3]."
            ) from None
        self.is_local = not options
        self._base = self.root.path.rstrip("/")
        self._is_s3 = self.root.protocol in ("s3", "s3a")

    def read(self, name: str) -> bytes | None:
        # One request. In several, a file that is replaced meanwhile makes the read fail.
        options = {"max_concurrency": 1} if self._is_s3 else {}
        path = f"{self._base}/{name}"
        try:
            if self.is_local:
                return Path(path).read_bytes()
            return bytes(self._fs.cat_file(path, **options))
        except FileNotFoundError:
            return None

    def open(self, name: str) -> IO[bytes]:
        return self._fs.open((self.root / name).path, "rb")  # type: ignore[no-any-return]

    def exists(self, name: str) -> bool:
        return (self.root / name).exists()

    def names(self, folder: str) -> list[str]:
        """Every file under `folder`, relative to it, in order."""
        base = (self.root / folder).path.rstrip("/")
        found = (path[len(base) + 1 :] for path in self._fs.find(base))
        return sorted(name for name in found if not name.rpartition("/")[2].startswith("."))

    def record_names(self, folder: str) -> list[str]:
        """Without what file managers and editors leave behind."""
        return [name for name in self.names(folder) if re.fullmatch(r"[\w./-]+\.json", name)]

    def write(self, name: str, content: bytes) -> None:
        path = self.root / name
        if not self.is_local:
            self._upload(name, content, "overwrite")
            return
        with _draft(Path(path.path), content) as draft:
            draft.replace(path.path)

    def create(self, name: str, content: bytes) -> bool:
        """Write unless the name is taken. Of several writers at once, exactly one succeeds."""
        path = self.root / name
        try:
            if self.is_local:
                with _draft(Path(path.path), content) as draft:
                    _link(draft, path.path)
            else:
                self._upload(name, content, "create")
        except FileExistsError:
            return False
        return True

    def remove(self, name: str) -> None:
        path = (self.root / name).path
        with suppress(FileNotFoundError):
            if self.is_local:
                self._fs.rm(path, recursive=True)
                return
            # One by one, since s3fs's bulk removal says nothing of the files that it was denied.
            for each in self._fs.find(path):
                self._fs.rm_file(each)

    def get_json(self, name: str) -> dict[str, Any] | None:
        """Return a record exactly as it was stored, or None if there is no such file."""
        with self._understanding(name):
            content = self.read(name)
            return None if content is None else _stored(content)

    def get(self, name: str, kind: type[R]) -> R | None:
        with self._understanding(name):
            content = self.read(name)
            return None if content is None else kind.from_dict(_stored(content))

    @contextmanager
    def _understanding(self, name: str) -> Iterator[None]:
        try:
            yield
        except NewerFormatError:
            raise NewerFormatError(
                f"{self.root / name} was written by a later dagster-bancada. Upgrade."
            ) from None
        except (DamagedError, ValidationError):
            raise self.damaged(name) from None

    def damaged(self, name: str) -> DamagedError:
        return DamagedError(f"{self.root / name} is damaged. Restore it from a backup.")

    def get_all(self, folder: str, kind: type[R]) -> list[R]:
        records = (self.get(f"{folder}/{name}", kind) for name in self.record_names(folder))
        return [record for record in records if record is not None]

    def put(self, name: str, record: Record) -> None:
        self.write(name, _as_json(record))

    def add(self, name: str, record: Record) -> bool:
        return self.create(name, _as_json(record))

    def _upload(self, name: str, content: bytes, mode: str) -> None:
        # With no type, a browser would download a report instead of showing it.
        kind = mimetypes.guess_type(name)[0]
        option = _CONTENT_TYPE_OPTION.get(self.root.protocol)
        options = {option: kind} if option and kind else {}
        for attempt in range(1, _ATTEMPTS_ON_CONFLICT + 1):
            try:
                self._fs.pipe_file((self.root / name).path, content, mode=mode, **options)
                return
            except (FileNotFoundError, PermissionError) as error:
                raise StorageError(
                    f"{self.root} cannot be written to: {str(error).rstrip('.')}. Check the "
                    "bucket's name and the credentials."
                ) from None
            except OSError as error:
                code = _s3_code(error)
                # s3fs takes this for a taken name only when it is worded as AWS words it.
                if code == "PreconditionFailed":
                    raise FileExistsError(name) from None
                # Another write to the name is under way, and may yet fail.
                if code != "ConditionalRequestConflict" or attempt == _ATTEMPTS_ON_CONFLICT:
                    raise
                time.sleep(0.05 * 2**attempt)


def _stored(content: bytes) -> dict[str, Any]:
    try:
        stored: dict[str, Any] = json.loads(content)
        is_newer = stored.get("format_version", 1) > FORMAT_VERSION
    except (ValueError, AttributeError, TypeError):
        raise DamagedError from None
    if is_newer:
        raise NewerFormatError
    return stored


def _s3_code(error: OSError) -> object:
    response = getattr(error.__cause__, "response", None)
    return response.get("Error", {}).get("Code") if isinstance(response, dict) else None


def _link(draft: Path, path: str) -> None:
    try:
        os.link(draft, path)
    except FileExistsError:
        raise
    except OSError as error:
        raise StorageError(
            f"{draft.parent} does not allow hard links ({error.strerror}), which keep concurrent "
            "runs from losing an entry. Choose a folder on another disk."
        ) from None


def _as_json(record: Record) -> bytes:
    stored = {"format_version": FORMAT_VERSION} | record.to_dict()
    return json.dumps(stored, indent=1, allow_nan=False).encode()


@contextmanager
def _draft(path: Path, content: bytes) -> Iterator[Path]:
    """The content under a hidden name beside `path`, which listings skip."""
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            cure = "Free some space" if error.errno in _FULL else "Check its name and permissions"
            raise StorageError(
                f"{path.parent} cannot be written to: {error.strerror}. {cure}."
            ) from None
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()
