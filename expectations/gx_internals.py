"""The only module that imports what Great Expectations does not mark as public.

GX has no public way to define a metric, to word a custom expectation in Data Docs, or to render
one result without building a whole site. That is why `pyproject.toml` bounds its minor version.
"""

from typing import Any

from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.data_context.data_context.context_factory import project_manager
from great_expectations.data_context.data_context.ephemeral_data_context import EphemeralDataContext
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.exceptions.exceptions import DataContextRequiredError
from great_expectations.execution_engine.pandas_execution_engine import PandasExecutionEngine
from great_expectations.execution_engine.sqlalchemy_execution_engine import (
    SqlAlchemyExecutionEngine,
)
from great_expectations.expectations.expectation import BatchExpectation
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from great_expectations.expectations.metadata_types import FailureSeverity
from great_expectations.expectations.metrics.metric_provider import metric_value
from great_expectations.expectations.metrics.table_metric_provider import TableMetricProvider
from great_expectations.render.components import (
    LegacyDiagnosticRendererType,
    LegacyRendererType,
    RenderedStringTemplateContent,
)
from great_expectations.render.renderer.page_renderer import ValidationResultsPageRenderer
from great_expectations.render.renderer.renderer import renderer
from great_expectations.render.view.view import DefaultJinjaPageView
from great_expectations.validator.metric_configuration import MetricConfiguration
from great_expectations.validator.validator import ValidationDependencies

__all__ = [
    "BatchExpectation",
    "ExpectationConfiguration",
    "FailureSeverity",
    "LegacyDiagnosticRendererType",
    "LegacyRendererType",
    "MetricConfiguration",
    "PandasExecutionEngine",
    "RenderedStringTemplateContent",
    "SqlAlchemyExecutionEngine",
    "TableMetricProvider",
    "ValidationDependencies",
    "metric_value",
    "private_context",
    "render_with_table",
    "renderer",
]


def private_context() -> EphemeralDataContext:
    """Return a quiet context in memory. Unlike `get_context`, it leaves the user's own current."""
    context = _new_context()
    try:
        project_manager.get_current_project()
    except DataContextRequiredError:  # A suite cannot be built while no context is current.
        project_manager.set_project(_new_context())
    return context


def _new_context() -> EphemeralDataContext:
    return EphemeralDataContext(
        DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            progress_bars=ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        )
    )


def render_with_table(
    template: str, result: ExpectationSuiteValidationResult, /, **values: Any
) -> str:
    """Render a Jinja template with GX's filters, and its Data Docs table of `result` as `table`."""
    document = ValidationResultsPageRenderer().render(result).to_json_dict()
    table = document["sections"][-1]["content_blocks"][-1]
    page: str = DefaultJinjaPageView().env.from_string(template).render(table=table, **values)
    return page
