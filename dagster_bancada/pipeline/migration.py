"""The one migration from storage format 1 to format 2.

It only adds files, each under a name that depends on the old ones alone, and marks the store last.
So one that is killed is finished by the next, and the old records stay as they were.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

import pandas as pd

from ..core.bench import Bench
from ..core.columns import Columns
from ..core.masking import masked, scrub
from ..core.monitoring.calendar import days_of, last_month_ended
from ..core.monitoring.course import Level
from ..core.monitoring.decisions import Acknowledgement, Signature
from ..core.monitoring.facts import Facts
from ..core.monitoring.history import (
    Judgement,
    Load,
    MonthRows,
    RunOutcome,
    Size,
    WeeklyLook,
)
from ..core.monitoring.screening import month_gate
from ..core.monitoring.tables import of_version
from ..core.operating import Assumptions
from ..core.operating.cutoffs import CutoffChange, cutoff_of_rows
from ..core.records import Interval, Record
from ..core.sample import Sample
from ..errors import DamagedError, StorageError
from ..settings import ModelSettings
from ..storage.ledger import FORMAT_MARK, Ledger, Message, sealed
from ..storage.rows import digest
from .samples import archived

Stored = dict[str, Any]

_OF_A_DEGRADATION = ("degradation", "unrecovered", "ack_expired", "recovered", "level_accepted")


def migrate(ledger: Ledger, settings: ModelSettings | None = None) -> None:
    """Bring a store to format 2. Without settings, as for an auditor's copy, no facts are made."""
    files = ledger.files
    if files.get(FORMAT_MARK, Record):
        return
    if not any(files.record_names(folder) for folder in ("results", "outbox/entries", "looks")):
        return
    old = _Format1(ledger)
    standing = old.judgements()
    old.decisions()
    if settings:
        old.messages(settings.columns)
        old.looks_and_failures()
        old.cutoffs(standing)
    if settings and standing:
        old.loads(standing, settings)
    files.add(FORMAT_MARK, Record())


