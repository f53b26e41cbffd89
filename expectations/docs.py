"""One validation's Data Docs, as a single page that needs no other file and no network.

GX's whole site copies 4 MB of images into every folder, and takes its styles from public CDNs.
"""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from great_expectations.core import ExpectationSuiteValidationResult

from ..core.results import Counts
from .base import Scope
from .gx_internals import render_with_table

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
th:last-child, td:last-child { text-align: right }
.badge { background: #eee; border-radius: 4px; padding: 0 .3em; overflow-wrap: anywhere }
.text-danger { color: #b3261e }
.text-success { color: #146c2e }
.text-warning { color: #7a5200 }
nav a { margin-right: 1rem }
i { font-style: normal; white-space: nowrap }
.fa-check-circle::before { content: "\\2713  Met" }
.fa-times::before { content: "\\2717  Not met" }
.fa-question-circle::before { content: "?  Not decided" }
</style>
</head>
<body>
<nav>{% for label, address in links.items() %}<a href="{{ address }}">{{ label }}</a>
{% endfor %}</nav>
<h1>{{ title }}</h1>
<p>This page covers {{ "this month alone" if scope == "month" else "the whole window" }}:
{{ "{:,}".format(counts.rows) }} rows{% if counts.first_day %},
from {{ counts.first_day }} to {{ counts.last_day }}{% endif %}.
It shows only the entry checks, which ask whether the data can be trusted.
<strong>It does not say whether the score works.</strong></p>
<p>Great Expectations {{ ge_version }} ran the suite {{ suite }}.
<strong>{{ tally.met }} of {{ tally.total() }} expectations were met
{%- if tally.undecided %}; {{ tally.undecided }} could not be decided{% endif %}
{%- if left_out %}; {{ left_out | length }} more did not run{% endif %}.</strong></p>
<table>
<tr>{% for heading in table.header_row %}<th>{{ heading }}</th>{% endfor %}</tr>
{% for row in table.table %}
<tr>{% for cell in row %}<td>{{ cell | render_content_block | safe }}</td>{% endfor %}</tr>
{% endfor %}
</table>
{% if left_out %}
<h2>Not run</h2>
<ul>{% for name, roles in left_out.items() %}
<li>{{ name }} did not run, because no column is mapped as {{ roles | join(" or ") }}.</li>
{% endfor %}</ul>
{% endif %}
</body>
</html>
"""


def write_docs(
    result: ExpectationSuiteValidationResult,
    folder: Path,
    *,
    title: str,
    scope: Scope,
    counts: Counts,
    left_out: Mapping[str, list[str]],
    links: Mapping[str, str],
) -> None:
    tally = Counter(
        ("met" if each.success else "unmet") if each.result["details"]["decided"] else "undecided"
        for each in result.results
    )
    page = render_with_table(
        _PAGE,
        result,
        title=title,
        suite=result.suite_name,
        scope=scope,
        counts=counts,
        tally=tally,
        left_out=left_out,
        links=links,
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "index.html").write_text(page, encoding="utf-8")
