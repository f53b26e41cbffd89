"""The threshold table that is written beside the pages."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dagster_bancada.core import POPULATION_COLUMNS, population
from dagster_bancada.core.operating import threshold_table
from dagster_bancada.core.sample import Sample
from dagster_bancada.reports import Report
from dagster_bancada.reports.files import MOST_THRESHOLDS, report_files

pytestmark = pytest.mark.usefixtures("charts_drawn_once")


def files_of(dossier, language="en"):
    sample = Sample.from_table(population("high"), POPULATION_COLUMNS)
    files = report_files([Report(dossier, language)], sample)
    return {name: io.BytesIO(content) for name, content in files}


def test_the_table_is_bounded_exact_and_holds_the_cut_offs_that_the_pages_name(make):
    dossier, whole = (
        make.population("high"),
        threshold_table(population("high"), POPULATION_COLUMNS),
    )
    table = pd.read_parquet(files_of(dossier)["thresholds.parquet"])
    assert MOST_THRESHOLDS / 3 < len(table) <= MOST_THRESHOLDS < len(whole)
    assert table.equals(whole[whole.threshold.isin(table.threshold)].reset_index(drop=True))
    point = dossier.operating
    named = [best.threshold for best in point.best_thresholds]
    named += [point.cost.best, point.cost.best_within_capacity, point.weighted_loss.best]
    assert {each.cutoff for each in named} <= set(table.threshold)
    assert point.at_cutoff.flagged in set(table.tp + table.fp)
    assert (table.tpr.iloc[0], table.fpr.iloc[-1]) == (0, 1)
    assert set(table.tp) == set(whole.tp)
    assert table.fpr.diff().max() < 0.005


def test_the_full_table_is_written_on_request(make):
    files = files_of(replace(make.population("high"), full_threshold_table=True))
    whole = threshold_table(population("high"), POPULATION_COLUMNS)
    assert pd.read_parquet(files["thresholds.parquet"]).equals(whole)
    assert b"Every exact cut-off" in files["report.en.html"].read()


def test_the_portuguese_table_has_the_same_numbers_and_no_english(make):
    files = files_of(make.population("high"), "pt")
    usual = pd.read_csv(files["thresholds.csv"])
    table = pd.read_csv(files["thresholds.pt.csv"], sep=";", decimal=",", na_values="não sinalizar")
    assert list(table)[:3] == ["Ponto de corte", "Verdadeiros positivos", "Falsos positivos"]
    assert not set(table) & set(usual)
    np.testing.assert_allclose(table.fillna(np.inf), usual)
