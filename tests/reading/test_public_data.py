"""Real exports, against pandas when it is told each file's conventions."""

import pandas as pd
import pytest

from dagster_bancada.io.reading import MonthFilter, read_header, read_table

EXPORTS = {
    "br_bcb_selic_2023.csv": ("utf-8", {"data": "date", "valor": "score"}),
    "br_tesouro_resgate_bom.csv": (
        "utf-8-sig",
        {"Título": "id", "Preço unitário de resgate": "amount", "Vencimento do Título": "date"},
    ),
    "br_orcamento_2025_latin1.csv": (
        "latin-1",
        {"CÓDIGO FUNÇÃO": "id", "NOME AÇÃO": "id", "NOME ÓRGÃO SUBORDINADO": "id"}
        | {"ORÇAMENTO INICIAL (R$)": "amount", "ORÇAMENTO REALIZADO (R$)": "amount"}
        | {"% REALIZADO DO ORÇAMENTO (COM RELAÇÃO AO ORÇAMENTO ATUALIZADO)": "score"},
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_brazilian_exports(public_data, name):
    path, (encoding, kinds) = public_data / "formats" / name, EXPORTS[name]
    text = pd.read_csv(path, sep=";", encoding=encoding, dtype=str)
    assert read_header(path) == list(text)
    frame = read_table(path, kinds).frame
    for column, kind in kinds.items():
        expected = text[column].str.strip()
        if kind == "date":
            expected = pd.to_datetime(expected, format="%d/%m/%Y")
        elif kind != "id":
            digits = expected.str.replace(r"[R$ .]", "", regex=True).str.replace(",", ".")
            expected = digits.str.replace("%", "e-2").map(float)
        assert frame[column].tolist() == expected.tolist()


def test_lending_club(public_data):
    kinds = {"issue_date": "date", "score_int_rate": "score", "charged_off": "outcome"}
    frame = read_table(public_data / "lendingclub_2007_2011.csv", kinds).frame
    assert (len(frame), frame["charged_off"].sum()) == (42_535, 6_431)
    assert frame["issue_date"].nunique() == 55


def test_a_month_of_the_handbook(public_data):
    path, june = (
        public_data / "handbook_scored.parquet",
        MonthFilter("tx_datetime", *["2018-06"] * 2),
    )
    frame = read_table(path, {"tx_datetime": "date"}, months=june).frame
    assert (
        len(frame) == (pd.read_parquet(path, columns=list(frame)).tx_datetime.dt.month == 6).sum()
    )
