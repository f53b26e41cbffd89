"""`bancada verify`: recomputing stored results, and checking an auditor's copy."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .console import open_model, say
from .history import show_decisions

if TYPE_CHECKING:
    from ..core.monitoring.history import Judgement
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
        differs = _check_store(config, month, number)
    raise typer.Exit(1 if differs else 0)


def _check_store(config: Path, month: str | None, number: int | None) -> bool:
    from ..pipeline.loading import oldest_kept

    model = open_model(config)
    oldest, has_rows = oldest_kept(model), model.history.has_rows

    def why_not(judged: "Judgement") -> str | None:
        gone = [rows.month for rows in judged.window.rows if not has_rows(rows)]
        return "Its rows were removed by retention_months." if gone and max(gone) < oldest else None

    return _check(model.ledger, month, number, why_not)


def _check(
    ledger: "Ledger",
    month: str | None,
    number: int | None,
    why_not: Callable[["Judgement"], str | None],
) -> bool:
    """Check the chosen judgements, and tell whether one differs. `why_not` spares recomputing."""
    from ..errors import BancadaError, InputError
    from ..pipeline.verification import differences, signature_faults

    issued = [each for each in ledger.judgements() if month in (None, each[0])]
    faults = [
        f"{its_month} #{its_number}: DELETED or damaged. Restore it from a backup."
        if judged is None
        else f"{its_month} #{its_number}: ALTERED. Its figures do not match its fingerprint."
        for its_month, its_number, judged in issued
        if judged is None or ledger.is_altered(judged)
    ]
    differs = _any_said([*faults, *signature_faults(ledger, {each[0] for each in issued})])
    chosen = {its_month: judged for its_month, n, judged in issued if number in (None, n)}
    if not chosen:
        raise InputError("No such result is stored. `bancada history` lists those that are.")
    problems = []
    for judged in filter(None, chosen.values()):
        label = f"{judged.month} #{judged.number}"
        try:
            if reason := why_not(judged):
                say(f"{label}: not recomputed. {reason}")
                continue
            found = differences(ledger, judged)
        except BancadaError as error:
            problems.append(f"{label} cannot be verified. {error}")
            continue
        differs |= bool(found)
        say("\n  ".join([f"{label}: {'DOES NOT MATCH' if found else 'matches'}", *found]))
    if problems and not differs:
        raise InputError(*problems)
    return _any_said(problems) or differs


def _check_copy(
    path: Path, month: str | None, number: int | None, expected: str | None, run_rescore: bool
) -> bool:
    from ..pipeline.migration import migrate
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
            migrate(ledger)
            if _any_said(list(ledger.faults())):
                return True
            history = ledger.read()

            def why_not(judged: "Judgement") -> str | None:
                if not all(map(history.has_rows, judged.window.rows)):
                    gone = "Its rows were gone when the copy was made."
                    return gone if manifest.with_rows else "The copy holds no rows."
                # A file from elsewhere must not choose what code runs on this machine.
                code = None if run_rescore else judged.protocol.rescore
                return code and f"It calls {code}: see --run-rescore."

            differs = _check(ledger, month, number, why_not)
            show_decisions(history.decisions, history.judgements.values())
    return differs


def _any_said(faults: Sequence[str]) -> bool:
    for fault in faults:
        say(fault, "red")
    return bool(faults)
