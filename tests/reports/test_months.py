"""The pages of a monitored month."""

import re
from dataclasses import replace

import numpy as np
import pytest
from blinded import CUTOFF, ROLES, Blinded, cases
from scipy.stats import ks_2samp
from sklearn.metrics import roc_auc_score

from dagster_bancada.pipeline.decisions import acknowledge, sign
from dagster_bancada.pipeline.plan import Task, perform
from dagster_bancada.pipeline.publishing import outdated_pages, publish
from dagster_bancada.reports import Dossier, Report
from dagster_bancada.text import say

pytestmark = pytest.mark.usefixtures("charts_drawn_once")

HOSTILE = '<script>x</script>"$a_{b$ ../{{7*7}}'


def between(frame, first, last):
    return frame[frame.day.dt.strftime("%Y-%m").between(first, last)]


def recall(frame):
    return (frame.score[frame.outcome == 1] >= CUTOFF).mean()


def test_a_healthy_month_is_certified_and_kept_in_use(blinded, read):
    for page in map(read, blinded.month_pages("2025-03")):
        assert page.banner.startswith("✓ Certified")
        assert "no decay was found up to March 2025" in page.banner
        assert say("next_step.certified") in page.text


def test_a_first_month_does_not_look_steady(blinded, read):
    assert "a decay is not ruled out" in read(blinded.month_pages("2025-01")[0]).banner


@pytest.mark.parametrize("language", ["en", "pt"])
def test_a_page_opens_with_the_words_of_its_alert(blinded, read, language):
    alert = next(each for each in blinded.timeline.alerts if each.kind == "degradation")
    assert alert.month == "2025-05"
    answer = " ".join(each.text(language) for each in alert.findings[:2])
    for page in map(read, blinded.month_pages("2025-05", language)):
        assert page.banner == f"✗ {say('incident.degradation', language)} {answer}"
        assert say("incident_step.degradation.segment", language) in page.section("to-do")
        assert say("next_step.certified", language) not in page.text


def test_a_fall_has_one_size_on_the_executive_page(blinded, read):
    executive, report = map(read, blinded.month_pages("2025-05"))
    before, now = (
        between(blinded.whole, "2025-01", "2025-04"),
        between(blinded.whole, "2025-05", "2025-05"),
    )
    assert executive.tiles["Frauds caught"] == (
        f"{recall(now):.0%}",
        f"baseline {recall(before):.0%}",
    )
    assert f"{recall(now):.0%} of frauds, down from {recall(before):.0%}" in executive.banner
    assert f"about {executive.tiles['Extra loss'][0]} a month" in executive.banner
    value, under = executive.tiles["AUROC"]
    assert value == f"{roc_auc_score(now.outcome, now.score):.3f}"
    assert re.findall(r"\b0\.\d{3}\b", executive.section("answer")) == [value, under.split()[1]]
    for detail in ("standard errors", "Stability over time", say("test.prevalence")):
        assert detail not in executive.text
        assert detail in report.text


def test_the_tables_for_validators_equal_pandas_and_scipy(blinded, read):
    page = read(blinded.month_pages("2025-05")[1])
    window, month = (
        between(blinded.whole, "2025-04", "2025-05"),
        between(blinded.whole, "2025-05", "2025-05"),
    )
    ks = ks_2samp(*(window.score[window.outcome == side] for side in (0, 1))).statistic
    gini = 2 * roc_auc_score(window.outcome, window.score) - 1
    assert re.search(rf"{gini:.3f} \([^)]+\) {ks:.3f} \(", page.section("scores"))

    top = between(blinded.whole, "2025-01", "2025-04").score.quantile(0.9, "lower")
    riskiest, bands = month[month.score > top], page.rows(say("band.title"))
    share = riskiest.outcome.sum() / month.outcome.sum()
    assert len(bands) == 10
    assert bands[0][1:6] == [
        str(len(riskiest)),
        str(riskiest.outcome.sum()),
        f"{riskiest.outcome.mean():.1%}",
        f"{riskiest.outcome.mean() / month.outcome.mean():.2f}",
        f"{share:.1%}",
    ]
    flagged, good = month.score >= CUTOFF, month.outcome == 0
    rates = page.rows("Who is flagged, by channel")
    assert len(rates) == 3
    for name, _, *figures in rates:
        inside = month.channel == name
        own, of_good = flagged[inside].mean(), flagged[inside & good].mean()
        assert [each.split()[0] for each in figures] == [
            f"{own:.1%}",
            f"{own / flagged[~inside].mean():.2f}",
            f"{of_good:.1%}",
            f"{of_good / flagged[~inside & good].mean():.2f}",
        ]


def test_a_decayed_month_gives_the_stop_gap_and_the_inputs(blinded, read):
    options = blinded.timeline.judgements["2025-06"].advice.stop_gap.options
    executive, report = map(read, blinded.month_pages("2025-06"))
    assert options
    for page in (executive, report):
        assert all(each.findings[0].text() in page.section("to-do") for each in options)
        assert say("advice.not_cleared") not in page.text
    assert [row[0] for row in report.rows("Shift in each input (PSI)")] == ["age", "velocity"]


