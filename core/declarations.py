"""What there is to declare about a check, and about a falsification test."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from .bench import Bench
from .columns import Columns
from .records import Finding, Record
from .results import Check, CheckName, FalsificationName, FalsificationTest, Verdict

Nature = Literal[
    "deterministic", "nearly_deterministic", "interval", "hypothesis_test", "threshold_and_test"
]
F = TypeVar("F", bound=Record)


@dataclass(frozen=True)
class CheckDeclaration(Generic[F]):
    """One check. The protocol, the asset checks, the pages and the manual's table read this."""

    name: CheckName
    passes_if: str
    verdict: Verdict
    """The verdict if this is the first check to fail."""
    nature: Nature
    measure: Callable[[Bench], Check]
    figures: type[F]
    step: str
    """The step, and Dagster asset, that runs it. Checks that share a measurement share a step."""
    needs: str | None = None
    """The role of a column without which the check does not apply."""

    def figures_of(self, check: Check) -> F | None:
        """Return a check's figures as their record, or None if it measured none."""
        return self.figures.from_dict(check.figures) if check.figures else None

    def applies_to(self, columns: Columns) -> bool:
        return self.needs is None or self.needs in columns.roles()

    def not_run(self, columns: Columns) -> Check:
        """Return the check as it stands when it was not measured."""
        if self.applies_to(columns):
            return Check(name=self.name, status="not_reached")
        finding = Finding.of(f"no_{self.needs}_column")
        return Check(name=self.name, status="not_applicable", findings=(finding,))


@dataclass(frozen=True)
class FalsificationDeclaration(Generic[F]):
    """One falsification test. Both functions are also given the production cut-off, if any."""

    name: FalsificationName
    measure: Callable[[Bench, float | None], FalsificationTest]
    figures: type[F]
    lacks: Callable[[Columns, float | None], Finding | None]
    """What the user must still supply for the test to run."""

    def figures_of(self, test: FalsificationTest) -> F | None:
        """Return a test's figures as their record, or None if it did not run."""
        return self.figures.from_dict(test.figures) if test.figures else None
