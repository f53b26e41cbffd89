"""What a period must be to serve as the reference."""

from collections.abc import Sequence

from ..bench import Bench
from ..checks.control import positive_control
from ..inference.shuffles import Rescore
from ..protocol import gate_is_open
from ..records import Finding
from ..validation import entry_gate
from .months import MonthRows


def is_full(window: Sequence[str], usable: Sequence[MonthRows], version: str | None) -> bool:
    """The model version was in service from the window's first month to its last."""
    served = {rows.month for rows in usable if rows.model_version == version}
    return {window[0], window[-1]} <= served


def objections_to_reference(bench: Bench, rescore: Rescore | None) -> tuple[Finding, ...]:
    """Why the sample fails checks 1 to 4, if it does."""
    checks = entry_gate(bench, rescore)
    if gate_is_open(checks):
        checks += positive_control(bench)
    return tuple(f for check in checks if check.status == "failed" for f in check.findings)
