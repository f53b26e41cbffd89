"""Reports on a monitored month, and the model's index."""

import re
from dataclasses import replace

import pytest

from dagster_bancada.core import Finding, Interval, Policy
from dagster_bancada.core.monitoring.alerts import Alert, derive_alerts
from dagster_bancada.core.monitoring.calendar import add_months
from dagster_bancada.core.monitoring.history import History
from dagster_bancada.core.monitoring.months import ScoreShift
from dagster_bancada.core.monitoring.rounds import Amendment
from dagster_bancada.core.results import Period
from dagster_bancada.reports import Report, render_index
from dagster_bancada.reports.wording import Words
from dagster_bancada.text import say

pytestmark = pytest.mark.usefixtures("charts_drawn_once")


def index_of(dossier, language="en", languages=("en", "pt")):
    return render_index(
        dossier.title, dossier.history, dossier.alerts, dossier.versions, language, languages
    )


def all_pages(dossier, language="en"):
    return [*Report(dossier, language).pages().values(), index_of(dossier, language)]


def amended(dossier, reason):
    first = dossier.versions[0]
    second = first.model_copy(
        update={
            "number": 2,
            "amendment": Amendment(reason=reason, applies_from="2025-03"),
            "protocol": first.protocol.model_copy(update={"policy": Policy(min_events=30)}),
        }
    )
    return replace(dossier, versions=[first, second])


def test_a_healthy_month_is_certified_and_kept_in_use(make, read):
    for page in map(read, all_pages(make.month(4))):
        assert page.banner.startswith("✓ Certified")
        assert say("next_step.certified") in page.text


@pytest.mark.parametrize("language", ["en", "pt"])
def test_a_certified_window_does_not_hide_a_fall_from_the_reference(make, read, language):
    dossier = make.month(7)
    assert dossier.result.verdict == "certified"
    assert dossier.month.reference_gate.fired
    for page in map(read, all_pages(dossier, language)):
        assert page.banner.startswith(f"✗ {say('concern.degradation', language)}")
        assert say("concern_step.degradation", language) in page.text
        assert say("next_step.certified", language) not in page.text


def inconclusive(gate):
    return gate.model_copy(update={"status": "inconclusive", "fired": None})


def blind(make):
    month = make.month(4).month
    result = month.result.model_copy(update={"temporal": inconclusive(month.result.temporal)})
    # No alert is handed over: the page must not depend on one having been recorded.
    return replace(make.month(4, result=result, reference_gate=None, placed=()), alerts=())


def unrecovered(make):
    month = make.month(7).month
    doubtful = month.alone.model_copy(update={"auroc": Interval(estimate=0.88, low=0.7, high=0.97)})
    return make.month(
        7, reference_gate=inconclusive(month.reference_gate), alone=doubtful, placed=()
    )


@pytest.mark.parametrize(
    ("state", "build"),
    [
        ("provisional", lambda make: make.month(4, provisional=True)),
        ("blind", blind),
        ("unrecovered", unrecovered),
    ],
)
def test_what_overrides_a_certified_window_is_the_headline(make, read, state, build):
    dossier, words = build(make), Words("en")
    assert dossier.result.verdict == "certified"
    pages = list(map(read, all_pages(dossier)))
    for page in pages:
        assert page.banner.startswith(
            f"{'✗' if state == 'unrecovered' else '!'} {say(f'concern.{state}')}"
        )
        assert say(f"concern_step.{state}") in page.text
        assert say("next_step.certified") not in page.text
    assert all(words("advice.not_cleared") in page.text for page in pages[:2])
    assert "✓" not in pages[2].text.split(words.short_month(dossier.month.month))[-1][:40]


def test_a_provisional_month_shows_its_decay_although_it_raises_no_alert(make, read):
    dossier = make.month(7, provisional=True)
    assert not [alert for alert in dossier.alerts if alert.month == dossier.month.month]
    for page in map(read, Report(dossier, "en").pages().values()):
        assert "The score has decayed" in page.banner
        assert "Provisional" in page.banner
        assert dossier.month.reference_gate.findings[0].text()[1:] in page.text


