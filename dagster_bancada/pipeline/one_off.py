"""Rounds for a sample validated by hand, outside any monthly history."""

from collections.abc import Iterable
from datetime import datetime
from importlib.metadata import version

from ..core.monitoring.rounds import Protocol, round_after
from ..core.policy import Method
from ..core.records import Record
from ..core.results import FalsificationName, Result
from ..errors import ProtocolError
from ..storage.files import Files
from ..storage.rows import digest


class Attempt(Record):
    """Recorded before the result is computed, so that an abandoned try still counts."""

    number: int
    sample: str
    protocol: Protocol
    planned_tests: tuple[FalsificationName, ...]
    reason: str | None
    round: int
    fingerprint: str
    package_version: str
    recorded_at: datetime


class SampleRounds:
    def __init__(self, storage: str, sample: str) -> None:
        # No model's name has a hyphen, and a hashed name cannot be a path.
        self._files, self._sample = Files(storage, "one-off", digest(sample)), sample

    def recorded_method(self) -> Method | None:
        """Return the method of the last attempt, if there was one."""
        earlier = self._files.get_all("attempts", Attempt)
        return earlier[-1].protocol.method_version if earlier else None

    def begin(
        self,
        protocol: Protocol,
        planned: Iterable[FalsificationName],
        *,
        fingerprint: str,
        reason: str | None,
        now: datetime,
    ) -> Attempt:
        earlier = self._files.get_all("attempts", Attempt)
        subject = f"The sample {self._sample!r}"
        round_ = round_after((attempt.protocol for attempt in earlier), protocol, subject)
        changes = protocol.changes_from(earlier[-1].protocol) if earlier else []
        if changes and not (reason or "").strip():
            raise ProtocolError(
                f"{subject} was judged under other settings ({'; '.join(changes)}). To take its "
                "second and last round, say why with --reason. For another sample, use --name."
            )
        attempt = Attempt(
            number=len(earlier) + 1,
            sample=self._sample,
            protocol=protocol,
            planned_tests=earlier[0].planned_tests if earlier else tuple(planned),
            reason=reason,
            round=round_,
            fingerprint=fingerprint,
            package_version=version("dagster-bancada"),
            recorded_at=now,
        )
        if self._files.add(f"attempts/{attempt.number:04}.json", attempt):
            return attempt
        return self.begin(protocol, planned, fingerprint=fingerprint, reason=reason, now=now)

    def finish(self, attempt: Attempt, result: Result) -> None:
        self._files.add(f"results/{attempt.number:04}.json", result)
