"""What the expectations share: the column mapping, the thresholds and the way to report."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import ValidationError

from ..core.checks.sample_size import sample_size
from ..core.columns import Columns
from ..core.policy import DEFAULT_SEED, Policy
from ..core.records import Finding, Record
from ..core.results import Counts
from ..errors import InputError
from ..io.parsing import Conventions
from ..text import write
from .gx_internals import (
    BatchExpectation,
    ExpectationConfiguration,
    LegacyDiagnosticRendererType,
    LegacyRendererType,
    MetricConfiguration,
    RenderedStringTemplateContent,
    ValidationDependencies,
    renderer,
)
from .metrics import SAMPLE

Scope = Literal["window", "month"]
Metrics = dict[str, Any]
Parameter = dict[str, Any]
"""A suite parameter, `{"$PARAMETER": "name"}`, which GX replaces when the suite runs."""

STANDARD = Policy()
_LIMITS = (*Policy.model_fields, "seed", "min_auroc")


class SampleExpectation(BatchExpectation, ABC):
    """One rule of `core`, applied to the sample that the column arguments describe."""

    score: str
    outcome: str
    amount: str | None = None
    group: str | None = None
    date: str | None = None
    case_id: str | None = None
    scored_at: str | None = None
    outcome_at: str | None = None
    model_version: str | None = None
    source: str | None = None
    ablated_score: str | None = None
    similarity: str | None = None
    segments: tuple[str, ...] = ()
    score_is_probability: bool = False
    challenger_scores: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    higher_is_riskier: bool = True
    weight: str | None = None
    decision: str | None = None
    approved_labels: tuple[str, ...] = ()
    reviewed_labels: tuple[str, ...] = ()
    declined_labels: tuple[str, ...] = ()
    conventions: dict[str, Any] | None = None
    scope: Scope = "window"
    """A "month" is part of a larger sample, so it may lack events."""

    metric_dependencies: ClassVar[tuple[str, ...]] = (SAMPLE,)
    # Every column is a success key, or a suite would take two mappings for one expectation.
    success_keys: ClassVar[tuple[str, ...]] = (*Columns.model_fields, "conventions", "scope")
    observed_style: ClassVar[str] = "int"

    def __init__(self, **arguments: Any) -> None:
        if isinstance(conventions := arguments.get("conventions"), Conventions):
            arguments["conventions"] = conventions.model_dump(mode="json")
        fields = self.__fields__
        missing = [name for name in fields if fields[name].required and name not in arguments]
        if problems := [
            *(f"{name}: this argument is required; add it" for name in missing),
            *(f"{name}: there is no such argument" for name in arguments if name not in fields),
        ]:
            raise InputError(*problems)
        thresholds = _among(arguments, Policy.model_fields)
        try:
            Columns(**_among(arguments, Columns.model_fields))
            Policy(**{name: v for name, v in thresholds.items() if not is_parameter(v)})
            Conventions.model_validate(arguments.get("conventions") or {})
        except ValidationError as error:
            raise InputError.from_validation(error) from None
        super().__init__(**arguments)

    @abstractmethod
    def _observe(self, metrics: Metrics) -> float | None:
        """The figure that the rule judges."""

    @abstractmethod
    def _object(self, metrics: Metrics) -> Finding | str | None:
        """The rule's objection, if it has one."""

    @abstractmethod
    def _sentence(self) -> str:
        """The rule in words, where `$name` stands for an argument."""

    def _obstacle(self, metrics: Metrics) -> str | None:
        """Why there is nothing to judge. A rule finds no fault in no data, which is no pass."""
        counts = counts_in(metrics)
        if not counts.rows:
            return "The batch has no rows."
        if not counts.cases and self.scope == "window":
            return "No row has both a score and an outcome."
        return None

    def _doubt(self, metrics: Metrics) -> str | None:
        """Why a rule that raised no objection was not shown to hold either."""
        return None

    def _shown(self, name: str, style: str = "number", factor: int = 1) -> str:
        """A threshold for `_sentence`: its value, or a placeholder for a suite parameter."""
        value = getattr(self, name)
        return f"${name}" if is_parameter(value) else write(factor * value, style, "en")

    def _thresholds(self) -> dict[str, Any]:
        return _among(vars(self), Policy.model_fields)

    def _policy(self) -> Policy:
        return Policy(**self._thresholds())

    def _metric_values(self, metric: str) -> dict[str, Any]:
        return {
            "columns": _among(vars(self), Columns.model_fields),
            "conventions": self.conventions,
        }

    @property
    def configuration(self) -> ExpectationConfiguration:
        """GX saves no value that equals its default, so a new default would move a saved gate."""
        configuration = super().configuration
        configuration.kwargs.update(_among(vars(self), _LIMITS))
        configuration.severity = self.severity
        return configuration

    def get_validation_dependencies(
        self, execution_engine: Any = None, runtime_configuration: dict[str, Any] | None = None
    ) -> ValidationDependencies:
        result_format = (runtime_configuration or {}).get("result_format", self.result_format)
        domain = {"batch_id": self.batch_id}
        return ValidationDependencies(
            metric_configurations={
                name: MetricConfiguration(name, domain, self._metric_values(name))
                for name in self.metric_dependencies
            },
            result_format=result_format,
        )

    def _validate(
        self, metrics: Metrics, runtime_configuration: Any = None, execution_engine: Any = None
    ) -> dict[str, Any]:
        counts = counts_in(metrics)
        obstacle = self._obstacle(metrics)
        objection = None if obstacle else self._object(metrics)
        doubt = None if obstacle or objection else self._doubt(metrics)
        reason = obstacle or objection or doubt
        measured = {
            name.removeprefix("bancada."): value.to_dict()
            for name, value in metrics.items()
            if isinstance(value, Record)
        }
        return {
            "success": not obstacle and not objection,
            "result": {
                "observed_value": None if obstacle else self._observe(metrics),
                "details": {
                    "reason": reason.text() if isinstance(reason, Finding) else reason,
                    "decided": not obstacle and not doubt,
                    "counts": counts.to_dict(),
                    **measured,
                },
            },
        }

    @classmethod
    @renderer(renderer_type=LegacyRendererType.PRESCRIPTIVE)
    def _prescriptive_renderer(
        cls, configuration: Any = None, result: Any = None, runtime_configuration: Any = None
    ) -> list[RenderedStringTemplateContent]:
        expectation = (configuration or result.expectation_config).to_domain_obj()
        sentence = expectation._sentence()
        if expectation.severity.value == "warning":
            sentence = f"Warning only: {sentence}"
        # Users' text goes in as parameters, which GX escapes, and never into the template.
        names = (*Columns.model_fields, "rescore", *_LIMITS)
        params = {
            name: f"parameter {value['$PARAMETER']}" if is_parameter(value) else str(value)
            for name, value in _among(vars(expectation), names).items()
            if f"${name}" in sentence
        }
        styling = (runtime_configuration or {}).get("styling") or {}
        return [_text(sentence, params, styling=styling)]

    @classmethod
    @renderer(renderer_type=LegacyDiagnosticRendererType.STATUS_ICON)
    def _diagnostic_status_icon_renderer(
        cls, configuration: Any = None, result: Any = None, runtime_configuration: Any = None
    ) -> Any:
        """A rule that could not be decided gets a question mark, never a tick."""
        if result.result.get("details", {}).get("decided", True):
            return super()._diagnostic_status_icon_renderer(result=result)
        colour = "text-warning" if result.success else "text-danger"
        icon = {"classes": ["fas", "fa-question-circle", colour], "tag": "i"}
        return _text("$icon", {"icon": ""}, styling={"params": {"icon": icon}})

    @classmethod
    @renderer(renderer_type=LegacyDiagnosticRendererType.OBSERVED_VALUE)
    def _diagnostic_observed_value_renderer(
        cls, configuration: Any = None, result: Any = None, runtime_configuration: Any = None
    ) -> str:
        if "observed_value" not in result.result:
            return "--"
        observed = result.result["observed_value"]
        return "not measured" if observed is None else write(observed, cls.observed_style, "en")

    @classmethod
    @renderer(renderer_type=LegacyDiagnosticRendererType.UNEXPECTED_STATEMENT)
    def _diagnostic_unexpected_statement_renderer(
        cls, configuration: Any = None, result: Any = None, runtime_configuration: Any = None
    ) -> list[Any]:
        """Data Docs leave `details` out, so the reason goes under the rule."""
        if reason := result.result.get("details", {}).get("reason"):
            styling = {"classes": ["text-warning" if result.success else "text-danger"]}
            return [_text("\n$reason", {"reason": reason}, tag="strong", styling=styling)]
        crash: list[Any] = super()._diagnostic_unexpected_statement_renderer(result=result)
        # The second part is a traceback, which GX would write into the page unescaped.
        return crash[:1]


