import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from dagster_bancada.core import Columns, FalsificationTest, Policy, validate
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.checks.control import strength_for
from dagster_bancada.core.checks.gain import GainModel
from dagster_bancada.core.estimators.cases import Cases
from dagster_bancada.core.estimators.stratified import ResampledStrata
from dagster_bancada.core.falsification import against_plan, planned_tests, run_battery
from dagster_bancada.core.falsification.battery import NAMES
from dagster_bancada.core.falsification.evidence import holm
from dagster_bancada.core.sample import Sample
from dagster_bancada.text import say

ROWS = 4000
HISTORY = {"group": "g", "date": "d"}
ALL = {"amount": "v", "source": "src", "ablated_score": "abl", "challenger_scores": ["rival"]}
ALL |= HISTORY


def noise(seed, rows=ROWS):
    return np.random.default_rng(np.random.SeedSequence(seed)).normal(size=rows)


def month(customers=1300, rate=0.05):
    random = np.random.default_rng(np.random.SeedSequence(0))
    y = random.random(ROWS) < rate
    return pd.DataFrame(
        {
            "y": y,
            "s": 1.5 * y + noise(1),
            "abl": noise(2),
            "rival": 1.5 * y + noise(3),
            "v": np.exp(5 + noise(4)),
            "g": random.integers(customers, size=ROWS),
            "d": np.datetime64("2026-01-01") + random.integers(30, size=ROWS),
            "src": random.choice(["store", "web"], ROWS),
        }
    )


def battery(frame, cutoff=None, policy=None, method=2, revision=2, **roles):
    sample = Sample.from_table(frame, Columns(score="s", outcome="y", **roles))
    tests = run_battery(
        Bench(sample, policy or Policy(), method=method, revision=revision),
        cutoff=cutoff,
        gate_is_open=True,
    )
    for test in tests:
        assert all(finding.text("en") != finding.text("pt") for finding in test.findings)
        stored = json.dumps(test.to_dict(), allow_nan=False)
        assert FalsificationTest.from_dict(json.loads(stored)) == test
    return {test.name: test for test in tests}


def outcome(test):
    return test.status, test.findings[0].code


def is_repeat(frame):
    return frame["d"] > frame["d"].where(frame["y"]).groupby(frame["g"]).transform("min")


@pytest.mark.parametrize("method", [1, 2])
def test_a_sound_score_survives_all_seven_in_any_row_order(method):
    frame = month().round({"s": 1})
    columns = Columns(score="s", outcome="y", **ALL)
    tests = validate(frame, columns, declared_by="test", cutoff=1.7, method=method).falsification
    assert [(test.name, test.status) for test in tests] == [(name, "held") for name in NAMES]
    assert (
        tuple(battery(frame.sample(frac=1, random_state=1), 1.7, method=method, **ALL).values())
        == tests
    )


def test_a_score_where_lower_is_riskier_gets_the_same_figures():
    frame = month()
    upright = battery(frame, 1.7, **ALL)
    frame[["s", "abl", "rival"]] *= -1
    mirrored = battery(frame, -1.7, **ALL, higher_is_riskier=False)
    for name in ("within_source", "ablation", "list_composition", "challenger"):
        assert mirrored[name] == upright[name]
    assert mirrored["lead_time"].figures == upright["lead_time"].figures | {"cutoff": -1.7}
    there, back = (tests["across_sources"].figures for tests in (upright, mirrored))
    assert there["directions"] == back["directions"]
    assert there["sources"][0]["cutoff"] == -back["sources"][0]["cutoff"]


def test_a_score_that_only_knows_the_source_fails_within_source():
    frame = month()
    frame["src"] = np.where(2 * frame["y"] + noise(5) > 1, "web", "store")
    frame["s"] = 3 * (frame["src"] == "web") + noise(6)
    test = battery(frame, source="src")["within_source"]
    assert outcome(test) == ("failed", "within_source_failed")
    aurocs = {name: roc_auc_score(part["y"], part["s"]) for name, part in frame.groupby("src")}
    shown = {row["source"]: row["auroc"]["estimate"] for row in test.figures["sources"]}
    assert shown == pytest.approx(aurocs)
    alone = roc_auc_score(frame["y"], frame["src"] == "web")
    assert test.figures["source_alone_auroc"]["estimate"] == pytest.approx(alone, abs=0.02)


