"""What a model's assets, jobs and sensors share: names, partitions and run tags."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import dagster as dg

from ..core.masking import PERSONAL_FORMS
from ..core.monitoring.calendar import add_months
from ..errors import BancadaError, InputError, ProtocolError, UnavailableError
from ..pipeline.loading import LostRowsError
from ..pipeline.model import Model
from ..pipeline.plan import Task, record_run
from ..pipeline.sources import Source
from ..settings import ModelSettings
from .values import StoredValues

PARTITION_TAG = "dagster/partition"
QUIET_TAG = "bancada/quiet"
ACCEPT_LOST_ROWS_TAG = "bancada/accept_lost_rows"
RECHECK_TAG = "bancada/recheck"
FROM_ARCHIVE_TAG = "bancada/from_archive"
READS_POOL = "bancada_reads"
SECONDS_BEFORE_RETRIES = (5, 20, 60)
Outputs = Iterator[dg.MaterializeResult[Any] | dg.AssetCheckResult]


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
        values = dg.IOManagerDefinition(lambda _: StoredValues(self.settings))
        return {self.named("values"): values}

    def asset(
        self, name: str, *specs: dg.AssetSpec, **more: Any
    ) -> Callable[[Callable[..., Outputs]], dg.AssetsDefinition]:
        """Return the decorator that makes a step into one or several of the model's assets."""
        return dg.multi_asset(
            name=self.named(name), specs=specs, resource_defs=self.resources, **more
        )

    def checks(
        self, asset: str, descriptions: dict[str, str], *, by_month: bool = True
    ) -> list[dg.AssetCheckSpec]:
        months = self.months if by_month else None
        return [
            dg.AssetCheckSpec(name, asset=self.key(asset), description=text, partitions_def=months)
            for name, text in descriptions.items()
        ]

    @contextmanager
    def step(
        self, context: dg.AssetExecutionContext, task: Task, source: Source | None = None
    ) -> Iterator[Model]:
        """Bad input fails the run with its message alone. Anything else is a crash."""
        try:
            yield (model := Model(self.settings, source=source))
            record_run(model, task, context.run.run_id, failed=False)
        except BancadaError as error:
            # The message may quote a cell, and Dagster's database keeps it.
            said = re.sub(PERSONAL_FORMS, "…", str(error))
            waits = SECONDS_BEFORE_RETRIES
            if isinstance(error, UnavailableError) and context.retry_number < len(waits):
                context.log.warning(said)
                raise dg.RetryRequested(len(waits), waits[context.retry_number]) from None
            # A recheck is quiet, but no other run would tell that a month has lost rows.
            if isinstance(error, LostRowsError) and has_tag(context.run, RECHECK_TAG):
                tag_run(context.instance, context.run, QUIET_TAG, "false")
            # Storage or a database may come back, but the same input would only be refused again.
            if is_final := isinstance(error, InputError | ProtocolError):
                # A step's `allow_retries` binds only its own retries, not those of the whole run.
                tag_run(
                    context.instance, context.run, "dagster/retry_on_asset_or_op_failure", "false"
                )
            metadata = {"bad_input": True}
            raise dg.Failure(said, metadata=metadata, allow_retries=not is_final) from None


def tag_run(instance: dg.DagsterInstance, run: dg.DagsterRun, name: str, value: str) -> None:
    """Dagster documents no way to tag a run that exists. The sensors' tests hold this one."""
    instance.add_run_tags(run.run_id, {name: value})


def has_tag(run: dg.DagsterRun, tag: str) -> bool:
    return run.tags.get(tag, "").lower() == "true"


def is_quiet(run: dg.DagsterRun) -> bool:
    return has_tag(run, QUIET_TAG)
