"""The timeline as Dagster shows it. An alert links to a check, which tells the story."""

from collections.abc import Collection, Iterator, Sequence

from ..alerting.wording import ASSET_OF, report_link
from ..core.monitoring.incidents import KINDS, Incident
from ..core.monitoring.standing import Concern, Standing
from ..pipeline.model import Model
from ..pipeline.watching import outlook, watched_through
from ..storage.rows import digest
from ..text import write
from .metadata import Metadata, Outcome, Shown, as_text, link, measured, sentences

_STATUS_OF = {"good": "passed", "doubt": "inconclusive", "bad": "failed"}
_CLOSED_SHOWN = 2


def shown_today(model: Model) -> Shown:
    """Return the asset `standing`. Its check leads with what people were alerted to."""
    standing, told = model.timeline.standing, _told(model, KINDS)
    unsettled = [each for each in told if _needs_a_look(each, standing)]
    still_open = [each for each in told if not each.end or each in unsettled]
    closed = _last_closed([e for e in told if e.kind not in ASSET_OF and e not in unsettled])
    covered = {each.latest.state or each.kind for each in still_open}
    others = [each for each in standing.concerns if each.kind not in covered]
    story = list[str]()
    if not still_open or standing.state == "rejected":
        story, others = [*_of_concern(standing.lead)], others[1:]
    story += [line for each in (*still_open, *closed) for line in _of_incident(model, each)]
    story += [f"**Also:** {as_text(_answer(each))}" for each in others]
    status = _STATUS_OF[standing.tone]
    if status == "passed" and unsettled:
        status = "inconclusive"
    dashboard = {"dashboard": link(model, "index.html")}
    check = Outcome(status, "", dashboard | _state(standing), story=story)
    more = measured(last_verdict=standing.month, outlook=sentences(outlook(model)))
    return _versioned(_lead(standing) | dashboard | more, {"standing": check})


def _needs_a_look(incident: Incident, standing: Standing) -> bool:
    """The standing leaves out a failed run, and an attack that was over when it was found."""
    if incident.kind == "fraud_wave" and incident.latest.variant == "missed":
        return not incident.taken and max(incident.months) >= (standing.month or "")
    return incident.kind == "run_failed" and not incident.end


def shown_watch(model: Model) -> Shown:
    said = watched_through(model)
    status = "passed" if said[0].code == "watch.through" else "not_run"
    check = _of_kinds(model, ["sudden_shift"], status, sentences(said))
    return _versioned({"found": sentences(said)}, {"sudden_shift": check})


def shown_look(model: Model) -> Shown:
    look = model.history.looks[-1].look
    found = sentences([*filter(None, [look.stall]), *look.findings])
    # A fall that a verdict has confirmed closes the warning, and still shows in the young labels.
    status = {True: "failed", False: "passed", None: "not_run"}[look.warns]
    check = _of_kinds(model, ["early_warning", "labels_stalled"], status, f"On {look.day}: {found}")
    figures = measured(events=look.events, drop=look.drop, z=look.z)
    return _versioned({"day": str(look.day), "found": found} | figures, {"young_labels": check})


def _of_kinds(model: Model, kinds: Collection[str], status: str, latest: str) -> Outcome:
    """Tell of the open incidents, or else of the last closed ones and of the latest run."""
    still_open = [each for each in model.timeline.open_incidents if each.kind in kinds]
    incidents = still_open or _last_closed(_told(model, kinds))
    story = [line for each in incidents for line in _of_incident(model, each)]
    story += [] if still_open else [as_text(latest)]
    dashboard = {"dashboard": link(model, "index.html")}
    return Outcome("failed" if still_open else status, "", dashboard, warns=True, story=story)


