import base64
import zlib
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from dagster_bancada.core import Columns
from dagster_bancada.core.monitoring.days import Days, input_drift
from dagster_bancada.core.monitoring.watch import outlook, run_watch

START = date(2025, 1, 1)
COLUMNS = Columns(
    score="score", outcome="y", date="at", model_version="version", segments=("channel", "region")
)
INPUTS = ("speed", "spend", "domain")
CUTOFF = 0.25  # It flags about 3%.


def on(day):
    return START + timedelta(day)


def traffic(days=100, cases=400, seed=0):
    """Independent cases. `cases` is one number, or one for each day."""
    random = np.random.default_rng(seed)
    day = np.repeat(np.arange(days), random.poisson(cases, days))
    count = len(day)
    rows = {
        "day": day,
        "at": pd.Timestamp(START) + pd.to_timedelta(day + random.random(count) * 0.99, "D"),
        "channel": random.choice(
            ["web", "app", "store", "kiosk"], count, p=[0.45, 0.3, 0.23, 0.02]
        ),
        "region": random.choice(["north", "south"], count),
        "version": "v1",
        "speed": random.normal(size=count),
        "spend": random.lognormal(3, 1, count),
        "domain": random.choice(["mail.example", "post.example", "work.example"], count),
        "rest": random.normal(size=count),
    }
    return scored(pd.DataFrame(rows).sort_values("at", ignore_index=True))


def scored(rows):
    return rows.assign(score=expit(rows.speed.fillna(-1.5) + rows.rest - 3.75))


def changed(rows, where, **values):
    chosen = rows.eval(where)
    return rows.assign(**{name: rows[name].mask(chosen, new) for name, new in values.items()})


def run(rows, today, stored=None, shifts=(), *, reads=None, cutoff=CUTOFF, **settings):
    def read(first, end):
        if reads is not None:
            reads.append((first, end))
        return rows[(rows["at"] >= pd.Timestamp(first)) & (rows["at"] < pd.Timestamp(end))]

    def cutoff_of(frame):
        if cutoff is None:
            return None
        return frame["cutoff"].to_numpy() if "cutoff" in frame else np.full(len(frame), cutoff)

    given = {"columns": COLUMNS, "inputs": INPUTS, "time_zone": "UTC", "start": START, "end": None}
    return run_watch(
        read, stored or {}, shifts, cutoff_of=cutoff_of, today=on(today), **given | settings
    )


def caught_up(rows, today=None, **settings):
    return run(rows, today or int(rows.day.max()) + 1, **settings)[1]


def live(source_on, mornings, stored=None, **settings):
    stored, shifts = dict(stored or {}), []
    for today in mornings:
        months, states = run(source_on(today), today, stored, shifts, **settings)
        stored |= {k: Days.model_validate_json(v.model_dump_json()) for k, v in months.items()}
        shifts += states
    return stored, shifts


def codes(shift):
    for finding in shift.findings:
        assert "n/d" not in finding.text("pt")
    return [finding.code.removeprefix("shift.") for finding in shift.findings]


def story(shifts):
    """Each state as the morning on which it was noticed, and its first finding."""
    return [((each.noticed_on - START).days, codes(each)[0]) for each in shifts]


@pytest.fixture(scope="module")
def rows():
    return traffic()


@pytest.fixture(scope="module")
def blank_in_app(rows):
    return scored(changed(rows, "day >= 40 and channel == 'app'", speed=np.nan))


def test_a_blank_input_is_named_with_its_segment_the_next_morning(blank_in_app):
    (shift,) = caught_up(blank_in_app)  # One state in 60 days: a blank never becomes normal.
    app = blank_in_app.query("day == 40 and channel == 'app'")
    assert (shift.since, shift.noticed_on, shift.until) == (on(40), on(41), None)
    assert codes(shift) == [
        *("input_blank", "cases", "flags_missing", "input_blank.detail", "level_down.detail")
    ]
    assert shift.findings[0].text() == (
        "Since Feb 10, 2025, the input “speed” has gone blank where channel is app."
    )
    assert shift.findings[1].values["cases"] == len(app)
    assert shift.findings[2].values["flags"] == (app.score >= CUTOFF).sum()
    assert shift.findings[2].values["usual"] == pytest.approx(0.03 * len(app), abs=1.5)


APP, ALL = "day >= 40 and channel == 'app'", "day >= 40"