def test_a_refused_month_links_only_to_the_data_docs_that_exist(make, read):
    def links(dossier):
        page = read(Report(dossier, "en").pages()["report.en.html"])
        return {a["href"] for a in page.all("a") if a["href"].startswith("data-docs")}

    refused = make.month(
        4, month_refused=True, result=make.population("short").result, reference_gate=None
    )
    assert links(refused) == {"data-docs/month/index.html"}
    assert links(make.month(4)) == {"data-docs/month/index.html", "data-docs/window/index.html"}


def test_amendments_and_round_one_are_on_the_record(make, read):
    dossier = amended(make.month(4, round=2, number=2), "The committee raised the floor")
    round_one = dossier.month.model_copy(
        update={"number": 1, "round": 1, "result": make.population("no_signal").result}
    )
    executive, report, index = map(read, all_pages(replace(dossier, earlier_results=[round_one])))
    for text in (report.section("audit"), index.text):
        assert "Mar 4, 2026, 15:30 UTC Mar 2025 The committee raised the floor" in text
        assert "policy.min_events: 25 -> 30" in text
    for text in (executive.text, report.section("audit")):
        assert "Round 2 of at most 2" in text
        assert "No signal" in text
    assert "Protocol amendments: 1" in executive.text
    assert all(rows.fingerprint in report.text for rows in dossier.month.window.rows)


def test_the_index_shows_gaps_and_links_only_to_judged_months(make, read):
    dossier = make.month(7)
    history = [month for month in dossier.history if month.month != "2025-04"]
    why = Finding.of("psi_high", psi=0.4, limit=0.25)
    early = Alert(month="2025-10", kind="score_shift", severity="warning", findings=(why,))
    page = read(index_of(replace(dossier, history=history[::-1], alerts=[*dossier.alerts, early])))
    for month in ("Apr", "Sep", "Oct"):
        assert f"{month} 2025 No result for this month" in page.text
    assert why.text() in page.text
    assert {a["href"] for a in page.all("a")} == {
        f"{month.month}/{name}.{language}.html"
        for month in history
        for name in ("executive", "report")
        for language in ("en", "pt")
    }
    assert "Months with a degradation alert: 3" in page.all("img")[0]["alt"]


def test_an_index_with_no_months_says_so(read):
    assert "Nenhum mês foi julgado" in read(render_index("m", [], [], [], "pt")).text


def test_ten_years_stay_under_a_megabyte_and_name_no_customer(make, read):
    dossier = make.month(7)
    history = [
        dossier.history[n % 8].model_copy(update={"month": add_months("2015-09", n)})
        for n in range(120)
    ]
    alerts = derive_alerts(History(history), start="2015-09")
    for html in all_pages(replace(dossier, history=history, alerts=alerts), "pt"):
        assert len(html.encode()) < 1_000_000
        assert not any("CUST" in text for text in (html, *read(html).charts))


def test_users_text_stays_text(make, read):
    text = '<script>x</script>"$a_{b$ ../{{7*7}}'
    month = make.month(4).month
    result = month.result.model_copy(
        update={
            "no_selection_bias_declared_by": text,
            "columns": month.result.columns.model_copy(update={"score": text, "group": text}),
            "caveats": (Finding.of("constraint_unmet", constraint=text),),
        }
    )
    dossier = replace(amended(make.month(4, result=result, model_version=text), text), title=text)
    for page, places in zip(map(read, all_pages(dossier)), (4, 9, 4), strict=True):
        assert page.text.count(text) >= places
        assert "<script" not in page.html
        assert not any("script" in a["href"] for a in page.all("a"))


def test_an_unsettled_comparison_with_the_reference_is_not_called_steady(make, read):
    why = Finding.of("period_is_thin", count=3, minimum=10)
    gate = inconclusive(make.month(4).month.reference_gate).model_copy(update={"findings": (why,)})
    page = read(Report(make.month(4, reference_gate=gate), "en").pages()["executive.en.html"])
    changed = page.section("changed")
    assert "against the reference, January 2025 to March 2025: decay was not measured" in changed
    assert "No decay was found" not in changed


