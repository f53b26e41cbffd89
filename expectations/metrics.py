"""What GX measures. It resolves equal metrics once, so a suite builds its sample once."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..core.bench import Bench
from ..core.checks.null_mean import Null, Probes, measure_null, measure_probes
from ..core.checks.sample_size import sample_size
from ..core.checks.temporal import compare, split_in_time
from ..core.columns import Columns
from ..core.policy import Policy, choose_method
from ..core.records import Interval
from ..core.results import Temporal
from ..core.sample import Sample
from ..io.parsing import Conventions
from .gx_internals import (
    MetricConfiguration,
    PandasExecutionEngine,
    SqlAlchemyExecutionEngine,
    TableMetricProvider,
    metric_value,
)
from .rescore import load_rescore
from .sql import read_columns

SAMPLE = "bancada.sample"
PROBES = "bancada.probes"
NULL = "bancada.null"
AUROC = "bancada.auroc"
PERIODS = "bancada.periods"

Kwargs = dict[str, Any]


@dataclass(frozen=True)
class Loaded:
    sample: Sample
    table: pd.DataFrame | None
    """The user's own frame, whose unmapped columns `rescore` may read."""


def _sample(table: pd.DataFrame, values: Kwargs) -> Sample:
    conventions = values["conventions"] and Conventions(**values["conventions"])
    return Sample.from_table(table, Columns(**values["columns"]), conventions or None)


class SampleMetric(TableMetricProvider):
    metric_name = SAMPLE
    value_keys = ("columns", "conventions")

    @metric_value(engine=PandasExecutionEngine)
    def _pandas(
        cls,  # noqa: N805 (GX passes the class)
        execution_engine: PandasExecutionEngine,
        metric_domain_kwargs: Kwargs,
        metric_value_kwargs: Kwargs,
        **_: Any,
    ) -> Loaded:
        table = execution_engine.get_domain_records(metric_domain_kwargs)
        return Loaded(_sample(table, metric_value_kwargs), table)

    @metric_value(engine=SqlAlchemyExecutionEngine)
    def _sqlalchemy(
        cls,  # noqa: N805
        execution_engine: SqlAlchemyExecutionEngine,
        metric_domain_kwargs: Kwargs,
        metric_value_kwargs: Kwargs,
        **_: Any,
    ) -> Loaded:
        names = Columns(**metric_value_kwargs["columns"]).kinds()
        table = read_columns(execution_engine, metric_domain_kwargs, names)
        return Loaded(_sample(table, metric_value_kwargs), None)


class _FromSample(TableMetricProvider):
    """A metric that is computed from the sample, and so is the same on every engine."""

    @staticmethod
    def measure(loaded: Loaded, values: Kwargs) -> Any:
        raise NotImplementedError

    @metric_value(engine=PandasExecutionEngine)
    def _pandas(cls, metrics: Kwargs, metric_value_kwargs: Kwargs, **_: Any) -> Any:  # noqa: N805
        return cls.measure(metrics[SAMPLE], metric_value_kwargs)

    @metric_value(engine=SqlAlchemyExecutionEngine)
    def _sqlalchemy(cls, metrics: Kwargs, metric_value_kwargs: Kwargs, **_: Any) -> Any:  # noqa: N805
        return cls.measure(metrics[SAMPLE], metric_value_kwargs)

    @classmethod
    def _get_evaluation_dependencies(
        cls, metric: MetricConfiguration, *_: Any, **__: Any
    ) -> dict[str, MetricConfiguration]:
        values = {key: metric.metric_value_kwargs[key] for key in SampleMetric.value_keys}
        return {SAMPLE: MetricConfiguration(SAMPLE, metric.metric_domain_kwargs, values)}


class ProbesMetric(_FromSample):
    metric_name = PROBES
    value_keys = SampleMetric.value_keys

    @staticmethod
    def measure(loaded: Loaded, values: Kwargs) -> Probes:
        return measure_probes(loaded.sample)


class NullMetric(_FromSample):
    metric_name = NULL
    value_keys = (*SampleMetric.value_keys, "policy", "seed", "rescore")

    @staticmethod
    def measure(loaded: Loaded, values: Kwargs) -> Null | None:
        rescore = load_rescore(values["rescore"]) if values["rescore"] else None
        bench = _bench(loaded, values)
        return measure_null(bench, rescore, loaded.table) if bench else None


class AurocMetric(_FromSample):
    metric_name = AUROC
    value_keys = (*SampleMetric.value_keys, "policy", "seed")

    @staticmethod
    def measure(loaded: Loaded, values: Kwargs) -> Interval | None:
        bench = _bench(loaded, values)
        return bench.auroc if bench else None


class PeriodsMetric(_FromSample):
    metric_name = PERIODS
    value_keys = AurocMetric.value_keys

    @staticmethod
    def measure(loaded: Loaded, values: Kwargs) -> Temporal | None:
        bench, split = _bench(loaded, values), split_in_time(loaded.sample)
        return compare(bench, split) if bench and split else None


def _bench(loaded: Loaded, values: Kwargs) -> Bench | None:
    """None on a sample that check 1 refuses: it supports no interval, and may crash a pipeline."""
    policy = Policy(**values["policy"])
    bench = Bench(loaded.sample, policy, values["seed"], choose_method(None, policy))
    return bench if sample_size(bench.counts, bench.policy).status == "passed" else None
