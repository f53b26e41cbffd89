"""Refuse the ways in which GX reports a result without having judged the data."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from great_expectations import ExpectationSuite
from great_expectations.checkpoint.checkpoint import CheckpointResult
from great_expectations.core import ExpectationSuiteValidationResult, ExpectationValidationResult
from great_expectations.datasource.fluent.interfaces import Batch

from ..errors import InputError

MANIFEST = "bancada_expectations"
"""The key of a suite's `meta` that lists its expectation types. It outlives any that GX drops."""

_INPUT_ERROR = f"\n{InputError.__module__}.{InputError.__name__}: "


class GateError(RuntimeError):
    """The suite did not run as written, so its result is neither a pass nor a failure."""


def validate_strictly(
    batch: Batch, suite: ExpectationSuite, *, expectation_parameters: dict[str, Any] | None = None
) -> ExpectationSuiteValidationResult:
    """Validate a batch, and raise unless every expectation of the suite judged the data.

    Parameters
    ----------
    batch : Batch
        The GX batch to validate.
    suite : ExpectationSuite
        The expectations to run.
    expectation_parameters : dict, optional
        The value of each suite parameter, by name.

    Returns
    -------
    ExpectationSuiteValidationResult
        What `batch.validate` returns. See `require_complete` for the errors.

    Examples
    --------
    >>> import great_expectations as gx
    >>> from dagster_bancada.core import POPULATION_COLUMNS, population
    >>> from dagster_bancada.expectations import build_suite
    >>> source = gx.get_context(mode="ephemeral").data_sources.pandas_default
    >>> batch = source.read_dataframe(population("high"))
    >>> validate_strictly(batch, build_suite(POPULATION_COLUMNS)).success
    True
    """
    result = batch.validate(suite, expectation_parameters=expectation_parameters)
    require_complete(result, suite)
    return result


def require_complete(
    result: ExpectationSuiteValidationResult | CheckpointResult,
    suite: ExpectationSuite | None = None,
) -> None:
    """Raise unless every expectation behind a result judged the data.

    Parameters
    ----------
    result : ExpectationSuiteValidationResult or CheckpointResult
        The result of a batch, a validation definition or a checkpoint.
    suite : ExpectationSuite, optional
        The suite that should have run. A checkpoint's result knows its own suites, so there it
        may be left out.

    Raises
    ------
    GateError
        If a suite is empty, has lost expectations, was not run in full, or crashed.
    InputError
        If a column is missing, or a value or an argument cannot be used.

    Examples
    --------
    >>> import great_expectations as gx
    >>> from dagster_bancada.core import population
    >>> source = gx.get_context(mode="ephemeral").data_sources.pandas_default
    >>> empty = gx.ExpectationSuite("empty")
    >>> result = source.read_dataframe(population("high")).validate(empty)
    >>> result.success
    True
    >>> require_complete(result, empty)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    dagster_bancada.expectations.strict.GateError: The suite 'empty' is empty, ...
    """
    if isinstance(result, CheckpointResult):
        _require_complete_checkpoint(result, suite)
    elif suite is None:
        raise InputError("suite: give the suite too. Only a checkpoint's result knows its own.")
    else:
        _require_complete_suite(result, suite)


def _require_complete_checkpoint(result: CheckpointResult, given: ExpectationSuite | None) -> None:
    suites = [each.suite for each in result.checkpoint_config.validation_definitions]
    by_name = {suite.name: suite for suite in [*suites, *([given] if given else [])]}
    expected = Counter(suite.name for suite in suites) | Counter(by_name.keys())
    if absent := expected - Counter(each.suite_name for each in result.run_results.values()):
        raise GateError(f"The checkpoint {result.name!r} lacks a result for {_listed(absent)}.")
    for each in result.run_results.values():
        _require_complete_suite(each, by_name[each.suite_name])


def _require_complete_suite(
    result: ExpectationSuiteValidationResult, suite: ExpectationSuite
) -> None:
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
