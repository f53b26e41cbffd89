"""One validation's Data Docs."""

from functools import cache
from pathlib import Path

from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.render.renderer import ValidationResultsPageRenderer
from great_expectations.render.view import DefaultJinjaPageView


def write_docs(result: ExpectationSuiteValidationResult, folder: Path) -> None:
    document = ValidationResultsPageRenderer().render(result)
    page = _view().render(document, show_how_to_buttons=False)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "index.html").write_text(page, encoding="utf-8")


@cache
def _view() -> DefaultJinjaPageView:
    return DefaultJinjaPageView()
