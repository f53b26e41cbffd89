"""The examples in the docstrings of the method run, and print what they show."""

import doctest
import importlib
import pkgutil

import pytest

from dagster_bancada import core, expectations

MODULES = [
    importlib.import_module(found.name)
    for package in (core, expectations)
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
]
WITH_EXAMPLES = [m for m in MODULES if any(t.examples for t in doctest.DocTestFinder().find(m))]


@pytest.mark.parametrize("module", WITH_EXAMPLES, ids=lambda module: module.__name__)
def test_the_examples_run(module):
    assert doctest.testmod(module, optionflags=doctest.NORMALIZE_WHITESPACE).failed == 0
