"""What GX measures. It resolves equal metrics once, so a suite builds its sample once."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from great_expectations.execution_engine.pandas_execution_engine import PandasExecutionEngine
from great_expectations.execution_engine.sqlalchemy_execution_engine import (
    SqlAlchemyExecutionEngine,
)
from great_expectations.expectations.metrics.metric_provider import metric_value
from great_expectations.expectations.metrics.table_metric_provider import TableMetricProvider
from great_expectations.validator.metric_configuration import MetricConfiguration

from ..core.bench import Bench
from ..core.checks.null_mean import Null
from ..core.checks.probes import Probes, measure_probes
from ..core.checks.sample_size import sample_size
from ..core.columns import Columns
from ..core.policy import Policy
from ..core.sample import Sample
from ..core.validation import measure_null
from ..io.parsing import Conventions
from .rescore import load_rescore
from .sql import read_columns

SAMPLE = "bancada.sample"
PROBES = "bancada.probes"
NULL = "bancada.null"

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
    @classmethod
    def _get_evaluation_dependencies(
        cls, metric: MetricConfiguration, *_: Any, **__: Any
    ) -> dict[str, MetricConfiguration]:
        values = {key: metric.metric_value_kwargs[key] for key in SampleMetric.value_keys}
        return {SAMPLE: MetricConfiguration(SAMPLE, metric.metric_domain_kwargs, values)}


class ProbesMetric(_FromSample):
    metric_name = PROBES
    value_keys = SampleMetric.value_keys

    @metric_value(engine=PandasExecutionEngine)
    def _pandas(cls, metrics: Kwargs, **_: Any) -> Probes:  # noqa: N805
        return measure_probes(metrics[SAMPLE].sample)

    @metric_value(engine=SqlAlchemyExecutionEngine)
    def _sqlalchemy(cls, metrics: Kwargs, **_: Any) -> Probes:  # noqa: N805
        return measure_probes(metrics[SAMPLE].sample)


class NullMetric(_FromSample):
    metric_name = NULL
    value_keys = (*SampleMetric.value_keys, "entry", "seed", "rescore")

    @metric_value(engine=PandasExecutionEngine)
    def _pandas(cls, metrics: Kwargs, metric_value_kwargs: Kwargs, **_: Any) -> Null | None:  # noqa: N805
        return _null(metrics[SAMPLE], metric_value_kwargs)

    @metric_value(engine=SqlAlchemyExecutionEngine)
    def _sqlalchemy(cls, metrics: Kwargs, metric_value_kwargs: Kwargs, **_: Any) -> Null | None:  # noqa: N805
        return _null(metrics[SAMPLE], metric_value_kwargs)


def _null(loaded: Loaded, values: Kwargs) -> Null | None:
    """None on a sample that check 1 refuses: a pipeline may well crash on three events."""
    rescore = load_rescore(values["rescore"]) if values["rescore"] else None
    bench = Bench(loaded.sample, Policy(**values["entry"]), values["seed"])
    if sample_size(bench.counts, bench.policy).status != "passed":
        return None
    return measure_null(bench, rescore, loaded.table)
