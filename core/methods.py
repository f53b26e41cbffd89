"""The versions of the method, and which one a sample is judged by."""

from typing import TYPE_CHECKING, Literal, get_args

from ..errors import InputError

if TYPE_CHECKING:
    from .policy import Policy

Method = Literal[1, 2]
"""Method 1 makes its intervals by a bootstrap, and method 2 from each group's influence."""

FIRST_METHOD: Method = 1
"""The method of a record that names none."""
LATEST_METHOD: Method = 2


def choose_method(asked: int | None, policy: "Policy", recorded: Method | None = None) -> Method:
    """Return the method by which to judge a sample or a model.

    The user's choice comes first, whether made directly or through `interval_rule`. Without one,
    a model keeps the method that it has, and anything new gets the latest.

    Parameters
    ----------
    asked : int or None
        The method that the user named, if any.
    policy : Policy
        The user's policy. Its `interval_rule` counts only if the user gave it.
    recorded : int, optional
        The method of the model's recorded protocol, if it has one.

    Returns
    -------
    int

    Examples
    --------
    >>> from dagster_bancada.core import Policy
    >>> choose_method(None, Policy()), choose_method(None, Policy(), recorded=1)
    (2, 1)
    >>> choose_method(None, Policy(interval_rule="percentile"))
    1
    """
    implied: Method | None = None
    if "interval_rule" in policy.model_fields_set:
        implied = 2 if policy.interval_rule == "influence" else 1
    if asked is None:
        return implied or recorded or LATEST_METHOD
    if isinstance(asked, bool) or asked not in get_args(Method):
        raise InputError(f"method: there is no method {asked!r}. Choose 1 or 2.")
    if implied not in (None, asked):
        raise InputError(
            f"interval_rule: {policy.interval_rule} belongs to method {implied}, and method "
            f"{asked} was asked for. Remove one of the two settings."
        )
    return 1 if asked == 1 else 2