class _Format1:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._files = ledger, ledger.files
        self._entries = self._all("outbox/entries")

    def _all(self, folder: str) -> dict[str, Stored]:
        names = self._files.record_names(folder)
        return {name: self._files.get_json(f"{folder}/{name}") or {} for name in names}

    def _readable(self, folder: str, prefix: str = "") -> Iterator[Stored]:
        """Format 1 took a damaged file of these folders for an absent one."""
        for name in (n for n in self._files.record_names(folder) if n.startswith(prefix)):
            with suppress(DamagedError):
                yield self._files.get_json(f"{folder}/{name}") or {}

    def _rows(self, rows: MonthRows, columns: Columns) -> pd.DataFrame | None:
        with suppress(StorageError):
            return archived(self._ledger, rows, columns)
        return None

    def judgements(self) -> dict[str, Judgement]:
        """Join each result to its annexes, and return the one that stands for each month."""
        standing: dict[str, Judgement] = {}
        last: dict[str, Judgement] = {}
        kept: dict[str, Stored] = {}
        for name, stored in self._all("results").items():
            try:
                judged = last[stored["month"]] = self._judgement(stored)
            except (KeyError, ValueError):
                raise self._files.damaged(f"results/{name}") from None
            self._ledger.create(judged, judged.number, judged.month)
            if not (judged.month in kept and _was_harmed(kept[judged.month], stored)):
                standing[judged.month], kept[judged.month] = judged, stored
        for month, judged in standing.items():
            if judged is not last[month]:
                number = last[month].number + 1
                self._ledger.create(judged.but(number=number), number, month)
            elif any(self._files.names(f"reports/{month}")):
                self._ledger.pages.mark(month, f"{judged.number}-format1", ())
        return standing

    def _judgement(self, stored: Stored) -> Judgement:
        month, number = stored["month"], stored["number"]
        annex = {
            part: self._files.get_json(f"annexes/{month}/{number:04}-{part}.json")
            for part in ("falsification", "operating_point", "diagnosis")
        }
        stored["result"]["falsification"] = (annex["falsification"] or {}).get("tests", [])
        former, window = digest(stored), stored["window"]
        for part in ("rows", "left_out"):
            window[part] = [*map(_with_content, window.get(part, ()))]
        columns = Columns(**stored["result"]["columns"])
        frame = self._rows(MonthRows.from_dict(window["rows"][-1]), columns)
        key, point = self._ledger.rows.mask_key, annex["operating_point"]
        stored["result"]["falsification"] = scrub(
            stored["result"]["falsification"], frame, columns, key
        )
        parts = {
            "former_fingerprint": former,
            "assumptions": (point["assumptions"] if point else {}) | {"cutoff": stored["cutoff"]},
            "operating": point,
            "diagnosis": scrub(annex["diagnosis"], frame, columns, key),
            "quiet": True,  # Format 1 has told all that it had to tell.
        }
        return sealed(Judgement.from_dict(stored | parts))

    def decisions(self) -> None:
        for stored in self._all("signatures").values():
            self._ledger.create(Signature.from_dict(stored), stored["number"])
        for stored in self._all("acknowledgements").values():
            seen, accepted, level = stored.get("degradation"), stored.get("accepted"), None
            if seen and (auroc := (accepted or seen)["auroc"]):
                period = accepted or {"first": seen["through"], "last": seen["through"]}
                version = period.get("model_version")
                level = Level.from_summary(
                    period["first"], period["last"], version, Interval(**auroc)
                )
            parts = {
                "through": seen and seen["through"],
                "level": level,
                "accepted": bool(accepted),
            }
            self._ledger.create(Acknowledgement.from_dict(stored | parts), stored["number"])

    def messages(self, columns: Columns) -> None:
        """A message keeps its name, so its receipts stay valid."""
        entries = sorted(self._entries.values(), key=lambda each: each["raised_at"])
        for number, entry in enumerate(entries, start=1):
            alert = scrub(entry["alert"], None, columns, self._ledger.rows.mask_key)
            kind = "degradation" if alert["kind"] in _OF_A_DEGRADATION else alert["kind"]
            incident = f"{kind}.{alert.get('episode') or alert['month']}"
            resolves = alert["severity"] == "info" and alert["kind"] != "unrecovered"
            is_sent, is_good = bool(entry["channels"]), resolves or entry["withdrawn"]
            # The first release never meant to send the end of a failure.
            is_owed = entry.get("tells_resolution") or not (kind == "run_failed" and is_good)
            message = Message.from_dict(
                entry
                | {"alert": alert | {"incident": incident, "resolves": resolves}}
                | {"is_sent": is_sent, "opens": incident if is_sent and not is_good else None}
                | {"closes": [incident] if is_sent and is_good else []}
                | ({} if is_owed else {"channels": ()})
            )
            self._ledger.create(message, number)
        for name in self._files.record_names("outbox/delivered"):
            if (renamed := re.sub(r"(\.run_failed\.\d+)\.over\.", r"\1.correction.", name)) != name:
                receipt = self._files.read(f"outbox/delivered/{name}") or b""
                self._files.create(f"outbox/delivered/{renamed}", receipt)

    def looks_and_failures(self) -> None:
        """A look is quiet unless it is the very one that was told, and still stands."""
        last = {(e["alert"]["month"], e["alert"]["kind"]): e for e in self._entries.values()}
        told = [
            e["alert"]["findings"] for e in last.values() if e["channels"] and not e["withdrawn"]
        ]
        for number, look in enumerate(self._readable("looks"), start=1):
            quiet = look["findings"] not in told and [look.get("stall")] not in told
            weekly = {
                "look": look,
                "judged_through": look.get("judged_through", ""),
                "quiet": quiet,
            }
            self._ledger.create(WeeklyLook.from_dict(weekly | {"number": number}), number)
        for number, alert in enumerate(self._readable("failures"), start=1):
            month, run = alert["month"], alert["findings"][0]["values"]["run"]
            failure = {"work": month, "month": month, "run": run, "failed": True}
            outcome = RunOutcome.from_dict(failure | {"number": number, "quiet": alert["quiet"]})
            self._ledger.create(outcome, number)

    def cutoffs(self, standing: dict[str, Judgement]) -> None:
        """Each month keeps the cut-off that it was judged under."""
        changes: list[CutoffChange] = []
        for month, judged in standing.items():
            cutoff = judged.assumptions.cutoff
            if cutoff is not None and not (changes and changes[-1].cutoff == cutoff):
                first = days_of(month)[0] if changes else None
                change = {
                    "recorded_at": judged.recorded_at,
                    "applies_from": first,
                    "cutoff": cutoff,
                }
                changes.append(CutoffChange.from_dict(change | {"decline_cutoff": None}))
                self._ledger.create(changes[-1], len(changes))

    def loads(self, standing: dict[str, Judgement], settings: ModelSettings) -> None:
        """Make the facts of each month that was loaded, from its rows or else from its figures."""
        latest, zone = standing[max(standing)], settings.time_zone
        gated = (each for each in self._readable("loads") if "checks" in each)
        found = {
            each["rows"]["month"]: (_with_content(each["rows"]), latest, each["read_at"])
            for each in sorted(gated, key=lambda each: each["read_at"])
        }
        for judged in standing.values():
            for rows in (*judged.window.left_out, *judged.window.rows):
                if rows.month not in standing or rows.month == judged.month:
                    found[rows.month] = rows.to_dict(), judged, judged.recorded_at.isoformat()
        for month, (stored, judged, read_at) in found.items():
            rows, at = MonthRows.from_dict(stored), datetime.fromisoformat(read_at)
            is_mature = month <= last_month_ended(at, zone, settings.label_maturity_days)
            if month == judged.month:
                is_mature = not judged.provisional
            elif self._rows(rows, judged.result.columns) is None:
                continue
            if not self._ledger.readable(Load, month):
                self._ledger.create(self._load(rows, judged, zone, is_mature), 1, month)
            self._ledger.rows.keep_in_memory(())

    def _load(self, rows: MonthRows, judged: Judgement, zone: str, is_mature: bool) -> Load:
        month, columns, protocol = rows.month, judged.result.columns, judged.protocol
        parts: Stored = {"number": 1, "rows": rows, "columns": columns, "settings": ""}
        parts |= {"is_labelled": True, "is_mature": is_mature}
        parts |= {"recorded_at": judged.recorded_at, "quiet": True}
        if (frame := self._rows(rows, columns)) is None:
            return Load.from_dict(parts | self._from_figures(judged))
        own = of_version(frame, columns, rows.model_version, main=rows.model_version)
        bench = Bench(Sample.from_table(own, columns), protocol.policy, protocol.seed)
        cutoff = cutoff_of_rows(Assumptions(cutoff=judged.assumptions.cutoff), frame, columns)
        hidden = masked(frame, columns, self._ledger.rows.mask_key)
        return Load.from_dict(
            parts
            | {"checks": month_gate(bench), "counts": bench.counts}
            | {"size": Size.of(month, frame, columns, self._outcome_rows(month))}
            | {"facts": Facts.of(month, hidden, columns, time_zone=zone, cutoff=cutoff)}
        )

    def _from_figures(self, judged: Judgement) -> Stored:
        """A month whose rows are gone keeps its level, and the fall that was raised about it."""
        month, alone = judged.month, judged.alone
        alerts = (e for e in self._entries.values() if e["alert"]["month"] == month)
        falls = [each for each in alerts if each["alert"]["kind"] == "degradation"]
        # A month that was judged again on no rows may have had its true alert withdrawn.
        was_restored = self._files.exists(f"results/{month}/{judged.number + 1:04}.json")
        facts = Facts.from_summary(
            month,
            cases=alone.cases,
            events=alone.events,
            auroc=None if judged.month_refused else alone.auroc,
            model_version=judged.model_version,
            fallen=bool(falls) and (was_restored or not falls[-1]["withdrawn"]),
        )
        checks = judged.result.checks[:2] if judged.month_refused else ()
        size = Size(rows_by_day=(alone.cases,), events=alone.events)
        return {"facts": facts, "size": size, "checks": checks}

    def _outcome_rows(self, month: str) -> int | None:
        return max(
            (each["rows"] for each in self._readable(f"loads/{month}", "outcomes")), default=None
        )


def _with_content(rows: Stored) -> Stored:
    return rows | {"content": rows.get("core_fingerprint") or rows["fingerprint"]}


def _was_harmed(standing: Stored, later: Stored) -> bool:
    """After a change of setting, format 1 refused a month on what a rolling export had left of it.

    With no change of setting, only a person could have asked for fewer rows.
    """
    then, now = (
        (s["result"]["columns"], s["window"]["rows"][-1].get("reading")) for s in (standing, later)
    )
    has_fewer = later["alone"]["cases"] < standing["alone"]["cases"]
    return then != now and has_fewer and later["month_refused"] and not standing["month_refused"]