def test_each_period_has_its_own_dates_and_counts(make, read):
    dossier = make.month(7)
    month, window, frozen = dossier.month.alone, dossier.result, dossier.month.reference
    for page in map(read, Report(dossier, "en").pages().values()):
        text = " ".join(page.text.replace("\N{EN DASH}", "-").split())
        assert f"This month Aug 2025 1,200 {month.events} " in text
        assert f"The window Jun 1 - Aug 28, 2025 3,600 {window.events} " in text
        assert f"Reference Jan - Mar 2025 3,600 {frozen.events} " in text


def test_check_8_names_both_of_its_periods(make, read):
    for page in map(read, all_pages(make.month(5))):
        text = " ".join(page.text.replace("\N{EN DASH}", "-").split())
        assert "The cases of May 23 - Jun 28, 2025 against those of Apr 1 - May 22, 2025:" in text


def test_the_month_s_auroc_has_one_interval(make, read):
    measured = make.month(7).month.alone
    own = measured.auroc.model_copy(update={"low": 0.701, "high": 0.899})
    dossier = make.month(7, alone=measured.model_copy(update={"auroc": own}))
    for html in all_pages(dossier):
        assert "0.701 to 0.899" in html
        assert Words("en").span(dossier.month.reference_gate.later.auroc) not in html


def test_a_month_that_is_its_own_window_is_shown_once(make, read):
    alone = make.month(0).month.alone
    dossier = make.month(0, alone=alone.but(auroc=alone.auroc.but(low=0.701)))
    page = read(Report(dossier, "en").pages()["executive.en.html"])
    assert "Window" not in page.text
    assert Words("en").span(dossier.month.alone.auroc) not in index_of(dossier)


def test_a_decayed_month_shows_no_green_and_does_not_say_certified(make, read):
    dossier = make.month(7)
    executive, report, _ = map(read, all_pages(dossier))
    assert "Certified" not in executive.text
    assert "No decay was found" not in executive.text
    for page, section in ((executive, "works"), (report, "checks")):
        assert Words("en")("checks_do_not_clear") in page.section(section)
        assert {"id": section, "class": "uncleared"} in page.all("section")


def test_a_refused_month_s_auroc_is_in_no_table_and_no_chart(make, read):
    result = make.population("short").result
    alone = Period(cases=result.cases, events=result.events, auroc=result.auroc)
    changes = {"month_refused": True, "reference_gate": None, "result": result, "alone": alone}
    dossier = replace(make.month(4, **changes), operating=None)
    executive, _, index = all_pages(dossier)
    assert all(f"{result.auroc.estimate:.3f}" not in html for html in (executive, index))


def test_a_later_month_s_concern_replaces_the_advice_to_keep_the_score(make, read):
    dossier, why = make.month(4), Finding.of("psi_high", psi=0.4, limit=0.25)
    shift = ScoreShift(
        month="2025-07", scored=900, psi=0.4, volume_ratio=1, shifted=True, findings=(why,)
    )
    standings = History(dossier.history, [shift]).standings
    page = read(render_index("m", dossier.history, [], [], "en", standings=standings))
    assert f"Since then, in July 2025: The scores have shifted. {why.text()}" in page.text
    assert say("concern_step.score_shift") in page.text
    assert say("next_step.certified") not in page.text


def test_a_new_model_version_is_a_change(make, read):
    dossier = make.month(4, model_version="v2")
    earlier = [each.model_copy(update={"model_version": "v1"}) for each in dossier.history[:-1]]
    for html in all_pages(replace(dossier, history=[*earlier, dossier.month])):
        assert "The model version changed from v1 to v2" in html


def test_portuguese_pages_and_charts_hold_no_english(make, read):
    english = r"\b(the|of|and|with|month|cases|events|check|passed|failed|certified|cost|drop)\b"
    for page in map(read, all_pages(make.month(5), "pt")):
        alts = [img["alt"] for img in page.all("img")]
        labels = [text for chart in page.charts for text in re.findall(r">([^<]+)</text>", chart)]
        prose = read(re.sub(r"<code.*?</code>", "", page.html)).text
        assert re.findall(english, " ".join([prose, *alts, *labels]), re.IGNORECASE) == []