def test_the_stratified_auroc_agrees_with_scikit_learn_under_weights():
    random = np.random.default_rng(np.random.SeedSequence(7))
    score, event = np.sort(random.integers(8, size=200)).astype(float), random.random(200) < 0.4
    group, stratum = random.integers(40, size=200), 3 * random.integers(12, size=200)
    weights = random.poisson(0.6, (40, 6)).astype(np.float32)
    found = ResampledStrata(Cases(score, event, group), 40, stratum, np.array([], int))(weights)
    for mean, weight in zip(found[0], weights[group].T.astype(float), strict=True):
        parts = [(stratum == each) & (weight > 0) for each in np.unique(stratum)]
        parts = [part for part in parts if len(set(event[part])) == 2]
        aurocs = [roc_auc_score(event[p], score[p], sample_weight=weight[p]) for p in parts]
        assert mean == pytest.approx(
            np.average(aurocs, weights=[weight @ (p & event) for p in parts])
        )


@pytest.mark.parametrize("strength_on_web", [0, -1.5])
def test_a_score_dead_or_inverted_in_one_source_fails_across_sources(strength_on_web):
    frame = month()
    frame["s"] = np.where(frame["src"] == "web", strength_on_web, 2) * frame["y"] + noise(1)
    test = battery(frame, source="src", amount="v")["across_sources"]
    assert test.status == "failed"
    statuses = {(row["origin"], row["target"]): row["status"] for row in test.figures["directions"]}
    assert statuses["store", "web"] == "failed"
    there, back = (row["drop"]["estimate"] for row in test.figures["directions"])
    (pair,) = test.figures["pairs"]
    assert (pair["mean_drop"], pair["asymmetry"]) == ((there + back) / 2, there - back)


def test_amounts_that_differ_by_source_do_not_fail_a_sound_score():
    frame = month()
    web = frame["src"] == "web"
    frame["v"] *= np.exp(np.where(web, 1, -1) * frame["y"])
    test = battery(frame, source="src", amount="v")["across_sources"]
    assert outcome(test) == ("held", "transfer_held_for_score")

    sample = Sample.from_table(frame, Columns(score="s", outcome="y", amount="v", source="src"))
    signals, web = GainModel.of(sample).full[1:].T, (sample.column("src") == "web").to_numpy()
    moved = LogisticRegression(tol=1e-8).fit(signals[web], sample.event[web])
    (row,) = (row for row in test.figures["directions"] if row["origin"] == "web")
    oracle = roc_auc_score(sample.event[~web], moved.decision_function(signals[~web]))
    assert row["auroc"] == pytest.approx(oracle, abs=1e-3)
    assert row["drop"]["low"] > 0.05


def test_many_sources_are_pooled_and_the_figures_stay_bounded():
    frame = month(rate=0.15)
    frame["src"] = np.where(frame.index < 3000, frame.index % 10, frame.index)
    tests = battery(frame, source="src")
    across, within = tests["across_sources"].figures, tests["within_source"].figures
    assert [row["pooled"] for row in across["sources"]] == [1] * 8 + [1002]
    assert (len(across["directions"]), len(across["pairs"])) == (72, 36)
    assert (len(within["sources"]), within["sources_not_shown"]) == (12, 998)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def with_auroc(auroc):
    """Against the non-events 0 to 1999, 1,000 events of which some come top and the rest bottom."""
    ranks = np.where(np.arange(1000) < int(auroc * 1000), 2000.0, 0)
    ranks[-1] = round(auroc * 1000 % 1 * 2000)
    return np.r_[np.arange(2000), ranks - 0.5]


@pytest.mark.parametrize(
    ("full", "ablated", "kept", "status"),
    [(0.9946, 0.8305, 0.67, "failed"), (0.9078, 0.6566, 0.38, "held")],
)
def test_the_papers_ablations(full, ablated, kept, status):
    frame = pd.DataFrame({"s": with_auroc(full), "abl": with_auroc(ablated)})
    test = battery(frame.assign(y=frame.index >= 2000), ablated_score="abl")["ablation"]
    assert test.figures["ablated_auroc"]["estimate"] == pytest.approx(ablated)
    assert (test.status, round(test.figures["kept"]["estimate"], 2)) == (status, kept)


