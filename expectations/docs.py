"""One validation's Data Docs, as a single page that needs no other file and no network.

GX's whole site copies 4 MB of images into every folder, and takes its styles from public CDNs.
"""

from functools import cache
from pathlib import Path

from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.render.renderer.page_renderer import ValidationResultsPageRenderer
from great_expectations.render.view.view import DefaultJinjaPageView
from jinja2 import Template

# GX has already escaped what its renderers put in the cells.
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{{ title }}</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th, td { border-top: 1px solid #ddd; padding: .5rem; text-align: left; vertical-align: top }
th:last-child, td:last-child { text-align: right; white-space: nowrap }
.badge { background: #eee; border-radius: 4px; padding: 0 .3em; overflow-wrap: anywhere }
.text-danger { color: #b3261e }
.text-success { color: #146c2e }
i { font-style: normal; white-space: nowrap }
.fa-check-circle::before { content: "\\2713  Met" }
.fa-times::before { content: "\\2717  Not met" }
</style>
</head>
<body>
<h1>{{ title }}</h1>
<p>Great Expectations {{ ge_version }} ran the suite {{ result.suite_name }}.
<strong>{{ result.statistics.successful_expectations }} of
{{ result.statistics.evaluated_expectations }} expectations were met.</strong></p>
<table>
<tr>{% for heading in table.header_row %}<th>{{ heading }}</th>{% endfor %}</tr>
{% for row in table.table %}
<tr>{% for cell in row %}<td>{{ cell | render_content_block | safe }}</td>{% endfor %}</tr>
{% endfor %}
</table>
</body>
</html>
"""


def write_docs(result: ExpectationSuiteValidationResult, folder: Path, title: str | None) -> None:
    document = ValidationResultsPageRenderer().render(result).to_json_dict()
    blocks = document["sections"][-1]["content_blocks"]
    page = _template().render(title=title or result.suite_name, result=result, table=blocks[-1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "index.html").write_text(page, encoding="utf-8")


@cache
def _template() -> Template:
    return DefaultJinjaPageView().env.from_string(_PAGE)
