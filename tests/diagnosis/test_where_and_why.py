import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from dagster_bancada.core import Columns
from dagster_bancada.core.diagnosis import Diagnosis, Period, diagnose, diagnose_periods
from dagster_bancada.core.operating import Assumptions
from dagster_bancada.core.synthetic.months import simulate_months
from dagster_bancada.core.synthetic.segments import with_auroc, with_segments
from dagster_bancada.io.parsing import parse_table

ROLES = {"score": "score", "outcome": "outcome", "group": "customer"}
WHOLE = {"amount": "amount", "date": "day", "segments": ["channel", "region", "merchant_type"]}


def diagnosed(earlier, later, cutoff=None, **columns):
    mapped = Columns(**ROLES | {"segments": ["channel"]} | columns)
    return diagnose_periods(earlier, later, mapped, assumptions=Assumptions(cutoff=cutoff))


def blinded(frame, where=None):
    return with_auroc(frame, frame.channel == "app" if where is None else where, 0.85, 0.5)


def named(diagnosis):
    return [(segment.column, segment.value) for segment in diagnosis.named]


def said(diagnosis, language="en"):
    return " ".join(finding.text(language) for finding in diagnosis.findings)


def test_a_blind_channel_is_named_among_all_the_columns(periods):
    found = diagnosed(periods[0], blinded(periods[1]), **WHOLE)
    assert named(found) == [("channel", "app")]
    assert (found.where, found.cause, found.column) == ("named", "within", "channel")
    assert [split.column for split in found.splits] == [*WHOLE["segments"], "amount", "customer"]
    assert said(found).startswith("The fall is concentrated where channel is “app”.")
    assert said(found, "pt").startswith("A queda se concentra onde channel é “app”.")
    assert Diagnosis.from_dict(found.to_dict()) == found