def test_a_share_just_past_its_limit_is_inconclusive_and_the_limit_is_policy():
    frame = pd.DataFrame({"s": with_auroc(0.9), "abl": with_auroc(0.705)})
    frame["y"] = frame.index >= 2000
    test = battery(frame, ablated_score="abl")["ablation"]
    assert outcome(test) == ("inconclusive", "ablation_unsure")
    assert test.missing.events > 0
    strict = Policy(max_ablated_share=0.3)
    assert battery(frame, policy=strict, ablated_score="abl")["ablation"].status == "failed"


def test_an_inverted_second_score_does_not_pass_quietly():
    frame = month().assign(abl=lambda f: -f["rival"])
    tests = battery(frame, ablated_score="abl", challenger_scores=["abl"])
    for name in ("ablation", "challenger"):
        assert outcome(tests[name]) == ("inconclusive", "other_score_inverted")


def test_reflagging_known_victims_fails_the_list_and_the_lead_time():
    frame = month(rate=0)
    frame["y"] = (frame["g"] < 100) & (noise(5) > -1)
    repeat = is_repeat(frame)
    blacklist = frame.assign(s=4 * repeat + noise(6))
    tests = battery(blacklist, 1.5, **HISTORY)
    assert outcome(tests["list_composition"]) == ("failed", "novel_cases_failed")
    assert outcome(tests["lead_time"]) == ("failed", "coverage_failed")
    figures, novel = tests["list_composition"].figures, blacklist[~repeat]
    listed = blacklist.nlargest(200, "s").query("y").index
    assert figures["rediscovered"]["estimate"] == pytest.approx(repeat[listed].mean())
    assert figures["novel_auroc"]["estimate"] == pytest.approx(roc_auc_score(novel.y, novel.s))

    sound = battery(frame.assign(s=1.5 * frame["y"] + noise(6)), 1.5, **HISTORY)
    assert sound["list_composition"].figures["rediscovered_overall"] > 0.5
    assert sound["list_composition"].status == sound["lead_time"].status == "held"


def test_similarity_has_a_ceiling_and_a_floor():
    frame = month()
    copies = frame["y"] & (noise(5) > -0.3)
    frame["sim"] = np.select([copies, frame["y"]], [0.95, 0.1], 0.5)
    frame["s"] = 4 * copies + noise(6)
    test = battery(frame, similarity="sim")["list_composition"]
    assert test.status == "failed"
    listed = frame.nlargest(200, "s").query("y")
    assert test.figures["under_floor"]["estimate"] == pytest.approx((listed["sim"] < 0.3).mean())
    lax = battery(frame, policy=Policy(similarity_ceiling=1), similarity="sim")
    assert lax["list_composition"].status == "held"


def test_a_useless_score_fails_prevalence_and_has_no_share_to_keep():
    tests = battery(month().assign(s=noise(6)), source="src", ablated_score="abl", **HISTORY)
    assert outcome(tests["prevalence"]) == ("failed", "prevalence_failed")
    for name in ("within_source", "ablation", "list_composition"):
        assert outcome(tests[name]) == ("inconclusive", "no_separation")
        assert tests[name].figures["kept"] is None


def test_the_papers_multiple_of_chance():
    # One block of tied scores holds every event, so its precision is the average precision.
    frame = pd.DataFrame({"y": np.arange(10_000) < 180, "s": (np.arange(10_000) < 1583) * 1.0})
    test = battery(frame)["prevalence"]
    assert test.status == "held"
    assert "0.114 against a prevalence of 0.018: 6.3 times chance" in test.findings[0].text()