@pytest.mark.parametrize(
    ("where", "change", "code", "said"),
    [
        (APP, {"speed": 0.01}, "input_stuck", "“speed” has been stuck at one value where channel"),
        (ALL, {"domain": "mail.example"}, "input_stuck", "across the traffic"),
        (ALL, {"domain": " "}, "input_blank", "“domain”"),
        (APP, {"spend": lambda x: x * 100}, "unit_up", "about 100 times larger"),
        (ALL, {"spend": lambda x: x / 100}, "unit_down", "100 times smaller than usual across"),
        (APP, {"score": np.nan, "version": None}, "scores_blank", "flags were missing"),
        (APP, {"score": 0.02}, "scores_stuck", "where channel is app."),
        (APP, {"score": lambda x: x / 10}, "level_down", "where channel is app."),
        (ALL, {"score": lambda x: x * 1000}, "level_up", "flags were extra"),
        (f"{ALL} and channel != 'web'", {"speed": np.nan}, "input_blank", "app"),
    ],
)
def test_each_kind_of_break_opens_one_shift(rows, where, change, code, said):
    (shift,) = caught_up(changed(rows, where, **change), 60)
    assert (shift.since, shift.noticed_on, codes(shift)[0]) == (on(40), on(41), code)
    assert said in " ".join(finding.text() for finding in shift.findings)


def test_flags_that_vanish_under_an_unchanged_level_are_seen(rows):
    capped = changed(rows, "day >= 40 and score > 0.2", score=lambda x: 0.2 + x / 100)
    (shift,) = caught_up(capped)
    assert codes(shift)[0] == "flags_down"
    assert shift.since in (on(39), on(40))
    assert shift.noticed_on <= on(43)


def test_new_categories_are_named_only_beside_a_break(rows):
    renamed = changed(rows, ALL, domain=lambda x: x.str.upper())
    assert caught_up(renamed) == []
    (shift,) = caught_up(changed(renamed, ALL, score=lambda x: x / 10), 50)
    assert [f.values["name"] for f in shift.findings if "new_" in f.code] == ["domain"]


@pytest.mark.parametrize("fault", [np.nan, lambda x: x * 100], ids=["blank", "unit"])
@pytest.mark.parametrize("repaired", [41, 50, 85])
def test_a_repair_resolves_the_shift_and_opens_no_other(rows, repaired, fault):
    broken = scored(changed(rows, f"{APP} and day < {repaired}", speed=fault))
    opened, resolved = caught_up(broken)
    assert (resolved.key, resolved.recovered, resolved.until) == (opened.key, True, on(repaired))
    assert resolved.noticed_on == on(repaired + 3)


def test_a_break_that_spreads_worsens_and_another_input_opens_its_own_shift(blank_in_app):
    worse = scored(changed(blank_in_app, "day >= 50 and channel == 'web'", speed=np.nan))
    first, second, third = caught_up(changed(worse, "day >= 80", spend=7.0))
    assert (second.key, second.worsened, second.noticed_on) == (first.key, True, on(51))
    assert (third.key != first.key, third.since, codes(third)[0]) == (True, on(80), "input_stuck")


def test_a_break_that_begins_in_the_afternoon_is_told_once(rows):
    late = rows.assign(late=rows["at"] > pd.Timestamp(on(40)) + pd.Timedelta(hours=15))
    broken = scored(changed(late, "late and channel == 'app'", speed=np.nan))
    assert story(caught_up(broken)) == [(41, "input_blank")]


def test_a_lasting_change_becomes_normal_unless_flags_are_missing(rows):
    opened, closed = caught_up(changed(rows, ALL, score=lambda x: x * 4))
    assert (closed.key, codes(closed), closed.recovered) == (opened.key, ["new_normal"], False)
    assert story(caught_up(changed(rows, ALL, score=lambda x: x / 4))) == [(41, "level_down")]