def test_a_segment_s_auroc_is_its_events_against_all_non_events(periods):
    month = blinded(periods[1])
    (app,) = diagnosed(periods[0], month).named
    for frame, auroc in zip((periods[0], month), app.auroc, strict=True):
        own = frame[(frame.channel == "app") | (frame.outcome == 0)]
        assert auroc == pytest.approx(roc_auc_score(own.outcome, own.score), abs=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_the_parts_add_up_to_the_drop(seed):
    random = np.random.default_rng(seed)

    def period(values):
        rows = random.integers(150, 600)
        outcome, segment = random.random(rows) < 0.3, random.choice(values, rows)
        lifted = 3 * (seed % 3 == 0) * (segment == values[-1]) * ~outcome
        return pd.DataFrame(
            {
                "score": (random.normal(size=rows) + outcome + lifted).round(seed % 2),
                "outcome": outcome,
                "customer": random.integers(200, size=rows),
                "channel": segment,
                "apart": np.where(outcome, random.choice(values, rows), "x"),
                "terminal": random.zipf(1.5, rows).astype(str),
                "age": np.where(random.random(rows) < 0.1, np.nan, random.integers(90, size=rows)),
                "weight": random.choice([0, 0.3, 1, 2.5], rows),
            }
        )

    tables = period(["a", "b", None, "gone"]), period(["a", "b", None, "new"][seed % 4 :])
    found = diagnosed(*tables, segments=["channel", "apart", "terminal", "age"], weight="weight")
    before, after = (roc_auc_score(t.outcome, t.score, sample_weight=t.weight) for t in tables)
    assert len(found.splits) == 4
    assert found.drop.estimate == pytest.approx(before - after, abs=1e-9)
    for split in found.splits:
        mix, within = np.sum([(part.mix, part.within) for part in split.segments], axis=0)
        assert (mix, within) == pytest.approx((split.mix.estimate, split.within.estimate), abs=1e-9)
        assert mix + within == pytest.approx(before - after, abs=1e-9)


def test_a_steady_month_has_nothing_to_say(periods):
    found = diagnosed(*periods, cutoff=2, **WHOLE)
    assert (found.where, found.cause, found.named, found.findings) == ("none", "none", (), ())


def test_a_fall_everywhere_is_spread_or_too_thin_to_tell(periods):
    fallen = with_auroc(periods[1], periods[1].outcome == 1, 0.85, 0.72)
    assert "spread across segments" in said(diagnosed(periods[0], fallen, **WHOLE))
    thin = fallen[(fallen.outcome == 0) | (fallen.outcome.cumsum() <= 12)]
    assert "too few events to tell" in said(diagnosed(periods[0], thin, **WHOLE))
    assert "too few events to tell" in said(diagnosed(periods[0], thin[thin.outcome == 0]))
    assert "--segment" in said(diagnosed(periods[0], fallen, segments=[]))


def test_non_events_that_climb_in_one_channel_are_not_called_spread(periods):
    month = periods[1]
    risen = month.score + 1.5 * ((month.channel == "web") & (month.outcome == 0))
    found = diagnosed(periods[0], month.assign(score=risen), **WHOLE)
    assert (named(found), found.split.side) == ([("channel", "web")], "non_events")
    assert found.named[0].within == pytest.approx(found.drop.estimate, abs=0.015)


def test_a_score_on_another_scale_names_nothing(periods):
    found = diagnosed(periods[0], periods[1].assign(score=np.exp(periods[1].score)), **WHOLE)
    assert (found.cause, found.named) == ("none", ())


def test_a_segment_goes_blind_while_the_total_holds(periods):
    month = periods[1]
    small = month.merchant_type == "m01"
    month = with_auroc(blinded(month, small), ~small, 0.85, 0.88)
    found = diagnosed(periods[0], month, **WHOLE)
    assert (found.cause, [segment.value for segment in found.blind]) == ("none", ["m01"])
    assert "The overall AUROC holds" in said(found)


def harder_app(frame, outcome):
    """The app's events score lower, or its non-events higher."""
    hard = (frame.channel == "app") & (frame.outcome == outcome)
    return frame.assign(score=frame.score + (-1.3 if outcome else 1.3) * hard)


def more_app(frame, outcome):
    kept = (frame.channel == "app") | (frame.outcome != outcome) | (frame.customer % 6 == 0)
    return frame[kept]


@pytest.mark.parametrize(("outcome", "moved"), [(1, "Events moved"), (0, "Traffic moved")])
def test_a_pure_change_of_mix_is_called_that(periods, outcome, moved):
    earlier, later = (
        harder_app(frame, outcome).assign(
            device=(frame.channel == "app") | (frame.customer % 3 < 1)
        )
        for frame in periods
    )
    found = diagnosed(earlier, more_app(later, outcome), segments=["device", "channel"])
    assert found.drop.estimate > 0.08
    assert (found.cause, found.column, found.named) == ("mix", "channel", ())
    assert f"{moved} to where channel is “app”" in said(found)


def test_a_change_of_mix_on_few_defrauded_customers_is_not_called_a_decay():
    random = np.random.default_rng(2)

    def month(count, app):
        frame = simulate_months([0.85] * count, random, bursts=True)
        shares = {"app": app} | dict.fromkeys(["phone", "store", "web"], (1 - app) / 3)
        frame = with_segments(frame, random, shares).drop(columns="case")
        hard = frame.channel == "app"
        return with_auroc(with_auroc(frame, hard, 0.85, 0.65), ~hard, 0.85, 0.9)

    causes = [diagnosed(month(3, 0.1), month(1, 0.5)).cause for _ in range(60)]
    assert sum(cause in ("within", "both") for cause in causes) <= 3
    assert {"mix", "unclear"} <= set(causes)


def test_a_change_of_mix_does_not_excuse_a_decay(periods):
    earlier, later = (harder_app(frame, 1) for frame in periods)
    later = with_auroc(more_app(later, 1), later.outcome[more_app(later, 1).index] == 1, 0.85, 0.75)
    assert diagnosed(earlier, later).cause == "both"


@pytest.mark.parametrize(("value", "kind"), [(None, "blank"), ("pix", "value")])
def test_blank_and_new_values_are_segments_of_their_own(periods, value, kind):
    month = blinded(periods[1])
    found = diagnosed(periods[0], month.assign(channel=month.channel.replace({"app": value})))
    assert [(segment.value, segment.kind) for segment in found.named] == [(value, kind)]
    assert "no earlier record" in said(found)


@pytest.mark.parametrize("as_type", [int, str])
def test_one_terminal_is_found_among_thousands(periods, as_type):
    earlier, later = (
        frame.assign(terminal=frame.customer.mask(frame.region == "r01", 2500).astype(as_type))
        for frame in periods
    )
    found = diagnosed(earlier, blinded(later, later.region == "r01"), segments=["terminal"])
    assert named(found) == [("terminal", "2500")]
    assert len(found.split.segments) < 10


def test_values_never_seen_are_pooled_apart_from_rare_ones(periods):
    earlier, later = (frame.assign(terminal="t" + frame.customer.astype(str)) for frame in periods)
    app = later.channel == "app"
    later = blinded(later).assign(terminal=later.terminal.mask(app, later.terminal + "b"))
    assert diagnosed(earlier, later, segments=["terminal"]).named[0].kind == "never_seen"


def test_numbers_are_banded_at_the_reference_s_quartiles(periods):
    edge = np.quantile(periods[0].amount, 0.75, method="inverted_cdf")
    month = blinded(periods[1], periods[1].amount > edge)
    found = diagnosed(periods[0], month, amount="amount")
    assert [(s.kind, s.over, s.up_to) for s in found.named] == [("band", edge, None)]
    assert f"amount passa de {edge:.2f}".replace(".", ",").rstrip("0") in said(found, "pt")


def test_a_code_is_the_same_as_a_number_and_as_text(periods):
    codes = {"app": 1, "phone": 2, "store": 3, "web": 4}
    earlier = periods[0].assign(channel=periods[0].channel.map(codes).astype(float))
    later = blinded(periods[1]).assign(channel=periods[1].channel.map(codes).astype(str) + " ")
    found = diagnosed(earlier, later)
    assert (named(found), len(found.split.segments)) == ([("channel", "1")], 4)


def test_groups_not_seen_the_month_before_are_a_segment(periods):
    earlier, later = periods
    new = ~later.customer.isin(earlier.customer[earlier.day >= "2025-02-01"])
    found = diagnosed(earlier, blinded(later, new), date="day")
    assert named(found) == [("customer", "new")]
    assert found.named[0].events[1] == later.outcome[new].sum()


def test_a_column_that_one_period_lacks_is_not_looked_at(periods):
    found = diagnosed(periods[0].assign(channel=None), blinded(periods[1]))
    assert (found.splits, found.notes[0].code) == ((), "segments_unused")


def test_lower_is_riskier_gives_the_same_answer(periods):
    tables = periods[0], blinded(periods[1])
    turned = (table.assign(score=-table.score) for table in tables)
    found, mirror = diagnosed(*tables, 2), diagnosed(*turned, -2, higher_is_riskier=False)
    assert (mirror.splits, mirror.expected_auroc) == (found.splits, found.expected_auroc)
    figures = {"flag_rate", "recall", "precision"}
    assert mirror.cutoff.model_dump(include=figures) == found.cutoff.model_dump(include=figures)


def test_whole_weights_stand_for_repeated_rows_and_their_scale_for_nothing(periods):
    tables = [t.assign(w=1 + t.customer % 3) for t in (periods[0], blinded(periods[1]))]
    weighted = diagnosed(*tables, 2, weight="w")
    repeated = diagnosed(*(t.loc[t.index.repeat(t.w)] for t in tables), 2)
    scaled = diagnosed(*(t.assign(w=t.w / 7) for t in tables), 2, weight="w")

    def figures(found):
        parts = [figure for s in found.split.segments for figure in (s.mix, s.within)]
        return [*parts, found.cutoff.flag_rate.later.estimate, found.cutoff.recall.change.estimate]

    assert figures(weighted) == pytest.approx(figures(repeated), abs=1e-9)
    assert scaled.split.within.low == pytest.approx(weighted.split.within.low)
    assert scaled.cutoff.recall.change.low == pytest.approx(weighted.cutoff.recall.change.low)


def test_thinned_non_events_give_no_history_of_groups(periods):
    thinned = (t.assign(w=20 - 19 * t.outcome) for t in periods)
    assert [s.column for s in diagnosed(*thinned, date="day", weight="w").splits] == ["channel"]


def test_the_scores_alone_see_a_shift_in_traffic_and_not_one_in_fraud():
    random = np.random.default_rng(1)

    def calibrated(spread):
        score = 1 / (1 + np.exp(2 - spread * random.normal(size=30_000)))
        outcome = random.random(len(score)) < score
        return pd.DataFrame({"score": score, "outcome": outcome}).reset_index(names="customer")

    earlier, narrower, same = calibrated(2), calibrated(1), calibrated(2)
    traffic = diagnosed(earlier, narrower, segments=[])
    assert traffic.expected_auroc == pytest.approx(traffic.auroc[1], abs=0.015)
    fraud = diagnosed(earlier, same.assign(outcome=same.outcome[::-1].to_numpy()), segments=[])
    assert fraud.expected_auroc == pytest.approx(fraud.auroc[0], abs=0.005)
    codes = [found.notes[0].code for found in (traffic, fraud)]
    assert codes == ["expected_auroc_fell_too", "expected_auroc_held"]


@pytest.mark.parametrize(
    "band",
    [
        lambda s: np.where(s > 2, "declined", "approved"),
        lambda s: (s * 8).round().astype(str),
        np.exp,
    ],
)
def test_bands_of_the_score_never_turn_a_decay_into_a_change_of_mix(periods, band):
    fallen = with_auroc(periods[1], periods[1].outcome == 1, 0.85, 0.7)
    tables = (table.assign(grade=band(table.score)) for table in (periods[0], fallen))
    found = diagnosed(*tables, segments=["grade", "channel"])
    assert (found.cause, found.where, found.column) == ("within", "spread", "channel")
    grade = found.splits[-1]
    assert grade.follows == "score"
    assert sum(each.within for each in grade.segments) == pytest.approx(found.drop.estimate)


def test_a_coarse_score_does_not_make_the_amount_follow_it(periods):
    tables = (table.assign(score=table.score.round()) for table in periods)
    found = diagnosed(*tables, group=None, amount="amount")
    assert [split.follows for split in found.splits] == [None, None]


def test_a_new_riskier_product_does_not_make_the_old_one_look_blind(periods):
    earlier, month = periods
    long = month.assign(channel="long", score=month.score + 2, customer=month.customer + 9999)
    later = pd.concat(
        [month.assign(channel="short"), long[(long.outcome == 1) | (long.index % 3 == 0)]]
    )
    found = diagnosed(earlier.assign(channel="short"), later)
    assert ("channel", "short") not in named(found)
    short = next(each for each in found.split.segments if each.value == "short")
    assert short.auroc[1] == pytest.approx(roc_auc_score(month.outcome, month.score))


def test_scores_that_sink_together_are_blind_unless_the_risk_sank_too(periods):
    month = periods[1]
    app = month.channel == "app"
    sunk = month.assign(score=month.score - 1.5 * app)
    safer = sunk[~app | (month.outcome == 0) | (month.index % 3 == 0)]
    assert [bool(diagnosed(periods[0], table).blind) for table in (sunk, safer)] == [True, False]


def test_a_column_that_follows_time_does_not_turn_a_decay_into_a_change_of_mix(periods):
    frame = pd.concat(periods)
    late = frame.day >= "2025-02"
    frame = with_auroc(frame, late, 0.85, 0.6).assign(release=np.where(late, "2.0", "1.0"))
    earlier = frame.day < "2025-02-10"
    found = diagnosed(frame[earlier], frame[~earlier], date="day", segments=["release", "channel"])
    assert (found.cause, found.where) == ("within", "spread")
    assert {s.column for s in found.splits if s.follows == "time"} == {"release", "customer"}


def test_a_new_market_that_scores_badly_is_not_a_decay_and_excuses_none(periods):
    earlier, month = periods
    abroad = month[::2].assign(channel="abroad", customer=month.customer + 9999)
    abroad = with_auroc(abroad, abroad.outcome == 1, 0.85, 0.55)
    found = diagnosed(earlier, pd.concat([month, abroad]), **WHOLE)
    assert (found.cause, named(found)) == ("mix", [("channel", "abroad")])
    assert "The cases where channel is “abroad” are new" in said(found)
    assert "same kinds of cases" not in said(found)
    decayed = with_auroc(month, month.outcome == 1, 0.85, 0.77)
    assert diagnosed(earlier, pd.concat([decayed, abroad])).cause == "both"


def test_a_region_that_only_holds_the_fallen_channel_is_not_named(periods):
    earlier, later = (
        frame.assign(north=(frame.channel == "app") | (frame.customer % 5 == 0))
        for frame in periods
    )
    found = diagnosed(earlier, blinded(later), segments=["north", "channel"])
    assert named(found) == [("channel", "app")]
    assert not any(segment.beyond_chance for segment in found.splits[0].segments)


def test_a_second_segment_is_named_for_what_the_first_leaves(periods):
    earlier, later = (frame.assign(north=frame.customer % 5 == 0) for frame in periods)
    found = diagnosed(
        earlier,
        blinded(later, (later.channel == "app") | later.north),
        segments=["north", "channel"],
    )
    assert [segment.column for segment in found.named] == ["channel", "north"]
    alone = (later.north & (later.channel != "app"))[later.outcome == 1].mean()
    assert found.named[1].within == pytest.approx(0.35 * alone, abs=0.01)
    assert sum(s.within for s in found.named) == pytest.approx(found.drop.estimate, abs=0.015)
    assert "Apart from those cases" in said(found)


def test_a_segment_that_explains_little_is_not_named(periods):
    earlier, later = (frame.assign(rare=frame.customer % 25 == 0) for frame in periods)
    later = with_auroc(later, later.rare, 0.85, 0.3)
    assert len(diagnosed(earlier, later, segments=["rare"]).named) == 1
    everywhere = with_auroc(later, ~later.rare, 0.85, 0.68)
    assert diagnosed(earlier, everywhere, segments=["rare"]).named == ()


def test_the_diagnosis_never_contradicts_the_monitor(periods):
    columns = Columns(**ROLES)
    fallen = with_auroc(periods[1], periods[1].outcome == 1, 0.85, 0.77)
    thin = fallen[(fallen.outcome == 0) | (fallen.outcome.cumsum() <= 12)]
    earlier, clear, doubtful = (
        Period.of(parse_table(table, columns.kinds()).frame, columns)
        for table in (periods[0], fallen, thin)
    )
    assert [diagnose(earlier, clear, fallen=told).cause for told in (None, False)] == [
        "within",
        "none",
    ]
    assert [diagnose(earlier, doubtful, fallen=told).cause for told in (None, True)] == [
        "unclear",
        "within",
    ]


@pytest.mark.parametrize("seed", range(30))
def test_no_small_or_odd_month_crashes_the_diagnosis(periods, seed):
    random = np.random.default_rng(seed)
    columns = Columns(**ROLES | WHOLE, weight="w", model_version="v", score_is_probability=True)

    def month(table):
        table = table.sample(random.choice([0, 2, 200, 2000, 2000, 2000]), random_state=seed)

        def blanked(cells):
            return cells.mask(random.random(len(table)) < random.choice([0, 0, 0, 0.4, 1]))

        table = table.assign(
            score=(1 / (1 + np.exp(-table.score))).round(random.choice([-1, 1, 9])),
            channel=table.channel + random.choice(["", "2"]),
            w=random.choice([random.choice([0, 1, 1e-3]), 1], len(table)) * (random.random() > 0.1),
            v=random.choice(["v1", random.choice(["v1", "v2"])], len(table)),
        )
        names = random.choice(["score", "outcome", "amount", "day", "customer", "v", "channel"], 2)
        table = table.assign(**{name: blanked(table[name]) for name in names})
        return Period.of(parse_table(table, columns.kinds()).frame, columns)

    earlier = Period.joined([month(periods[0]), month(periods[0])])
    assumed = Assumptions(cutoff={"v1": {"2025-01-20": 0.8, "2025-03-10": 0.7}})
    fallen = [None, True, False][seed % 3]
    found = diagnose(earlier, Period.joined([month(periods[1])]), None, assumed, fallen=fallen)
    assert Diagnosis.from_dict(found.to_dict()) == found
    assert all(each.text("en") != each.text("pt") for each in (*found.findings, *found.notes))
