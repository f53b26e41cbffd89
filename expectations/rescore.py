"""A scoring pipeline, named by an import path so that a suite or a YAML file can hold it."""

import pkgutil
from typing import cast

from ..core.inference.shuffles import Rescore
from ..errors import InputError


def require_import_path(path: object) -> None:
    module, _, function = path.partition(":") if isinstance(path, str) else ("", "", "")
    if not all(part.isidentifier() for part in f"{module}.{function}".split(".")):
        raise InputError(
            f"rescore: {path!r} is not an import path. Write it as 'package.module:function'."
        )


def load_rescore(path: str) -> Rescore:
    """Import the scoring pipeline that an import path names.

    Parameters
    ----------
    path : str
        A path such as "scoring.pipeline:rescore".

    Returns
    -------
    callable
        The function, which must take `(frame, labels)` and return one score for each row.

    Examples
    --------
    >>> load_rescore("statistics:correlation").__name__
    'correlation'
    """
    require_import_path(path)
    try:
        function = pkgutil.resolve_name(path)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"rescore: {path!r} cannot be imported: {error}. Check its spelling, and that its "
            "module is installed or on PYTHONPATH."
        ) from error
    if not callable(function):
        raise InputError(f"rescore: {path!r} is not a function. Name a rescore(frame, labels).")
    return cast(Rescore, function)
