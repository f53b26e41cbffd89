"""Things to render: the eight populations, and a model that goes blind in the app."""

import base64
import re
import shutil
from functools import cache
from html.parser import HTMLParser

import pytest
from blinded import Blinded

from dagster_bancada.core import POPULATION_COLUMNS, population, validate
from dagster_bancada.core.operating import Assumptions, operating_point
from dagster_bancada.reports import Dossier
from dagster_bancada.reports.canvas import Chart

ASSUMED = Assumptions(
    review_cost=12.5,
    review_efficacy=0.8,
    monthly_volume=1200,
    monthly_capacity=60,
    currency="BRL",
    cutoff=1.5,
    daily_cards=3,
    false_negative_cost="amount",
    false_positive_cost=12.5,
)
_DRAWN = {}


class Make:
    @staticmethod
    def sample(frame, columns=POPULATION_COLUMNS, assumed=ASSUMED, **settings):
        return Dossier(
            result=validate(frame, columns, **{"declared_by": "risk-team"} | settings),
            operating=operating_point(frame, columns, assumed),
            title="scores.csv",
            package_version="0.1.0",
        )

    @staticmethod
    @cache
    def population(name):
        return Make.sample(population(name))


class Page(HTMLParser):
    """A page as a reader meets it: its text, its elements and its charts' own text."""

    def __init__(self, html):
        super().__init__()
        self.html, self.elements, self._texts = html, [], []
        self.feed(re.sub(r"<style>.*?</style>", "", html, flags=re.DOTALL))
        self.text = re.sub(r"[ \n]+", " ", "".join(self._texts))

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._texts.append(" " if tag in ("td", "th", "li", "p", "div", "dd", "br") else "")

    def handle_data(self, data):
        self._texts.append(data)

    def all(self, name):
        return [attrs for tag, attrs in self.elements if tag == name]

    @property
    def charts(self):
        return [base64.b64decode(img["src"].split(",")[1]).decode() for img in self.all("img")]

    def between(self, first, last):
        return Page(self.html.split(first, 1)[1].split(">", 1)[1].split(last, 1)[0])

    @property
    def banner(self):
        return self.between('<article class="banner', "</article>").text.strip()

    @property
    def tiles(self):
        found = re.findall(
            r'class="tile[ "].*?<span>(.*?)</span> <b>(.*?)</b> <small>(.*?)<', self.html
        )
        return {label: (value, under) for label, value, under in found}

    def hover(self, title):
        figure = self.between(f"<figcaption>{title}</figcaption", "</figure>")
        return [span["data-says"] for span in figure.all("span")]

    def rows(self, caption):
        table = self.html.split(f"<caption>{caption}</caption>")[1].split("</table>")[0]
        rows = re.findall(r"<tr.*?</tr>", table.split("</thead>")[1], re.DOTALL)
        cells = (re.findall(r"<t[hd].*?</t[hd]>", row, re.DOTALL) for row in rows)
        return [[Page(cell).text.strip() for cell in row] for row in cells]

    def section(self, name):
        return self.between(f'<section id="{name}"', "</section>").text


@pytest.fixture(scope="session")
def make():
    return Make


@pytest.fixture(scope="session")
def read():
    return Page


@pytest.fixture
def charts_drawn_once(monkeypatch):
    """Drawing is most of a render's time, and many tests vary only the text around a chart."""
    draw = Chart.data_uri.func

    def remembered(chart):
        key = (chart.title, chart.description, chart.height)
        if key not in _DRAWN:
            _DRAWN[key] = draw(chart)
        return _DRAWN[key]

    monkeypatch.setattr(Chart, "data_uri", property(remembered))


@pytest.fixture(scope="session")
def blinded(tmp_path_factory):
    """It is shared, so a test that stores anything takes `own`."""
    scenario = Blinded(tmp_path_factory.mktemp("blinded"))
    scenario.run_on("2025-08-10")
    return scenario


@pytest.fixture
def own(blinded, tmp_path):
    shutil.copytree(blinded.folder, tmp_path, dirs_exist_ok=True)
    return Blinded(tmp_path, now=blinded.now)
