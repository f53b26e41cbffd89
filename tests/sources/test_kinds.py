"""Every kind of source gives the same rows, and the same caveats."""

from datetime import UTC, date, datetime

import pandas as pd
import polars as pl
import pytest
import sqlalchemy as sa
from deltalake import write_deltalake
from warehouse import COLUMNS, hourly_cases, in_duckdb, in_sqlite, settings_of

from dagster_bancada.errors import InputError
from dagster_bancada.pipeline.sources import Partitions, Source
from dagster_bancada.storage.rows import fingerprint

CASES = hourly_cases()
MONTHS = {month: (date(2025, month, 1), date(2025, month + 1, 1)) for month in (1, 2, 3)}
# The last 40 hours of January were never scored, and all were frauds.
UNSCORED = CASES.paid_at.between("2025-01-30 08:00", "2025-01-31 23:00")
SCORES = CASES[~UNSCORED].drop(columns="fraud")
CHARGEBACKS = CASES.loc[UNSCORED | (CASES.fraud == 1), ["id", "paid_at"]]
BETWEEN = "where paid_at >= :start and paid_at < :end"
KINDS = ["csv", "parquet", "delta", "sqlite", "duckdb", "whole query", "pandas", "polars"]


class Stored:
    """Puts tables into sources, and plays the part of Dagster for the frames."""

    def __init__(self, folder):
        self.folder, self.frames = folder, {}

    def __call__(self, kind, name, frame):
        path = self.folder / f"{name}.{kind}"
        if kind in ("pandas", "polars"):
            self.frames[name] = pl.from_pandas(frame) if kind == "polars" else frame
            return {"asset": name}
        if kind in ("sqlite", "duckdb", "whole query"):
            url = (in_duckdb if kind == "duckdb" else in_sqlite)(path, cases=frame)
            return {"url": url, "query": f"select * from cases {BETWEEN * (kind != 'whole query')}"}
        if kind == "delta":
            write_deltalake(path, frame.reset_index(drop=True))
        else:
            getattr(frame, f"to_{kind}")(path, index=False)
        return {"path": path, "deps": "job"}

    def read(self, data, month, labels="mature", known_by=None, **more):
        settings = settings_of(data, **more)
        source = Source(settings, lambda asset, period, exact: Partitions([self.frames[asset]]))
        return source.read(settings.columns, *MONTHS[month], labels=labels, known_by=known_by)


@pytest.fixture
def stored(tmp_path):
    return Stored(tmp_path)


def two(scores, outcomes, **more):
    declared = {"absent_is_non_event": True, "listed_is_event": True}
    return {"scores": scores, "outcomes": outcomes} | declared | more


def expected(month):
    frame = CASES.assign(
        id=CASES.id.astype(str),
        score=CASES.score.mask(UNSCORED),
        fraud=CASES.fraud.mask(UNSCORED, 1).astype(float),
    )
    return frame[frame.paid_at.dt.month == month]


@pytest.mark.parametrize("kind", KINDS)
def test_one_table_of_float32_scores(stored, kind):
    narrow = CASES if "sql" in kind or "query" in kind else CASES.astype({"score": "float32"})
    found = stored.read(stored(kind, "cases", narrow), 2)
    assert (fingerprint(found.frame), found.caveats) == (fingerprint(expected(2)), ())


@pytest.mark.parametrize("scores", ["csv", "parquet", "duckdb"])
@pytest.mark.parametrize("outcomes", KINDS)
def test_unscored_frauds_count_in_their_own_month_alone(stored, scores, outcomes):
    data = two(stored(scores, "scores", SCORES), stored(outcomes, "outcomes", CHARGEBACKS))
    for month in (1, 2):
        found = stored.read(data, month)
        assert (fingerprint(found.frame), found.caveats) == (fingerprint(expected(month)), ())
        assert found.outcome_rows == expected(month).fraud.sum()


@pytest.mark.parametrize("scores", ["csv", "parquet", "sqlite"])
def test_undated_outcomes_of_the_margin_stay_in_their_own_month(stored, scores):
    outcomes = stored("sqlite", "outcomes", CHARGEBACKS)
    outcomes["query"] = f"select id from cases {BETWEEN}"
    data = two(stored(scores, "scores", SCORES), outcomes)
    assert [stored.read(data, month).frame.score.isna().sum() for month in MONTHS] == [40, 0, 0]


@pytest.mark.parametrize(
    ("scores", "caveat", "blank"),
    [("parquet", "unscored_outcomes_undated", 40), ("sqlite", "unscored_outcomes_uncounted", 0)],
)
def test_unscored_outcomes_that_nothing_dates_get_a_caveat(stored, scores, caveat, blank):
    data = two(stored(scores, "scores", SCORES), stored("csv", "outcomes", CHARGEBACKS[["id"]]))
    found = stored.read(data, 2)
    assert ([c.code for c in found.caveats], found.frame.score.isna().sum()) == ([caveat], blank)