def test_no_flag_is_missing_when_a_long_surge_ends():
    surge = changed(traffic(130), "40 <= day < 85", score=lambda x: x * 4)
    assert [code for _, code in story(caught_up(surge))] == [
        *("level_up", "new_normal", "level_down", "new_normal")
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_break_in_a_third_of_a_thin_day_is_blamed_on_no_segment(seed):
    broken = changed(traffic(45, 90, seed), "day >= 40 and spend > 31", speed=np.nan)
    (shift,) = caught_up(broken)
    assert shift.findings[0].text().endswith("has gone blank across the traffic.")


def test_an_input_that_leaves_the_list_closes_its_shift_without_good_news(rows):
    broken = changed(rows, ALL, spend=np.nan)
    stored, shifts = run(broken, 50)
    (closed,) = run(broken, 60, stored, shifts, inputs=["speed"])[1]
    assert (codes(closed), closed.recovered) == (["out_of_sight"], False)


def test_daily_runs_give_what_catching_up_does_and_read_two_days():
    rows = traffic(75, 300, seed=1).query("day not in (12, 13)")
    rows = scored(changed(rows, "22 <= day < 44 and channel == 'app'", speed=np.nan))
    rows = changed(rows, "33 <= day < 38 and channel == 'web'", speed=np.nan)
    rows = changed(rows, "day >= 55", version="v2", score=lambda x: x * 100)
    rows = changed(rows, "day >= 70", spend=1.0)
    reads = []
    stored, shifts = live(lambda today: rows[rows.day < today], range(1, 76), reads=reads)
    assert story(shifts) == [
        *((14, "no_rows"), (17, "recovered"), (23, "input_blank"), (34, "input_blank")),
        *((47, "recovered"), (71, "input_stuck")),
    ]
    assert shifts == caught_up(rows)
    assert len(reads) == 75
    assert {(end - first).days for first, end in reads[20:]} == {2}
    assert run(rows, 75, stored, shifts) == ({}, [])
    assert run(rows, 75, {}, shifts)[1] == []  # As after a crash before the months were stored.


def rough_year():
    days = pd.date_range(START, periods=400)
    holiday = days.strftime("%m-%d").isin(["03-03", "03-04", "04-18", "05-01", "12-24", "12-25"])
    payday = days.day.isin([5, 20])
    cases = np.where(days.day_of_week > 4, 200, 400) * np.where(days.month == 12, 1.9, 1)
    rows = traffic(400, cases * np.where(holiday, 0.3, 1) * np.where(payday, 1.8, 1))
    mood = 0.2 * (days.day_of_week > 4) + 0.4 * holiday - 0.2 * payday + 0.2 * (days.month == 12)
    rows = rows[~(holiday[rows.day] & (days.day == 1)[rows.day] & (rows.channel == "store"))]
    return scored(rows.assign(rest=rows.rest + mood[rows.day]))


def new_market(rows):
    """Its cases are riskier, and never have one of the inputs."""
    more = traffic(cases=200, seed=5).query("day >= 40")
    more = scored(more.assign(channel="abroad", rest=more.rest + 2, spend=np.nan))
    return pd.concat([rows, more], ignore_index=True)


def rollout(rows):
    new = "day >= 70 or (day >= 40 and speed * 1000 % 1 < 0.3)"
    return changed(rows, new, version="v2", score=lambda x: (1000 * x**0.5).round())


ORDINARY = {
    "a rough year": lambda rows: rough_year(),
    "a new market": new_market,
    "a rollout on another scale": rollout,
    "a new cut-off": lambda rows: rows.assign(cutoff=np.where(rows.day < 40, 0.05, 0.5)),
    "an input that drifts": lambda rows: changed(rows, ALL, spend=lambda x: x * 2.5),
    "closed on weekends and a holiday": lambda rows: rows.query("day % 7 < 5 and day != 44"),
    "a small segment's slow days": lambda rows: traffic(60, [130] * 40 + [30] * 2 + [130] * 18),
    "a small business": lambda rows: traffic(300, 12),
    "a coarse score": lambda rows: rows.assign(score=rows.score.round(0) + rows.score.round(1)),
}


@pytest.mark.parametrize("change", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_days_raise_nothing(rows, change):
    assert caught_up(change(rows)) == []


def test_a_break_in_one_version_names_it(rows):
    broken = changed(rollout(rows), "day >= 60 and version == 'v2'", speed=np.nan)
    (shift,) = caught_up(broken, 68)
    assert shift.findings[0].text().endswith("has gone blank in version v2.")


def test_segments_that_move_with_the_break_do_not_hide_it(rows):
    lower = changed(rows, APP, score=lambda x: x / 20)
    banded = lower.assign(region=np.digitize(lower.score, [0.005, 0.02, 0.1]).astype(str))
    assert story(caught_up(banded, 42)) == [(41, "level_down")]
    blank = changed(rows, APP, region=None)
    assert story(caught_up(blank, 42, inputs=["region"])) == [(41, "input_blank")]


def test_it_works_in_the_second_week(rows):
    assert story(caught_up(changed(rows, "day >= 8", score=0.0), 12)) == [(9, "scores_stuck")]


def test_a_half_loaded_yesterday_raises_nothing_and_delays_a_break_by_a_day(blank_in_app):
    def source(today):  # The rows that come first are unlike the rest, too.
        return blank_in_app.query("day < @today - 1 or (day < @today and rest > 0)")

    stored = run(blank_in_app, 30)[0]
    assert story(live(source, range(31, 45), stored)[1]) == [(42, "input_blank")]


def test_a_monthly_source_raises_only_its_break_once_the_rows_come(blank_in_app):
    def source(today):
        month_before = on(today - 4).replace(day=1)
        return blank_in_app[blank_in_app["at"] < pd.Timestamp(month_before)]

    stored, shifts = live(source, range(45, 90, 2))
    assert story(shifts) == [(63, "input_blank")]
    assert shifts[0].since == on(40)
    assert [f.code for f in outlook(stored, on(89))] == ["watch.through", "watch.source_behind"]


def test_a_daily_source_that_stops_on_the_first_is_reported_and_stays_so(rows):
    stored = run(rows, 52)[0]
    shifts = live(lambda _: rows[rows.day < 59], [*range(53, 63), 80, 100], stored)[1]
    assert story(shifts) == [(61, "no_rows")]
    assert shifts[0].since == date(2025, 3, 1)


def test_a_segment_that_stops_arriving_is_named(rows):
    (shift,) = caught_up(rows.query(f"not ({APP})"), 60)
    assert (
        shift.findings[0]
        .text()
        .endswith("10, 2025, few or no cases have arrived where channel is app.")
    )


def test_a_business_that_closes_each_winter_is_paged_in_its_first():
    rows = traffic(800, 60)
    winter = (rows["at"] + pd.Timedelta(days=10)).dt.month.isin([12, 1, 2])
    shifts = caught_up(rows[~winter], inputs=())
    assert [codes(each)[0] for each in shifts] == ["no_rows", "recovered"]
    assert shifts[0].since == date(2025, 11, 21)


def test_nothing_is_read_or_reported_after_the_end(rows):
    reads, source = [], rows[rows.day < 50]  # It was switched off in its last month.
    shifts = live(lambda _: source, [45, 46, 47, 48, 55, 70, 300], end=on(59), reads=reads)[1]
    assert (shifts, max(end for _, end in reads), len(reads)) == ([], on(59), 7)


def test_weights_and_the_direction_of_the_score_are_respected(blank_in_app):
    (plain,) = caught_up(blank_in_app, 45)
    ignored = blank_in_app.assign(weight=0.0, speed=np.nan, score=0.0).query("day > 30")
    rows = pd.concat([blank_in_app.assign(weight=10.0, score=lambda x: -x.score), ignored])
    columns = COLUMNS.model_copy(update={"weight": "weight", "higher_is_riskier": False})
    (shift,) = caught_up(rows, 45, columns=columns, cutoff=-CUTOFF)
    assert codes(shift) == codes(plain)
    assert shift.findings[1].values["cases"] == 10 * plain.findings[1].values["cases"]


def test_days_are_those_of_the_time_zone(rows):
    zoned = rows.assign(at=rows["at"].dt.tz_localize("America/Sao_Paulo").dt.tz_convert("UTC"))
    settings = {"columns": COLUMNS, "inputs": (), "start": START, "end": None, "today": on(20)}
    months, _ = run_watch(
        lambda *_: zoned,
        {},
        [],
        time_zone="America/Sao_Paulo",
        cutoff_of=lambda _: None,
        **settings,
    )
    assert months["2025-01"].by_day.cases.tolist() == np.bincount(rows.day)[:20].tolist()


def test_an_input_added_later_starts_its_own_history(rows):
    rows = changed(rows.assign(extra=rows.rest), "day < 40 or day >= 60", extra=np.nan)
    stored = run(rows, 44)[0]
    shifts = run(rows, 70, stored, inputs=[*INPUTS, "extra"])[1]
    assert story(shifts) == [(61, "input_blank")]


def test_drift_agrees_with_the_psi_of_the_rows(rows):
    rows = changed(rows, "day >= 59", speed=lambda x: x + 0.5)
    rows = changed(rows, "day >= 59 and rest > 0", domain="mail.example", spend=np.nan)
    months = run(rows, 90)[0]
    drift = {d.name: d for d in input_drift(months["2025-03"], [months["2025-01"]])}
    sides = rows[rows.day < 31], rows[rows.day.between(59, 89)]
    edges = sides[0].speed.quantile(np.arange(1, 10) / 10)
    for name, bins in {"speed": lambda x: np.digitize(x, edges), "domain": lambda x: x}.items():
        old, new = (pd.Series(bins(side[name])).value_counts(normalize=True) for side in sides)
        assert drift[name].psi == pytest.approx(((new - old) * np.log(new / old)).sum(), rel=0.15)
    assert drift["spend"].psi < 0.02
    assert drift["spend"].blank_share == pytest.approx(sides[1].spend.isna().mean(), abs=0.005)
    assert drift["spend"].usual_blank_share == 0
    assert input_drift(months["2025-01"], [])[0].psi is None


def test_a_number_that_one_customer_holds_is_no_segment(rows):
    rows = rows.assign(region=np.where(rows.rest > 1, 77123.0, 2.0), customer=rows.index % 50)
    rows = changed(rows, "region > 2", customer=0)
    days = run(rows, 9, columns=COLUMNS.model_copy(update={"group": "customer"}))[0]["2025-01"]
    assert {place.value for place in days.places if place.column == "region"} == {"2"}


def test_summaries_hold_no_value_that_could_identify_someone(rows):
    card = 4_111_222_333_444_555
    days = run(rows.assign(card=card), 31, inputs=["domain", "card"])[0]["2025-01"]
    unpacked = b"".join(zlib.decompress(base64.b64decode(x)) for x in days.packed.values())
    assert b"example" not in unpacked + days.model_dump_json().encode()
    assert np.nanmax(days.table("categories", "domain")) < 4096
    assert not f"{days.table('numbers', 'card')[0, 0]:.0f}".startswith("411122")


@pytest.mark.parametrize(
    ("change", "today", "said"),
    [
        (lambda rows: rows, 50, ["through"]),
        (lambda rows: rows, 4, ["learning"]),
        (lambda rows: rows[:0], 50, ["no_rows"]),
        (lambda rows: rows[::100], 50, ["too_few_rows"]),
        (
            lambda rows: rows.assign(at=rows["at"].dt.to_period("M").dt.start_time),
            99,
            ["dates_by_month"],
        ),
    ],
)
def test_the_outlook_says_why_the_watch_cannot_run(rows, change, today, said):
    stored, shifts = run(change(rows), today)
    assert shifts == []
    assert [f.code.removeprefix("watch.") for f in outlook(stored, on(today))] == said


def test_the_outlook_says_when_the_watch_has_stopped(rows):
    assert outlook({}, on(9))[0].code == "watch.never_ran"
    assert outlook(run(rows, 20)[0], on(30))[-1].code == "watch.not_running"


ODD_NUMBERS = [0.0, -1.0, 1e308, -1e308, 5e-324, np.nan]
ODD_CELLS = [None, "", "\0", True, 3, 10**30, [1], {"a": 1}, b"\xff", pd.Timestamp(START), np.inf]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(25))
def test_no_finite_table_crashes_it(seed):
    random = np.random.default_rng(seed)
    rows = traffic(50, random.choice([0.1, 15, 80]), seed).assign(weight=1.0)
    rows = rows.astype({"domain": object})
    for _ in range(6):
        name = random.choice(["score", "speed", "weight", "domain", "channel", "version", "at"])
        first = random.integers(40)
        chosen = rows.day.between(first, first + random.integers(30))
        chosen &= random.random(len(rows)) < random.choice([0.05, 0.5, 1])
        odd = (
            ODD_CELLS if name == "domain" else ODD_NUMBERS if rows[name].dtype == float else [None]
        )
        cells = pd.Series([odd[random.integers(len(odd))]] * len(rows), dtype=rows[name].dtype)
        rows[name] = rows[name].mask(chosen, cells)
    columns = COLUMNS.model_copy(update={"weight": "weight"})
    stored, shifts = live(lambda _: rows, [20, 50], columns=columns, cutoff=[None, 0.2][seed % 2])
    assert all(finding.text() for shift in shifts for finding in shift.findings)
    assert outlook(stored, on(50))
    assert all(
        d.psi is None or d.psi >= 0 for d in input_drift(stored["2025-02"], [stored["2025-01"]])
    )


def test_the_handbook_s_days_raise_nothing(public_data):
    rows = pd.read_parquet(public_data / "handbook_scored.parquet")
    rows = rows.assign(at=rows.tx_datetime, branch=rows.terminal_id.astype(int) % 8)
    columns = Columns(score="score_logreg", outcome="tx_fraud", date="at", segments=("branch",))
    today = (date(2018, 10, 1) - START).days
    settings = {"inputs": ["tx_amount", "score_rf"], "start": date(2018, 5, 1), "cutoff": 0.1}
    months, shifts = run(rows, today, columns=columns, **settings)
    assert shifts == []
    assert sum(days.by_day.cases.sum() for days in months.values()) == len(rows)
