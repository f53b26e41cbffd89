"""Runs that stopped for months which only an upstream asset can supply."""

from collections.abc import Iterable

from ..core.records import Record
from .model import Model


class Wait(Record):
    month: str
    awaited: tuple[str, ...]
    run: str
    quiet: bool


def record_wait(model: Model, month: str, awaited: Iterable[str], run: str, quiet: bool) -> None:
    wait = Wait(month=month, awaited=tuple(awaited), run=run, quiet=quiet)
    model.files.put(f"waits/{month}.json", wait)


def waits(model: Model) -> list[Wait]:
    return model.files.get_all("waits", Wait)


def end_wait(model: Model, month: str) -> None:
    model.files.remove(f"waits/{month}.json")
