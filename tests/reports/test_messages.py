from collections import Counter
from string import Formatter

import pytest

from dagster_bancada.core import Columns, Finding, InputError, Policy
from dagster_bancada.reports.wording import Words, told_apart
from dagster_bancada.text import catalogue, messages

ENGLISH, PORTUGUESE = catalogue("en"), catalogue("pt")


def forms(message):
    return list(message.string) if message.pluralizable else [message.string]


def fields(message):
    parsed = Formatter().parse(forms(message)[-1])
    return {(name, style) for _, name, style, _ in parsed if name}


def test_every_message_has_a_portuguese_form_with_the_same_fields():
    assert ENGLISH.keys() == PORTUGUESE.keys()
    pairs = [(code, ENGLISH[code], PORTUGUESE[code]) for code in ENGLISH]
    assert [code for code, en, pt in pairs if not all(map(str.strip, forms(en) + forms(pt)))] == []
    assert [code for code, en, pt in pairs if (en.id, fields(en)) != (pt.id, fields(pt))] == []


def test_no_sentence_is_left_in_english():
    same = [code for code in ENGLISH if forms(ENGLISH[code]) == forms(PORTUGUESE[code])]
    assert [code for code in same if len(forms(ENGLISH[code])[-1].split()) > 2] == []


@pytest.mark.parametrize("language", ["en", "pt"])
def test_no_code_is_defined_twice(language):
    times = Counter(code for code, _ in messages(language))
    assert [code for code in times if times[code] > 1] == []


@pytest.mark.parametrize(("language", "claim"), [("en", "complian"), ("pt", "conformidade")])
def test_no_message_claims_compliance(language, claim):
    assert [code for code, m in messages(language) if claim in str(m.string).lower()] == []


@pytest.mark.parametrize(
    ("language", "currency", "value", "style", "expected"),
    [
        ("en", "USD", 1234.6, "money", "$1,235"),
        ("pt", "BRL", 12.5, "money", "R$\xa012,50"),
        ("pt", "BRL", -1234.56, "money", "-R$\xa01.235"),
        ("en", "USD", 0.4, "money", "$0.40"),
        ("en", "JPY", 1234, "money", "¥1,234"),
        ("pt", None, 1234.6, "money", "1.235"),
        ("pt", None, 0.1234, "share", "12,3%"),
        ("en", None, 0.00004, "share", "0.004%"),
        ("en", None, 0.99998, "share", "99.998%"),
        ("en", None, 1.00391, "share", "100.4%"),
        ("pt", "BRL", None, "money", "n/d"),
    ],
)
def test_numbers_follow_the_locale_and_the_currency(language, currency, value, style, expected):
    assert Words(language, currency).value(value, style) == expected


@pytest.mark.parametrize(("language", "name"), [("en", "No signal"), ("pt", "Sem sinal")])
def test_a_verdict_is_named_in_the_reader_s_language(language, name):
    lasts = Finding.of("verdict_lasts", verdict="no_signal", months=2)
    assert f"“{name}" in Words(language).finding(lasts)


@pytest.mark.parametrize(
    "names",
    [
        ["web", "app"],
        ["x" * 70 + end for end in ("north", "south", "", "north east")],
        [f"{'a' * 40}{one}{'b' * 40}{other}" for one in "12" for other in "34"],
    ],
)
def test_names_in_a_chart_stay_apart(names):
    short = told_apart(names, 22)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= 26
    assert all(
        name[-5:] in shown for name, shown in zip(names, short, strict=True) if name[0] != "a"
    )


def test_an_unknown_language_names_the_choices():
    with pytest.raises(InputError, match="en, pt"):
        Words("es")


def test_every_setting_that_the_audit_trail_lists_has_a_label():
    roles = Columns.model_fields.keys() - {"features", "higher_is_riskier", "score_is_probability"}
    labels = {f"role.{role}" for role in roles}
    labels |= {f"policy.{name}" for name in Policy.model_fields if name != "mode"}
    assert labels - ENGLISH.keys() == set()
