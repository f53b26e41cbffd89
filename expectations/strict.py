"""Refuse the ways in which GX reports a result without having judged the data."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from great_expectations import ExpectationSuite
from great_expectations.core import ExpectationSuiteValidationResult, ExpectationValidationResult
from great_expectations.datasource.fluent.interfaces import Batch

from ..errors import InputError

MANIFEST = "bancada_expectations"
"""The key of a suite's `meta` that lists its expectation types. It outlives any that GX drops."""

_INPUT_ERROR = f"\n{InputError.__module__}.{InputError.__name__}: "


class GateError(RuntimeError):
    """The suite did not run as written, so its result is neither a pass nor a failure."""


def validate_strictly(batch: Batch, suite: ExpectationSuite) -> ExpectationSuiteValidationResult:
    """`batch.validate(suite)`, raising unless every expectation judged the data."""
    result = batch.validate(suite)
    require_complete(result, suite)
    return result


def require_complete(result: ExpectationSuiteValidationResult, suite: ExpectationSuite) -> None:
    """Raise if `result` is empty, lacks an expectation of `suite`, or hides an exception."""
    evaluated = Counter(type_of(each) for each in result.results)
    held = Counter(expectation.expectation_type for expectation in suite.expectations)
    if dropped := Counter(suite.meta.get(MANIFEST, ())) - held:
        raise GateError(
            f"The suite {suite.name!r} has lost {_listed(dropped)}. Import "
            "dagster_bancada.expectations before loading it. If they were removed on purpose, "
            f"remove them from suite.meta[{MANIFEST!r}] too."
        )
    if not held:
        raise GateError(
            f"The suite {suite.name!r} is empty, so it would pass anything. If it was saved with "
            "expectations, import dagster_bancada.expectations before loading it."
        )
    if evaluated != held:
        raise GateError(
            f"The result does not match the suite {suite.name!r}. Not evaluated: "
            f"{_listed(held - evaluated)}. Not in the suite: {_listed(evaluated - held)}."
        )
    for each in result.results:
        for crash in _exceptions(each.exception_info):
            message, traceback = crash["exception_message"], crash["exception_traceback"]
            # GX keeps only the text of an exception.
            if f"{_INPUT_ERROR}{message}" in traceback:
                raise InputError(*message.splitlines())
            raise GateError(f"{type_of(each)} crashed: {message}\n\n{traceback}")


def type_of(result: ExpectationValidationResult) -> str:
    return result.expectation_config.type if result.expectation_config else "an unnamed expectation"


def _exceptions(info: Any) -> Iterator[Any]:
    """An expectation's own exception is at the top; a metric's is under the metric's id."""
    for each in [info] if "raised_exception" in info else info.values():
        if each["raised_exception"]:
            yield each


def _listed(types: Iterable[str]) -> str:
    return ", ".join(types) or "none"
