"""`bancada verify`: recomputing stored results, and checking an auditor's copy."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .console import open_model, say
from .history import show_decisions

if TYPE_CHECKING:
    from ..core.monitoring.months import MonthResult
    from ..storage.ledger import Ledger


def verify(
    config: Annotated[
        Path,
        typer.Argument(help="The model's YAML settings, or an exported zip.", show_default=False),
    ],
    month: Annotated[
        str | None, typer.Argument(help="Such as 2026-01; by default every month.")
    ] = None,
    number: Annotated[
        int | None, typer.Option(help="An earlier result, by its # in `history`.")
    ] = None,
    fingerprint: Annotated[
        str | None, typer.Option(help="For a zip: the fingerprint that `export` printed.")
    ] = None,
    run_rescore: Annotated[
        bool,
        typer.Option("--run-rescore", help="For a zip: run the `rescore` code that it names."),
    ] = False,
) -> None:
    """Recompute stored results from their rows, or check a zip. Exit 1 if something differs."""
    from ..errors import InputError

    sys.path.append(str(config.absolute().parent))  # Where a `rescore` module may lie.
    if config.suffix.lower() == ".zip":
        differs = _check_copy(config, month, number, fingerprint, run_rescore)
    elif fingerprint is not None:
        raise InputError("--fingerprint is for an exported zip.")
    else:
        ledger = open_model(config).ledger
        deleted = [each for each in ledger.deleted() if month in (None, each[0])]
        for gone, its_number in deleted:
            say(f"{gone} #{its_number}: DELETED. Restore it from a backup.")
        chosen = _chosen(ledger, month, number, required=not deleted)
        differs = _recompute(ledger, chosen, differs=bool(deleted))
    raise typer.Exit(1 if differs else 0)


def _chosen(
    ledger: "Ledger", month: str | None, number: int | None, *, required: bool = True
) -> list["MonthResult"]:
    from ..errors import InputError

    chosen = [each for each in ledger.latest_results().values() if month in (None, each.month)]
    if number is not None:
        chosen = [r for each in chosen for r in ledger.results_of(each.month) if r.number == number]
    if required and not chosen:
        raise InputError("No such result is stored. `bancada history` lists those that are.")
    return chosen


def _recompute(ledger: "Ledger", chosen: Sequence["MonthResult"], *, differs: bool = False) -> bool:
    from ..errors import BancadaError, InputError
    from ..pipeline.verification import differences

    problems = []
    for result in chosen:
        label = f"{result.month} #{result.number}"
        try:
            found = differences(ledger, result)
        except BancadaError as error:
            problems.append(f"{label} cannot be verified. {error}")
            continue
        differs |= bool(found)
        say("\n  ".join([f"{label}: {'DOES NOT MATCH' if found else 'matches'}", *found]))
    if problems and not differs:
        raise InputError(*problems)
    for problem in problems:
        say(problem)
    return differs


def _check_copy(
    path: Path, month: str | None, number: int | None, expected: str | None, run_rescore: bool
) -> bool:
    from ..pipeline.verification import rows_of, signature_faults
    from ..storage.audit_copy import open_copy

    with open_copy(path) as copy:
        manifest, faults = copy.manifest, list(copy.faults())
        say(f"{manifest.model}, exported on {manifest.exported_at:%Y-%m-%d}.")
        say(f"Fingerprint: {copy.fingerprint}")
        if expected is None:
            say("Compare it with the one that you were given, or pass that as --fingerprint.")
        elif expected.strip().lower() != copy.fingerprint:
            faults.insert(0, "The fingerprint DOES NOT MATCH the one that you gave.")
        if _any_said(faults):
            return True
        say(f"All {len(manifest.sha256)} files match the manifest.")
        with copy.ledger() as ledger:
            if _any_said(list(ledger.faults()) or list(signature_faults(ledger))):
                return True
            chosen, held, ready = _chosen(ledger, month, number), set(ledger.rows.stored()), []
            if not manifest.with_rows:
                say("No result was recomputed, since the copy holds no rows.")
            for result in chosen if manifest.with_rows else ():
                skipped = f"{result.month} #{result.number}: not recomputed."
                if any((rows.month, rows.fingerprint) not in held for rows in rows_of(result)):
                    say(f"{skipped} Its rows were gone when the copy was made.")
                elif result.protocol.rescore and not run_rescore:
                    # A file from elsewhere must not choose what code runs on this machine.
                    say(f"{skipped} It calls {result.protocol.rescore}: see --run-rescore.")
                else:
                    ready.append(result)
            differs = _recompute(ledger, ready)
            show_decisions(ledger.decisions(ledger.latest_results()))
    return differs


def _any_said(faults: Sequence[str]) -> bool:
    for fault in faults:
        say(fault, "red")
    return bool(faults)