class ResampledExpectation(SampleExpectation, ABC):
    """A rule that draws random numbers. It is measured only on a sample that passes check 1."""

    seed: int | Parameter = DEFAULT_SEED
    min_cases: int | Parameter = STANDARD.min_cases
    min_events: int | Parameter = STANDARD.min_events
    max_left_out: float | Parameter = STANDARD.max_left_out

    success_keys = (
        *SampleExpectation.success_keys,
        *("seed", "min_cases", "min_events", "max_left_out"),
    )
    observed_style = "f3"

    def __init__(self, **arguments: Any) -> None:
        seed = arguments.get("seed", DEFAULT_SEED)
        if not is_parameter(seed) and not (str(seed).isdecimal()):
            raise InputError(f"seed: {seed!r} is not a whole number of 0 or more.")
        super().__init__(**arguments)

    def _metric_values(self, metric: str) -> dict[str, Any]:
        own = {"policy": self._thresholds(), "seed": self.seed}
        return super()._metric_values(metric) | ({} if metric == SAMPLE else own)

    def _obstacle(self, metrics: Metrics) -> str | None:
        entry = sample_size(counts_in(metrics), self._policy())
        if entry.status == "passed":
            return None
        return f"The sample cannot support this test. {entry.findings[0].text()}"


def is_parameter(value: object) -> bool:
    return isinstance(value, dict) and "$PARAMETER" in value


def counts_in(metrics: Metrics) -> Counts:
    counts: Counts = metrics[SAMPLE].sample.counts
    return counts


def rows_with(metrics: Metrics, *columns: str) -> int:
    """Count the cases that have a value in every one of these columns."""
    present = [metrics[SAMPLE].sample.column(name).notna() for name in columns]
    return int(np.logical_and.reduce(present).sum())


def _among(values: dict[str, Any], names: Any) -> dict[str, Any]:
    return {name: values[name] for name in names if name in values}


def _text(template: str, params: dict[str, str], **look: Any) -> RenderedStringTemplateContent:
    return RenderedStringTemplateContent(
        string_template={"template": template, "params": params, **look}
    )
