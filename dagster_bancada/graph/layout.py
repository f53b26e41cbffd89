"""What a model's assets, jobs and sensors share: names, partitions and run tags."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import dagster as dg

from ..core.monitoring.calendar import add_months
from ..errors import BancadaError, InputError, ProtocolError, StorageError
from ..pipeline.handover import Wait
from ..pipeline.model import Model
from ..pipeline.waiting import WaitingError
from ..pipeline.windows import MonthWindow
from ..settings import ModelSettings
from .run_tags import forbid_retry
from .values import StoredValues

QUIET_TAG = "bancada/quiet"
ACCEPT_LOST_ROWS_TAG = "bancada/accept_lost_rows"
RECHECK_TAG = "bancada/recheck"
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
        ).with_io_manager_key(self.named("values"))

    @cached_property
    def resources(self) -> dict[str, Any]:
        """They go on each asset, so that the assets also work outside their `Definitions`."""
        return {
            self.named("values"): dg.IOManagerDefinition(lambda _: StoredValues(self.settings)),
            self.named("samples"): dg.ResourceDefinition(
                lambda _: {}, description="The sorted sample that the steps of one run share."
            ),
        }

    def asset(
        self, name: str, *specs: dg.AssetSpec, **more: Any
    ) -> Callable[[Callable[..., Outputs]], dg.AssetsDefinition]:
        """Return the decorator that makes a step into one or several of the model's assets."""
        return dg.multi_asset(
            name=self.named(name), specs=specs, resource_defs=self.resources, **more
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
        except BancadaError as error:
            if isinstance(error, WaitingError) and context.has_partition_key:
                month, run = context.partition_key, context.run
                wait = Wait(month=month, awaited=error.months, run=run.run_id, quiet=is_quiet(run))
                Model(self.settings).shelves.waits.put(wait, month)
            elif isinstance(error, InputError | ProtocolError):
                forbid_retry(context.instance, context.run)
            # Storage may come back, but the same input would only be refused again.
            raise dg.Failure(
                str(error),
                metadata={"bad_input": True},
                allow_retries=isinstance(error, StorageError),
            ) from None

    @contextmanager
    def window(self, context: dg.AssetExecutionContext) -> Iterator[MonthWindow]:
        with self.step(context) as model:
            samples = getattr(context.resources, self.named("samples"))
            yield MonthWindow(model, context.partition_key, samples)


def has_tag(run: dg.DagsterRun, tag: str) -> bool:
    return run.tags.get(tag, "").lower() == "true"


def is_quiet(run: dg.DagsterRun) -> bool:
    return has_tag(run, QUIET_TAG)