def test_a_rejected_month_does_not_say_keep_the_score_in_use(own, read):
    sign(own.model, "2025-03", by="Ana", decision="reject", note="The sample is not whole")
    sign(own.model, "2025-03", by="Bia", decision="approve", note="Fine")
    for page in map(read, own.month_pages("2025-03")):
        assert page.banner.startswith(
            "✗ Rejected by a validator Ana rejected March 2025: The sample"
        )
        assert say("next_step.certified") not in page.text
        assert page.text.index("Rejected by Ana on") < page.text.index("Approved by Bia on")


def test_a_provisional_month_says_so(own, read):
    perform(own.model, Task("monthly", "2025-07"))
    for page in map(read, own.month_pages("2025-07")):
        assert say("provisional") in page.banner


def test_a_judgement_from_an_earlier_release_has_the_same_answer(blinded, read):
    timeline = blinded.timeline
    bare = {"course": None, "comparison": None, "answer": (), "advice": None, "tables": None}
    bare |= {"diagnosis": None, "operating": None}
    judgements = {month: each.but(**bare) for month, each in timeline.judgements.items()}
    old = replace(timeline, history=replace(timeline.history, judgements=judgements))
    dossier = Dossier.of_month(old, "2025-05")
    today = read(blinded.month_pages("2025-05")[0])
    for page in map(read, Report(dossier, "en").pages().values()):
        assert (page.banner, page.tiles) == (today.banner, today.tiles)


def test_a_refused_month_s_auroc_is_nowhere_and_it_gets_no_threshold_table(tmp_path, read):
    frame = cases()
    frame.loc[frame.day.dt.month == 3, "score"] += 3.4 * frame.outcome
    scenario = Blinded(tmp_path, frame).run_on("2025-05-05")
    march = between(frame, "2025-03", "2025-03")
    assert scenario.timeline.judgements["2025-03"].result.verdict == "leakage"
    publish(scenario.model)
    folder = tmp_path / "store/fraud/reports"
    assert not [*folder.glob("2025-03/thresholds*")]
    assert [*folder.glob("2025-02/thresholds*")]
    executive, report, index = (
        read((folder / name).read_text())
        for name in ("2025-03/executive.en.html", "2025-03/report.en.html", "index.html")
    )
    for page in (executive, report, index):
        assert not page.tiles
        assert page.hover("AUROC")[2].startswith("Mar 2025: n/a")
        assert f"{recall(march):.0%}" not in page.hover("Frauds caught")[2]
    assert "thresholds" not in report.html


def test_every_link_leads_to_a_page(own, read):
    publish(own.model)
    assert outdated_pages(own.model) == []
    folder = own.folder / "store/fraud/reports"
    links = {
        page.relative_to(folder).as_posix(): {a["href"] for a in read(page.read_text()).all("a")}
        for page in folder.rglob("*.html")
    }
    for name, found in links.items():
        for link in (each for each in found if not each.startswith(("#", "data-docs"))):
            assert ((folder / name).parent / link).exists(), (name, link)
    assert links["2025-03/executive.pt.html"] == {
        "../2025-02/executive.pt.html",
        "../2025-04/executive.pt.html",
        "report.pt.html",
        "executive.en.html",
        "../index.pt.html",
    }
    assert "index.pt.html" in links["index.html"]
    assert not any("CUST" in page.read_text() for page in folder.rglob("*.html"))


def test_a_better_challenger_is_good_news(tmp_path, read):
    frame = cases("2026-01-01")
    frame["next"] = np.random.default_rng(1).normal(size=len(frame)) + 3 * frame.outcome
    columns = ROLES | {"challenger_scores": ["next"]}
    scenario = Blinded(tmp_path, frame, columns=columns).run_on("2025-04-05")
    for page in map(read, [*scenario.month_pages("2025-02"), scenario.dashboard()]):
        assert page.banner.startswith("✓ Certified")
        assert "Good news: promote the challenger “next”" in page.text


def test_users_text_stays_text(tmp_path, read):
    frame = cases("2025-03-01", ("web", HOSTILE)).assign(version=HOSTILE)
    frame = frame.rename(columns={"age": HOSTILE})
    settings = {"inputs": [HOSTILE], "no_selection_bias_declared_by": HOSTILE}
    scenario = Blinded(tmp_path, frame, **settings).run_on("2025-05-05")
    acknowledge(scenario.model, "2025-03", by=HOSTILE, note=HOSTILE)
    pages = [
        *scenario.month_pages("2025-03"),
        scenario.dashboard(),
        scenario.pack("2025-01", "2025-03"),
    ]
    for page in map(read, pages):
        assert page.text.count(HOSTILE) >= 4
        assert "<script" not in page.html
        assert not any("<script" in chart for chart in page.charts)


def test_portuguese_pages_and_charts_hold_no_english_and_one_way_of_writing_money(blinded, read):
    english = r"\b(the|of|and|with|month|cases|events|check|passed|failed|certified|cost|drop)\b"
    pages = [*blinded.month_pages("2025-05", "pt"), blinded.dashboard("pt")]
    for page in map(read, [*pages, blinded.pack("2025-04", "2025-06", "pt")]):
        unseen = [attrs.get("alt") or attrs.get("data-says", "") for _, attrs in page.elements]
        labels = [text for chart in page.charts for text in re.findall(r">([^<]+)</text>", chart)]
        prose = read(re.sub(r"<code.*?</code>", "", page.html)).text
        assert re.findall(english, " ".join([prose, *unseen, *labels]), re.IGNORECASE) == []
        assert re.findall(r"BRL|\b[a-z]+_(?:shift|warning|degradation|sample)\b", prose) == []
        assert "R$\xa0" in prose
