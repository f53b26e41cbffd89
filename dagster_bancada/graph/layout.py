"""What a model's assets, jobs and sensors share: names, partitions and run tags."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import dagster as dg

from ..core.monitoring.calendar import add_months
from ..errors import InputError
from ..pipeline.loading import WaitingError
from ..pipeline.model import Model
from ..pipeline.waiting import record_wait
from ..settings import ModelSettings

QUIET_TAG = "bancada/quiet"
Outputs = Iterator[dg.MaterializeResult[Any]]


@dataclass(frozen=True, eq=False)
class Layout:
    settings: ModelSettings

    def key(self, asset: str) -> dg.AssetKey:
        return dg.AssetKey([self.settings.name, asset])

    def named(self, thing: str) -> str:
        return f"{self.settings.name}_{thing}"

    @cached_property
    def months(self) -> dg.MonthlyPartitionsDefinition:
        """Every month that has ended. The schedule, not an offset, waits for labels to mature."""
        settings = self.settings
        return dg.MonthlyPartitionsDefinition(
            start_date=settings.start,
            end_date=add_months(settings.end, 1) if settings.end else None,
            timezone=settings.time_zone,
            fmt="%Y-%m",
        )

    def spec(
        self, asset: str, description: str, deps: Iterable[Any] = (), **more: Any
    ) -> dg.AssetSpec:
        return dg.AssetSpec(
            self.key(asset),
            description=description,
            deps=[self.key(dep) if isinstance(dep, str) else dep for dep in deps],
            group_name=self.settings.name,
            **{"partitions_def": self.months, **more},
        )

    def checks(self, asset: str, descriptions: dict[str, str]) -> list[dg.AssetCheckSpec]:
        return [
            dg.AssetCheckSpec(
                name, asset=self.key(asset), description=text, partitions_def=self.months
            )
            for name, text in descriptions.items()
        ]

    @contextmanager
    def step(self, context: dg.AssetExecutionContext) -> Iterator[Model]:
        """Bad input fails the run with its message alone. Anything else is a crash."""
        try:
            yield Model(self.settings)
        except InputError as error:
            if isinstance(error, WaitingError) and context.has_partition_key:
                record_wait(
                    Model(self.settings),
                    context.partition_key,
                    error.months,
                    context.run.run_id,
                    is_quiet(context.run),
                )
            raise dg.Failure(str(error), metadata={"bad_input": True}) from None


def is_quiet(run: dg.DagsterRun) -> bool:
    return run.tags.get(QUIET_TAG, "").lower() == "true"