def test_a_case_that_is_listed_again_is_an_event_if_any_row_says_so_from_the_first(stored):
    rows = [(800, 0, "03-01"), (800, 1, "03-20"), (800, 1, "03-10"), (801, None, "03-01")]
    rows += [(801, 0, "03-02")]
    outcomes = pd.DataFrame(rows, columns=["id", "fraud", "known"])
    outcomes["known"] = "2025-" + outcomes.known
    data = two(stored("csv", "s", SCORES), stored("csv", "o", outcomes), listed_is_event=False)
    columns = COLUMNS | {"outcome_at": "known"}
    frame = stored.read(data, 2, columns=columns).frame.set_index("id")
    assert (len(frame), frame.fraud.sum(), frame.known["800"].day) == (28 * 24, 1, 10)
    assert frame.fraud["801"] == 0
    for day, events in (5, 0), (15, 1):
        moment = datetime(2025, 3, day, tzinfo=UTC)
        assert stored.read(data, 2, known_by=moment, columns=columns).frame.fraud.sum() == events


def test_a_payment_that_is_disputed_twice_is_one_case(public_data):
    from sklearn.metrics import roc_auc_score

    folder = public_data / "cases" / "two-disputes"
    scores, outcomes = sorted(folder.iterdir(), key=lambda path: -path.stat().st_size)
    columns = {"score": "score", "outcome": "y", "date": "day", "case_id": "id"}
    settings = settings_of(two(scores, outcomes), columns=columns, start="2020-01")
    source = Source(settings).remembering()
    first, last = source.span(settings.columns)
    frame = source.read(settings.columns, first, date(last.year + 1, 1, 1), labels="mature").frame
    assert (frame.id.is_unique, frame.y.sum()) == (True, 423)
    assert roc_auc_score(frame.y, frame.score) == pytest.approx(0.8597, abs=5e-5)


def test_repeated_scores_are_named_but_a_card_number_is_not(stored):
    cases = CASES.astype({"id": str}).replace({"id": {"801": "800"}})
    cases.loc[900:901, "id"] = "4111111111111111"
    (caveat,) = stored.read(stored("csv", "cases", cases), 2).caveats
    assert "table of scores lists 2 cases more than once, among them …1111, 800." in caveat.text()


def test_a_shadow_version_is_no_repeat(stored):
    both = pd.concat([CASES.assign(version="1"), CASES.assign(version="2")])
    columns = COLUMNS | {"model_version": "version"}
    assert stored.read(stored("parquet", "cases", both), 2, columns=columns).caveats == ()


def test_absence_must_be_declared_once_labels_are_mature(stored):
    scores = stored("csv", "scores", SCORES)
    data = two(scores, stored("csv", "outcomes", CHARGEBACKS), absent_is_non_event=False)
    assert stored.read(data, 2, "young").frame.fraud.sum() == expected(2).fraud.sum()
    with pytest.raises(InputError, match="absent_is_non_event"):
        stored.read(data, 2)
    assert "fraud" not in stored.read(two(scores, "absent.csv"), 2, "none").frame


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_few_undated_rows_are_a_caveat_and_many_an_error(stored, kind):
    def without_dates(rows):
        return stored(kind, f"c{rows}", CASES.assign(paid_at=CASES.paid_at.mask(CASES.id < rows)))

    assert [caveat.code for caveat in stored.read(without_dates(1), 2).caveats] == ["undated_rows"]
    with pytest.raises(InputError, match="500 of 2160 rows have a blank"):
        stored.read(without_dates(500), 2)


def test_a_read_scans_each_table_once_and_a_remembered_month_never_again(stored):
    data = two(stored("sqlite", "s", SCORES), stored("sqlite", "o", CHARGEBACKS))
    settings = settings_of(data, end="2025-02")
    source, scans = Source(settings).remembering(), []

    def count(connection, cursor, statement, *rest):
        scans.append(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", count)
    try:
        assert source.span(settings.columns) == (date(2025, 1, 1), date(2025, 2, 28))
        sizes = [
            len(source.read(settings.columns, date(2025, 1, 1), end, labels="young").frame)
            for end in (date(2025, 1, 8), date(2025, 1, 15), date(2025, 2, 1))
        ]
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", count)
    assert (sizes, len(scans)) == ([7 * 24, 14 * 24, 31 * 24], 2 * 2)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_folder_is_read_again_when_a_part_is_added(tmp_path, kind):
    settings = settings_of(tmp_path)
    for parts, rows in enumerate([CASES[:10], CASES[10:20]], 1):
        getattr(rows, f"to_{kind}")(tmp_path / f"{parts}.{kind}", index=False)
        found = Source(settings).read(settings.columns, *MONTHS[1], labels="mature")
        assert len(found.frame) == 10 * parts


def test_a_frame_spans_its_cases_and_its_labels():
    cases = CASES.assign(known=CASES.paid_at + pd.Timedelta(days=30))
    cases.loc[0, "paid_at"] = pd.Timestamp("1970-01-01")
    settings = settings_of("unused.csv", columns=COLUMNS | {"outcome_at": "known"})
    source = Source.of_frame(settings, pl.from_pandas(cases))
    assert source.span(settings.columns) == (date(2025, 1, 1), date(2025, 4, 30))
    assert len(source.read(settings.columns, *MONTHS[2], labels="none").frame) == 28 * 24
