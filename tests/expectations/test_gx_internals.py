"""One module holds every import that Great Expectations does not mark as public."""

import ast
import importlib
from pathlib import Path

from dagster_bancada import expectations


def private_imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("great_exp"):
            module = importlib.import_module(node.module)
            for alias in node.names:
                if "--Public API--" not in (getattr(module, alias.name).__doc__ or ""):
                    yield alias.name


def test_only_one_module_imports_what_is_not_public():
    modules = Path(expectations.__file__).parent.glob("*.py")
    assert {path.name for path in modules if any(private_imports(path))} == {"gx_internals.py"}