def shown_month(model: Model, month: str) -> dict[str, Shown]:
    """Return the month's `verdict` and `alert`, which are the assets that show its standing."""
    timeline, language = model.timeline, model.settings.languages[0]
    judged, standing = timeline.judgements[month], timeline.standings[month]
    result, raised = judged.result, [each for each in timeline.alerts if each.month == month]
    report = {"report": link(model, f"{month}/executive.{language}.html")}
    signatures = [f"{each.decision} by {each.by}" for each in timeline.current_signatures(month)]
    lead = _lead(standing) | report | measured(signatures=", ".join(signatures) or None)
    is_measured = result.temporal is not None
    verdict = measured(
        verdict=result.verdict,
        auroc=result.auroc if is_measured else None,
        month_auroc=judged.alone.auroc if is_measured else None,
        caveats=sentences(result.caveats) or None,
    ) | {
        "dagster/row_count": result.cases,
        "events": result.events,
        "provisional": judged.provisional,
        "result": str(judged.number),
        "round": str(judged.round),
        "checks": {check.name: check.status for check in result.checks},
    }
    alert = {
        "alerts": ", ".join(each.kind for each in raised) or "none",
        "result": str(judged.number),
        "dagster/row_count": len(raised),
    }
    grave = ("degradation", "unrecovered", "rejected", result.verdict, "blind", "provisional")
    certified = standing.but(concerns=tuple(c for c in standing.concerns if c.kind in grave))
    return {
        "verdict": Shown(lead | verdict, {"certified": _of_standing(certified, report)}),
        "alert": _versioned(lead | alert, {"standing": _of_standing(standing, report)}),
    }


def shown_baseline(model: Model) -> Shown:
    if (found := model.timeline.reference) is None:
        return Shown({"dagster/row_count": 0, "period": "No month is healthy and mature yet."})
    period = {"period": f"{found.first} to {found.last}", "dagster/row_count": found.cases}
    figures = measured(events=found.events, auroc=found.auroc, model_version=found.model_version)
    return Shown(period | figures, version=digest(found))


def _versioned(metadata: Metadata, checks: dict[str, Outcome]) -> Shown:
    """Add a hash of what is said, by which a later run can tell that Dagster's copy is stale."""
    said = [str(metadata), *((each.status, each.story) for each in checks.values())]
    return Shown(metadata | {"version": digest(said)[:12]}, checks)


def _of_standing(standing: Standing, links: Metadata) -> Outcome:
    story = [*_of_concern(standing.lead), as_text(sentences(standing.notes))]
    story += [f"**Also:** {as_text(_answer(each))}" for each in standing.concerns[1:]]
    return Outcome(_STATUS_OF[standing.tone], "", links | _state(standing), story=story)


def _state(standing: Standing) -> Metadata:
    return measured(standing=standing.state, signature=standing.ruling)


def _lead(standing: Standing) -> Metadata:
    return _state(standing) | {"answer": _answer(standing.lead), "next": standing.lead.step()}


def _answer(concern: Concern) -> str:
    return f"{concern.headline()}. {sentences(concern.findings)}".strip()


def _told(model: Model, kinds: Collection[str]) -> list[Incident]:
    """Return the incidents that have raised an alert, gravest first."""
    keys = {alert.incident for alert in model.timeline.alerts}
    return [each for each in model.timeline.incidents if each.kind in kinds and each.key in keys]


def _last_closed(incidents: Sequence[Incident]) -> list[Incident]:
    ended = sorted((each.end.month, n) for n, each in enumerate(incidents) if each.end)
    return [incidents[n] for _, n in reversed(ended[-_CLOSED_SHOWN:])]


def _of_concern(concern: Concern) -> Iterator[str]:
    yield f"### {concern.headline()}"
    yield as_text(sentences(concern.findings))
    yield f"**Next:** {as_text(concern.step())}"


def _of_incident(model: Model, incident: Incident) -> Iterator[str]:
    """Yield paragraphs that read as the incident's latest alert did."""
    seen, since = incident.latest, write(incident.since, "month", "en")
    concern = Concern(kind=seen.name or incident.kind, findings=seen.findings, variant=seen.variant)
    if incident.end:
        yield f"### {concern.headline()} ({since}, closed)"
        last = as_text(sentences(incident.end.findings))
    else:
        yield f"### {concern.headline()} (open since {since})"
        taken = [incident.taken.finding()] if incident.taken else []
        last = f"{as_text(sentences(taken))} **Next:** {as_text(concern.step())}"
    yield as_text(sentences(concern.findings))
    # A web page may not link to a local file.
    address = report_link(model, seen.month, incident.key)
    yield last + (f" [Open the report](<{address}>)" if model.settings.report_url else "")
