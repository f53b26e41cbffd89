"""What the expectations share: the column mapping, the thresholds and the way to report."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

from great_expectations.expectations.expectation import BatchExpectation
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from great_expectations.render.components import (
    LegacyDiagnosticRendererType,
    LegacyRendererType,
    RenderedStringTemplateContent,
)
from great_expectations.render.renderer.renderer import renderer
from great_expectations.validator.metric_configuration import MetricConfiguration
from great_expectations.validator.validator import ValidationDependencies
from pydantic import ValidationError

from ..core.columns import Columns
from ..core.policy import Policy
from ..core.records import Finding, Record
from ..core.results import Counts
from ..errors import InputError
from ..io.parsing import Conventions
from ..text import write
from .metrics import SAMPLE

Scope = Literal["window", "month"]
Metrics = dict[str, Any]

STANDARD = Policy()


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
    challenger_scores: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    higher_is_riskier: bool = True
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
        try:
            Columns(**_among(arguments, Columns.model_fields))
            Policy(**_among(arguments, Policy.model_fields))
            Conventions.model_validate(arguments.get("conventions") or {})
        except ValidationError as error:
            raise InputError.from_validation(error) from None
        super().__init__(**arguments)

    @abstractmethod
    def _observe(self, metrics: Metrics) -> float | None:
        """The figure that the rule judges."""

    @abstractmethod
    def _object(self, metrics: Metrics) -> Finding | None:
        """The rule's objection, if it has one."""

    @abstractmethod
    def _sentence(self) -> str:
        """The rule in words, where `$name` stands for an argument."""

    def _obstacle(self, counts: Counts) -> str | None:
        """Why there is nothing to judge. A rule finds no fault in no data, which is no pass."""
        if not counts.rows:
            return "The batch has no rows."
        if not counts.cases and self.scope == "window":
            return "No row has both a score and an outcome."
        return None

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
        configuration.kwargs.update(self._thresholds(), **_among(vars(self), ("seed",)))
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
        obstacle = self._obstacle(counts)
        objection = None if obstacle else self._object(metrics)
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
                    "reason": objection.text() if objection else obstacle,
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
        names = (*Columns.model_fields, "rescore")
        params = {name: str(getattr(expectation, name)) for name in names if f"${name}" in sentence}
        styling = (runtime_configuration or {}).get("styling") or {}
        return [_text(sentence, params, styling=styling)]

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
            styling = {"classes": ["text-danger"]}
            return [_text("\n$reason", {"reason": reason}, tag="strong", styling=styling)]
        crash: list[Any] = super()._diagnostic_unexpected_statement_renderer(result=result)
        # The second part is a traceback, which GX would write into the page unescaped.
        return crash[:1]


def counts_in(metrics: Metrics) -> Counts:
    counts: Counts = metrics[SAMPLE].sample.counts
    return counts


def _among(values: dict[str, Any], names: Any) -> dict[str, Any]:
    return {name: values[name] for name in names if name in values}


def _text(template: str, params: dict[str, str], **look: Any) -> RenderedStringTemplateContent:
    return RenderedStringTemplateContent(
        string_template={"template": template, "params": params, **look}
    )
