from collections import Counter
from string import Formatter

import pytest

from dagster_bancada import text as messages
from dagster_bancada.core import Columns, Finding, InputError, Policy
from dagster_bancada.reports import wording
from dagster_bancada.reports.wording import Words

AREAS = (*messages.AREAS, *wording.AREAS)
ALL = [(code, message) for area in AREAS for code, message in area.MESSAGES.items()]


def fields(template):
    return {(name, style) for _, name, style, _ in Formatter().parse(template) if name}


def test_every_message_has_a_portuguese_form_with_the_same_fields():
    assert {code for code, _ in ALL} > set(messages.CATALOGUE)
    assert [code for code, m in ALL if not (m.en.strip() and m.pt.strip())] == []
    assert [code for code, m in ALL if fields(m.en) != fields(m.pt)] == []


def test_no_sentence_is_left_in_english():
    assert [code for code, m in ALL if m.en == m.pt and len(m.en.split()) > 2] == []


def test_no_code_is_defined_twice():
    assert [code for code, times in Counter(code for code, _ in ALL).items() if times > 1] == []


def test_no_message_claims_compliance():
    claims = ("complian", "conformidade")
    assert [code for code, m in ALL if any(w in (m.en + m.pt).lower() for w in claims)] == []


@pytest.mark.parametrize(
    ("language", "currency", "value", "style", "expected"),
    [
        ("en", "USD", 1234.5, "money", "$1,234.50"),
        ("pt", "BRL", 1234.5, "money", "R$\xa01.234,50"),
        ("pt", "BRL", -1234.56, "sum", "-R$\xa01.235"),
        ("en", "USD", 0.4, "sum", "$0.40"),
        ("en", "JPY", 1234, "money", "¥1,234"),
        ("pt", None, 1234.5, "money", "1.234,50"),
        ("pt", None, 0.1234, "share", "12,3%"),
        ("en", None, 0.00004, "share", "0.004%"),
        ("en", None, 0.99998, "share", "99.998%"),
        ("en", None, 1.00391, "share", "100.4%"),
        ("pt", "BRL", None, "money", "n/d"),
    ],
)
def test_numbers_follow_the_locale_and_the_currency(language, currency, value, style, expected):
    assert Words(language, currency).value(value, style) == expected


def test_a_changed_verdict_is_named_in_the_reader_s_language():
    change = Finding.of("verdict_was", before="certified", verdict="no_signal")
    assert "Aferido" in Words("pt").finding(change)
    assert "no_signal" not in Words("pt").finding(change)


def test_an_unknown_language_names_the_choices():
    with pytest.raises(InputError, match="en, pt"):
        Words("es")


def test_every_setting_that_the_audit_trail_lists_has_a_label():
    roles = Columns.model_fields.keys() - {"features", "higher_is_riskier", "score_is_probability"}
    labels = {f"role.{role}" for role in roles}
    labels |= {f"policy.{name}" for name in Policy.model_fields if name != "mode"}
    assert labels - {code for code, _ in ALL} == set()