def test_a_better_challenger_wins_on_the_cases_that_both_scored():
    frame = month()
    frame["best"] = (strength_for(0.96) * frame["y"] + noise(5)).where(frame.index >= 500)
    test = battery(frame, challenger_scores=["s", "abl", "best"])["challenger"]
    assert outcome(test) == ("held", "challenger_is_better")
    assert [row["status"] for row in test.figures["challengers"]] == ["held"] * 3
    assert test.findings[0].text().startswith("Good news")
    assert battery(frame, revision=1, challenger_scores=["best"])["challenger"].status == "failed"
    assert "blank_in_test" in [finding.code for finding in test.findings]
    row, both = test.figures["challengers"][2], frame.dropna()
    for name, oracle in (("auroc", roc_auc_score), ("average_precision", average_precision_score)):
        expected = oracle(both["y"], both["best"]) - oracle(both["y"], both["s"])
        assert row[f"{name}_difference"]["estimate"] == pytest.approx(expected)
    best, own = (both.nlargest(175, score)["y"].sum() for score in ("best", "s"))
    gain = row["capture_differences"][1]["difference"]["estimate"]
    assert gain == pytest.approx((best - own) / both["y"].sum())


def test_the_papers_coverage():
    group = np.arange(2932)
    days = {"01": (0, group >= 1500), "04": (1, (group >= 691) & (group < 1500)), "09": (0, True)}
    frame = pd.concat(
        pd.DataFrame({"g": group, "d": f"2026-01-{day}", "y": y, "s": 1.0 * flagged})
        for day, (y, flagged) in days.items()
    )
    test = battery(frame, 0.5, **HISTORY)["lead_time"]
    assert "691 of 2,932 groups with an event (23.6%)" in test.findings[1].text()
    assert (test.figures["flagged_earlier"], test.figures["lead_days"]["median"]) == (1432, 3)
    assert test.figures["random_coverage"] == pytest.approx(1 - (1 - frame["s"].mean()) ** 2)


def test_long_histories_do_not_fail_a_sound_score_on_lead_time():
    frame = month(customers=60, rate=0.02)
    frame["s"] += noise(5, 60)[frame["g"]]
    test = battery(frame, frame["s"].quantile(0.8), **HISTORY)["lead_time"]
    assert outcome(test) == ("held", "first_events_held")


def test_a_cutoff_too_strict_to_judge_is_inconclusive():
    frame = month(rate=0.005).assign(s=noise(6))
    test = battery(frame, frame["s"].max(), **HISTORY)["lead_time"]
    assert outcome(test) == ("inconclusive", "coverage_unsure")
    assert test.missing.events > 0
    beyond = battery(frame, 700, **HISTORY)["lead_time"]
    assert outcome(beyond) == ("inconclusive", "cutoff_flags_nothing")


def test_columns_blank_on_the_events_are_inconclusive_with_the_same_keys():
    frame = month()
    whole = battery(frame, 1.7, **ALL)
    frame.loc[frame["y"], ["src", "abl", "rival", "d"]] = None
    for name, test in battery(frame, 1.7, **ALL).items():
        assert test.figures.keys() == whole[name].figures.keys()
        if name != "prevalence":
            assert (test.status, test.missing.cases > 0) == ("inconclusive", True)


@pytest.mark.parametrize("source", ["web", None])
def test_one_source_leaves_nothing_to_compare(source):
    tests = battery(month().assign(src=source), source="src")
    for name in ("within_source", "across_sources"):
        assert outcome(tests[name]) == ("inconclusive", "one_source")


def test_what_cannot_run_says_why_and_is_held_against_the_plan():
    columns = Columns(score="s", outcome="y", group="g")
    tests = validate(month(), columns, declared_by="test").falsification
    assert planned_tests(columns, None) == ("prevalence",)
    assert planned_tests(Columns(score="s", outcome="y", **ALL), 0) == NAMES
    assert "Supply --date, --cutoff." in tests[-1].findings[0].text()
    labelled = against_plan(tests, ["ablation"])
    assert [test.name for test in labelled if test.post_hoc] == ["prevalence"]
    assert [test.name for test in labelled if test.deviation] == ["ablation"]

    refused = validate(month().head(50), columns, declared_by="test").falsification
    assert [test.status for test in refused] == ["not_run"] * 7
    assert outcome(refused[NAMES.index("prevalence")]) == ("not_run", "battery_is_gated")


@pytest.mark.parametrize("name", NAMES)
def test_each_test_has_a_title_and_a_question(name):
    for kind in ("test", "question"):
        assert say(f"{kind}.{name}", "en") != say(f"{kind}.{name}", "pt")
