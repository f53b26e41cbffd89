"""No value that identifies a person reaches a result, and its holder can still look it up."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from dagster_bancada.core import POPULATION_COLUMNS, Columns, population, unmask, validate
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.diagnosis import diagnose_periods
from dagster_bancada.core.masking import mask_of, masked, scrub
from dagster_bancada.core.sample import Sample

KEY = b"a model's key"
CARD, EMAIL = "4111111111111111", "ana.souza@example.com"
COLUMNS = Columns(score="s", outcome="y", group="g", segments=["v"])


def table(values, groups=None):
    rows = np.arange(len(values))
    groups = rows if groups is None else groups
    return pd.DataFrame({"s": rows / 7, "y": rows % 2, "g": groups, "v": values})


def shown(frame, columns=COLUMNS):
    return Sample.from_table(frame, columns, key=KEY).frame["v"]


@pytest.mark.parametrize(
    "value",
    [
        CARD,
        "4111 1111 1111 1111",
        "3782-822463-10005",
        f"card_{CARD}",
        EMAIL,
        f"Ana <{EMAIL}>",
        "joão@exemplo.com.br",
        "123.456.789-09",
    ],
)
def test_a_personal_form_is_masked_however_many_groups_hold_it(value):
    assert set(shown(table([value, "app"] * 50))) == {mask_of(value, KEY), "app"}


@pytest.mark.parametrize("value", ["app", "São Paulo", "411111", "41111111", "T-00417", "2025-01"])
def test_channels_regions_bins_and_terminals_stay_readable(value):
    assert set(shown(table([value] * 5))) == {value}


def test_a_value_is_masked_by_its_groups_and_not_by_its_rows():
    values = shown(table(["Ana"] * 40 + ["app"] * 5 + [None], [*range(4)] * 10 + [*range(6)]))
    assert values.dropna().unique().tolist() == [mask_of("Ana", KEY), "app"]
    assert values.isna().tolist() == [False] * 45 + [True]


def test_a_channel_that_only_guests_use_stays_readable():
    frame = table(["guest_web"] * 300 + ["app"] * 700, ["guest"] * 300 + [*map(str, range(700))])
    assert set(shown(frame)) == {"guest_web", "app"}


def test_quantities_stay_numbers_and_long_codes_do_not():
    ages = np.random.default_rng(0).integers(0, 4000, 200)
    assert shown(table(ages)).tolist() == ages.tolist()
    for number in (378282246310005, 4111111111111111, 12345678909):
        assert shown(table([number] * 4))[0] == mask_of(str(number), KEY)


def test_a_segment_that_is_the_group_is_masked_and_still_groups():
    columns = Columns(score="s", outcome="y", group="v", segments=["v"])
    sample = Sample.from_table(table(["ana", "rui"] * 20), columns, key=KEY)
    assert set(sample.frame["v"]) == {mask_of("ana", KEY), mask_of("rui", KEY)}
    assert sample.counts.groups == 2


def test_a_masked_frame_is_left_alone_even_in_part():
    once = masked(Sample.from_table(table([EMAIL, "app"] * 6), COLUMNS).parsed, COLUMNS, KEY)
    assert Sample.from_table(once[:4], COLUMNS).frame["v"].tolist() == once["v"][:4].tolist()
    reloaded = pd.DataFrame(once.to_dict("list"))
    assert masked(reloaded, COLUMNS, b"another key")["v"].tolist() == once["v"].tolist()


def test_a_mask_depends_on_the_key_and_never_on_the_release():
    assert mask_of("ana@example.com", b"key") == "masked-1196c95ebed9"
    assert mask_of("ana@example.com", b"kez") != mask_of("ana@example.com", b"key")


def test_a_million_distinct_values_stay_distinct():
    frame = pd.DataFrame({"v": pd.Series(np.arange(10**6)).astype("string")})
    values = masked(frame, COLUMNS, KEY)["v"]
    assert values.str.startswith("masked-").all()
    assert values.is_unique


def test_a_result_names_no_person_and_the_rows_tell_who_it_was():
    frame = population("high")
    frame["payer"] = np.array([CARD, EMAIL, "app"])[frame.index % 3]
    columns = POPULATION_COLUMNS.model_copy(update={"source": "payer"})
    result = validate(frame, columns, declared_by="tests")
    text = json.dumps(result.to_dict()) + result._repr_html_()
    assert CARD not in text
    assert EMAIL not in text
    names = {row["source"] for row in result.falsification[0].figures["sources"]}
    found = [unmask(name, frame[::-1], columns) for name in names - {"app"}]
    assert sorted(found) == [[("payer", CARD)], [("payer", EMAIL)]]

    other = validate(frame[1:], columns, declared_by="tests")
    assert names & {row["source"] for row in other.falsification[0].figures["sources"]} == {"app"}


def test_a_diagnosis_follows_one_card_through_both_periods_without_naming_it():
    random = np.random.default_rng(1)
    earlier, later = (
        table([CARD, CARD, "app", "app"] * 500).assign(s=lambda f: random.normal(2 * f.y))
        for _ in range(2)
    )
    later["s"] -= 2 * later.y * (later.v == CARD)
    diagnosis = diagnose_periods(earlier, later, COLUMNS)
    assert CARD not in json.dumps(diagnosis.to_dict())
    assert unmask(diagnosis.named[0].value, later, COLUMNS) == [("v", CARD)]
    assert diagnosis.named[0].events == (500, 500)


def test_a_pipeline_and_revision_1_read_the_real_values():
    frame, seen = table([EMAIL, "app", "web"] * 200), set()

    def rescore(cases, labels):
        seen.update(cases["v"])
        return cases["s"]

    validate(pa.table(frame), COLUMNS, declared_by="tests", rescore=rescore)
    assert EMAIL in seen
    assert EMAIL in set(Bench(Sample.from_table(frame, COLUMNS), revision=1).sample.column("v"))


def test_an_old_record_is_scrubbed_as_its_rows_would_be_masked():
    def record(name, card):
        return {
            "by": EMAIL,
            "fingerprint": "1234567890123456abcdef",
            "named": [{"column": "v", "value": value} for value in (name, card, "app")],
            "sources": [{"source": f"app + {card}"}],
            "message": f"The fall is where v is “{name}”, and over {card}.",
        }

    rows = Sample.from_table(table(["Ana", *["app"] * 9]), COLUMNS).parsed
    old, new = record("Ana", CARD), record(mask_of("Ana", KEY), mask_of(CARD, KEY))
    assert scrub(old, rows, COLUMNS, KEY) == new
    assert scrub(new, rows, COLUMNS, KEY) == new
    assert scrub(old, None, COLUMNS, KEY) == record("Ana", mask_of(CARD, KEY))
