"""One month after another: when a degradation opens, how long it stays open, and what closes it.

It opens when the latest months, alone or pooled, are clearly under the healthy months before them.
It closes only on evidence that the score is back, or when a person accepts the lower level. Months
that cannot be judged, fewer events and a new model version all leave it open.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple, Self

from ..policy import MIN_EVENTS_TO_MEASURE, tolerated_drop
from ..records import DataMissing, Finding, Interval, Record
from . import screening
from .answer import Answer, Losses, missed_amounts
from .answer import Comparison as Comparison
from .calendar import add_months
from .evidence import WHOLE, Contrast, Events, Fall, View, alike, falls, z_limit
from .facts import Facts, Figures, Rules
from .waves import Calm, Wave, surge_days, usual_day, waves_in

MONTHS_POOLED = 6
BASELINE_MONTHS = 12
Z_LIMIT = 2.5
Z_FOR_EACH_FURTHER_MONTH = 0.15
"""Without it, one unlucky month would go on firing in each pool that holds it."""
Z_TO_RECOVER = 2.0

_FEW_EVENTS = 30
_MONTHS_OF_ITS_OWN = 3
_MONTHS_OF_A_LEVEL = 3

State = Literal["steady", "degraded", "unrecovered", "recovered", "accepted"]
Months = tuple[Calm, ...]


class Episode(Record):
    """One degradation, from the month in which it was first seen."""

    since: str
    began: str
    """The month in which the fall probably began."""
    level: Interval
    """The AUROC before the fall."""


class Level(Record):
    """The level that a person saw. It keeps its own facts, so that late labels cannot move it."""

    first: str
    last: str
    model_version: str | None
    auroc: Interval
    facts: tuple[Facts, ...]
    set_apart: tuple[int, ...] = ()

    @classmethod
    def from_summary(
        cls, first: str, last: str, model_version: str | None, auroc: Interval
    ) -> Self:
        """Stand in for a level of which only the AUROC is left. Its interval sets its weight."""
        events = 5000 if auroc.width else 100
        facts = Facts.from_summary(
            last, cases=0, events=events, auroc=auroc, model_version=model_version, fallen=False
        )
        plenty = facts.versions[0].but(non_events=1e9)
        kept = (facts.but(versions=(plenty,)),)
        return cls(first=first, last=last, model_version=model_version, auroc=auroc, facts=kept)

    @cached_property
    def months(self) -> Months:
        return tuple(Calm(f, tuple(d for d in self.set_apart if d in f.days)) for f in self.facts)


@dataclass(frozen=True, eq=False)
class _Memory:
    """What the next month needs to know of those before it. Each list is of bounded length."""

    judged: Months = ()
    usual: Months = ()
    """The judged months since the events last became fewer."""
    healthy: Months = ()
    earliest: Months = ()
    """The first healthy months, which cannot follow a slow slide down."""
    pool: Months = ()
    """The latest months since a degradation last closed."""
    pinned: tuple[str, str] | None = None
    episode: Episode | None = None
    fallen: Months = ()
    view: View = WHOLE
    variant: str | None = None
    since: str = ""

    def baselines(self, before: str, version: str | None) -> Iterator[Months]:
        """A version that has proved itself is held to its own level too."""
        healthy = tuple(m for m in self.healthy if m.month < before)[-BASELINE_MONTHS:]
        own = tuple(m for m in healthy if m.facts.model_version == version)
        earliest = tuple(m for m in self.earliest if m.month < before)
        latest = own if len(own) >= _MONTHS_OF_ITS_OWN else healthy
        return filter(None, dict.fromkeys((latest, earliest)))

    def with_healthy(self, months: Months) -> "_Memory":
        if self.pinned:
            return self
        healthy = (*self.healthy, *months)[-BASELINE_MONTHS - MONTHS_POOLED :]
        return replace(self, healthy=healthy, earliest=(*self.earliest, *months)[:BASELINE_MONTHS])

    def closed(self) -> "_Memory":
        return replace(self, pool=(), episode=None, fallen=(), view=WHOLE, variant=None, since="")


@dataclass(frozen=True, eq=False)
class Course:
    """What one month says about decay, given the months before it."""

    calm: Calm
    memory: _Memory
    state: State = "steady"
    """`degraded` if the month itself shows the fall; `unrecovered` if it only leaves it open."""
    episode: Episode | None = None
    refused: tuple[Finding, ...] = ()
    blind: tuple[Finding, ...] = ()
    comparison: Comparison | None = None
    answer: tuple[Finding, ...] = ()
    details: tuple[Finding, ...] = ()
    variant: str | None = None
    waves: tuple[Wave, ...] = ()
    fewer_events: tuple[Finding, ...] = ()
    caveats: tuple[Finding, ...] = ()
    off_season: bool = False
    """True if the month has few cases or none, as it had a year before."""
    lulls: frozenset[str] = frozenset()
    """The coming months that had few cases or none a year before."""
    visible_drop: float | None = None
    """The smallest drop in AUROC that would probably have been seen."""

    @property
    def facts(self) -> Facts:
        return self.calm.facts

    @property
    def month(self) -> str:
        return self.calm.month

    @property
    def is_open(self) -> bool:
        return self.state in ("degraded", "unrecovered")

    @property
    def is_judged(self) -> bool:
        return self.memory.judged[-1:] == (self.calm,)

    @cached_property
    def healthy(self) -> Months:
        """The months that the next month will be compared with."""
        return next(self.memory.baselines(add_months(self.month, 1), self.facts.model_version), ())

    @property
    def fallen(self) -> Months:
        """The months that show an open degradation's level. Its first may have begun well."""
        return self.memory.fallen[1:] or self.memory.fallen

    @property
    def baseline(self) -> tuple[Facts, ...]:
        return tuple(month.facts for month in self.healthy)


def follow(
    facts: Facts,
    earlier: Sequence[Course],
    rules: Rules,
    *,
    usable: bool,
    accepted: Level | None = None,
) -> Course:
    """Judge a mature month after the courses of the earlier ones, some of which may be missing.

    Parameters
    ----------
    usable : bool
        False if the month failed checks 1 and 2 by itself.
    accepted : Level, optional
        The level that a person accepted in this month. It closes an open degradation and becomes
        the baseline, unless late labels have since put the month clearly under it.
    """
    before = earlier[-1].memory if earlier else _Memory()
    memory = _under_pin(before, earlier, facts.month, rules.pinned)
    year = [course.facts for course in earlier[-12:]]
    last_year = next((each for each in year if each.month == add_months(facts.month, -12)), None)
    month = Calm(facts, surge_days(facts, facts.events, usual_day(memory.judged)))
    refused, caveats = screening.screen(month, year, memory.judged, last_year)
    if refused and rules.confirmed:
        refused, caveats = [], [*caveats, Finding.of("month_confirmed")]
    off_season = screening.is_off_season(facts, year, last_year)
    lulls = frozenset(add_months(f.month, 12) for f in year if screening.is_off_season(f, year, f))
    course = Course(month, memory, caveats=tuple(caveats), off_season=off_season, lulls=lulls)
    if usable and not refused:
        fewer = () if rules.confirmed else screening.fewer_events(month, memory.usual, last_year)
        waves = waves_in(facts.events, month.set_apart, memory.usual, rules.currency, young=False)
        course = replace(course, waves=tuple(waves), fewer_events=tuple(fewer))
        course = _judge(course, rules, is_first=not earlier)
    else:
        course = replace(course, refused=() if off_season and not facts.cases else tuple(refused))
        course = _left_open(course, Finding.of("back_unknown")) if memory.episode else course
    if before.episode and rules.pinned and not memory.episode and not course.is_open:
        first, last = rules.pinned
        said = Finding.of("level_accepted", since=before.episode.since, first=first, last=last)
        return replace(course, state="accepted", episode=before.episode, answer=(said,))
    if accepted and course.is_open and not is_under(course, accepted, rules):
        memory = replace(course.memory.closed(), healthy=accepted.months, earliest=accepted.months)
        said = Finding.of("new_level", auroc=accepted.auroc.estimate, first=accepted.first)
        return replace(course, memory=memory, state="accepted", answer=(said,), variant=None)
    return course


def _under_pin(
    memory: _Memory, earlier: Sequence[Course], month: str, pinned: tuple[str, str] | None
) -> _Memory:
    """Make pinned months the baseline. Pinning months that lie after a fall accepts it."""
    if pinned is None or month <= pinned[1]:
        return replace(memory, pinned=None)
    if pinned == memory.pinned:
        return memory
    inside = [c for c in earlier if pinned[0] <= c.month <= pinned[1] and c.is_judged]
    fell = min((c.episode.began for c in inside if c.episode and c.is_open), default=month)
    episode = memory.episode
    accepts = episode is not None and pinned[0] >= episode.began
    fell = min(fell, episode.began) if episode else fell
    months = tuple(c.calm for c in inside if c.month < fell or fell <= pinned[0])
    if not (months and _joined(months).is_enough):
        return memory
    memory = memory.closed() if accepts else memory
    return replace(memory, pinned=pinned, healthy=months, earliest=())


class _Pair(NamedTuple):
    """Some latest months against a baseline."""

    recent: Months
    baseline: Months
    whole: Contrast
    fallen: list[Fall]
    limit: float


def _joined(months: Sequence[Calm]) -> Events:
    return Events.joined([month.placed for month in months])


def _contrast(view: View, recent: Months, baseline: Months, max_drop: float) -> Contrast:
    return view.contrast(*alike(_joined(recent), _joined(baseline)), max_drop)


def _pair(recent: Months, baseline: Months, max_drop: float) -> _Pair | None:
    whole = _contrast(WHOLE, recent, baseline, max_drop)
    if not (whole.recent.is_enough and whole.baseline.is_enough):
        return None
    limit = z_limit(Z_LIMIT, len(baseline)) + Z_FOR_EACH_FURTHER_MONTH * (len(recent) - 1)
    fallen = [
        fall
        for fall in falls(whole.recent, whole.baseline, max_drop, limit)
        # Earlier months alone must not condemn the last one.
        if _contrast(fall.view, recent[-1:], baseline, max_drop).drop
        > max(fall.contrast.tolerance / 2, fall.contrast.drop / 3)
    ]
    return _Pair(recent, baseline, whole, fallen, limit)


def _judge(course: Course, rules: Rules, is_first: bool) -> Course:
    month, memory = course.calm, course.memory
    pool = (*memory.pool, month)[-MONTHS_POOLED:]
    usual = () if course.fewer_events else memory.usual
    judged, usual = ((*months, month)[-MONTHS_POOLED:] for months in (memory.judged, usual))
    course = replace(course, memory=replace(memory, judged=judged, usual=usual, pool=pool))
    pairs = [
        pair
        for start in reversed(range(len(pool)))
        for baseline in memory.baselines(pool[start].month, month.facts.model_version)
        if (pair := _pair(pool[start:], baseline, rules.max_drop))
    ]
    fired = [pair for pair in pairs if pair.fallen]
    if month.facts.fallen:  # What was concluded from its rows stands.
        fired = fired or pairs[:1]
    if fired:
        clearest = max(fired, key=lambda p: max((fall.margin for fall in p.fallen), default=0))
        return _degraded(course, clearest, rules)
    if pairs:
        course = _compared(course, pairs[0], _answer(pairs[0]._replace(fallen=[])))
    if not (is_first or course.off_season or month.facts.summary):
        course = replace(course, blind=tuple(_blindness(month, memory, pairs)))
    if month.facts.fallen:
        level = month.facts.figures.auroc or Interval(estimate=0.5, low=None, high=None)
        episode = memory.episode or Episode(since=month.month, began=month.month, level=level)
        course = replace(course, memory=replace(course.memory, episode=episode))
        return replace(_left_open(course), state="degraded")
    if memory.episode:
        return _recovery(course, rules)
    # A month that may lack some labels would flatter the baseline.
    healthy = () if course.fewer_events or not month.placed.total else (month,)
    return replace(course, memory=course.memory.with_healthy(healthy))


def _answer(pair: _Pair) -> Answer:
    losses = [
        missed.total / sum(month.share for month in side)
        for side in (pair.recent, pair.baseline)
        if (missed := missed_amounts(Events.joined([month.events for month in side])))
    ]
    recent, baseline = ([month.facts for month in side] for side in (pair.recent, pair.baseline))
    both = Losses(*losses) if len(losses) == 2 else None
    return Answer(pair.whole, pair.fallen, recent, baseline, both)


def figures_of(months: Sequence[Facts], events: Events, compared: Events) -> Figures:
    """Sum up some months. The figures of the score are those of the events that were `compared`."""
    tallies = [tally for facts in months for tally in facts.tallies]
    figures = Figures.of(tallies, events)
    if compared.total == events.total:
        return figures
    like = Figures.of(tallies, compared)
    return figures.but(auroc=like.auroc, recall=like.recall, amount_caught=like.amount_caught)


def _compared(course: Course, pair: _Pair, answer: Answer) -> Course:
    whole, first, last = pair.whole, pair.baseline[0].month, pair.baseline[-1].month
    before = figures_of(answer.baseline, _joined(pair.baseline), whole.baseline)
    now = figures_of(answer.recent, _joined(pair.recent), whole.recent)
    since, visible = pair.recent[0].month, whole.visible_drop(pair.limit)
    periods = {"since": since, "first": first, "last": last, "events": whole.recent.total}
    aurocs = {"auroc": whole.recent.auroc, "level": whole.baseline.auroc, "z": whole.z}
    details = [Finding.of("compared", **periods, **aurocs, tolerance=whole.tolerance)]
    if answer.fallen and answer.lead.view != WHOLE:
        details.append(answer.part_in_figures())
    if not answer.fallen:
        code = "smallest_drop" if len(pair.recent) == 1 else "smallest_drop_pooled"
        details.append(Finding.of(code, drop=visible, first=since))
    if (ceiling := min(e.ceiling.min() for e in (whole.recent, whole.baseline))) < 1:
        details.append(Finding.of("compared_under_declines", top=1 - ceiling))
    comparison = answer.comparison(before, now)
    return replace(course, comparison=comparison, details=tuple(details), visible_drop=visible)


def _degraded(course: Course, pair: _Pair, rules: Rules) -> Course:
    pair = pair._replace(fallen=pair.fallen or [Fall(WHOLE, pair.whole, 0)])
    memory, answer, began = course.memory, _answer(pair), pair.recent[0].month
    level = pair.whole.baseline.interval()
    episode = memory.episode or Episode(since=course.month, began=began, level=level)
    memory = replace(
        memory,
        healthy=tuple(m for m in memory.healthy if m.month < episode.began),
        earliest=tuple(m for m in memory.earliest if m.month < episode.began),
        episode=episode,
        fallen=pair.recent,
        view=answer.lead.view,
        variant=answer.variant,
        since=_since(memory, episode, pair, answer.view, rules.max_drop),
    )
    said = answer.sentences(Finding.of("when.since", since=memory.since), rules.currency)
    course = replace(_compared(course, pair, answer), memory=memory, answer=tuple(said))
    return replace(course, state="degraded", episode=episode, variant=answer.variant)


def _since(memory: _Memory, episode: Episode, pair: _Pair, view: View, max_drop: float) -> str:
    """Return the first month that itself shows what the answer tells of."""
    drop = _contrast(view, pair.recent, pair.baseline, max_drop).drop
    for month in (each for each in memory.pool if each.month >= episode.began):
        if _contrast(view, (month,), pair.baseline, max_drop).drop > drop / 3:
            is_oldest = month is memory.pool[0] and memory.episode
            return min(memory.since or month.month, month.month) if is_oldest else month.month
    return pair.recent[0].month


def _left_open(course: Course, *why: Finding) -> Course:
    episode, variant = course.memory.episode, course.memory.variant
    assert episode
    said = (Finding.of("fall_still_open", began=episode.began), *why)
    return replace(course, state="unrecovered", episode=episode, answer=said, variant=variant)


def _recovery(course: Course, rules: Rules) -> Course:
    """Look for latest months that rule out that the score is still down."""
    memory, episode = course.memory, course.memory.episode
    assert episode
    baseline = course.healthy or Level.from_summary("", episode.began, None, episode.level).months
    since = tuple(m for m in memory.pool if not memory.fallen or m.month > memory.fallen[-1].month)
    facts, label = course.facts, memory.view.label
    is_gone = label and label not in facts.by_segment and label[1] not in facts.by_version
    view, why = WHOLE if is_gone else memory.view, Finding.of("back_unknown")
    for start in reversed(range(len(since)) if course.calm.placed.total else ()):
        months = since[start:]
        whole, part = (_contrast(v, months, baseline, rules.max_drop) for v in (WHOLE, view))
        if not all(side.is_enough for side in (part.recent, part.baseline, whole.baseline)):
            continue
        figures = {"first": months[0].month, "auroc": whole.recent.auroc}
        figures |= {"level": whole.baseline.auroc, "began": episode.began}
        why = Finding.of("not_yet_back", **figures)
        if max(whole.drop - whole.tolerance, part.drop - part.tolerance) > 0:
            break
        if not _is_back(part, view, memory.fallen, baseline, rules.max_drop):
            continue
        if (lacking := _lacking_share(months, memory.fallen, baseline)) and _hides(whole, lacking):
            return _left_open(course, Finding.of("back_on_fewer_events", **figures))
        memory = memory.closed().with_healthy(months)
        said = (Finding.of("is_back", **figures),)
        return replace(course, memory=memory, state="recovered", episode=episode, answer=said)
    return _left_open(course, why)


def _is_back(part: Contrast, view: View, fallen: Months, baseline: Months, max_drop: float) -> bool:
    """Either the drop is surely tolerable, or it is small and the score has clearly risen."""
    if (part.drop_interval(Z_TO_RECOVER).high or 0) < part.tolerance:
        return True
    if not fallen or part.drop > part.tolerance / 2:
        return False
    down = _contrast(view, fallen, baseline, max_drop)
    if not down.recent.is_enough:
        return False
    # Two months or more that bring the whole episode within the tolerance show it was bad luck.
    drops, events = zip(*((each.drop, each.recent.total) for each in (down, part)), strict=True)
    was_luck = part.recent.month.max() > 0 and fmean(drops, events) < part.tolerance
    return was_luck or part.z_over(down) > Z_TO_RECOVER


def _lacking_share(months: Months, *others: Months) -> float:
    """Return the share of the events that is missing by more than a standard error."""
    found = [screening.shortfall(months, earlier) for earlier in others if earlier]
    return max(1 - max(math.sqrt(share) + error for share, error in found) ** 2, 0)


def _hides(whole: Contrast, lacking: float) -> bool:
    """Tell whether the score would still be down if it had been blind to the missing events."""
    return whole.drop + lacking * (whole.recent.auroc - 0.5) > whole.tolerance / 2


def _blindness(month: Calm, memory: _Memory, pairs: Sequence[_Pair]) -> Iterator[Finding]:
    """Say so if a month is so thin that not even a fall to chance could have been seen."""
    own = month.placed
    # The first month that can be measured has nothing to be compared with.
    if own.count >= _FEW_EVENTS or (own.is_enough and not pairs):
        return
    has_stopped = not own.total and usual_day(memory.healthy) * 30 >= MIN_EVENTS_TO_MEASURE
    reach = 0.0
    for pair in () if has_stopped else pairs:
        lead, visible = pair.whole.baseline.auroc - 0.5, pair.whole.visible_drop(pair.limit)
        if visible <= lead or lead < 0.1:
            return
        reach = max(reach, lead / visible)
    yield Finding.of("too_few_to_compare", month=month.month, events=own.total)
    seen = _joined((*memory.pool, month)[-MONTHS_POOLED:]).total
    events = math.ceil(max(seen / reach**2 - seen if reach else 0, MIN_EVENTS_TO_MEASURE))
    judged = (*memory.judged, month)
    if not has_stopped and (pace := sum(each.events.total for each in judged) / len(judged)):
        cases = math.ceil(events / pace * sum(each.facts.cases for each in judged) / len(judged))
        yield DataMissing(cases=cases, events=events, months=events / pace).finding()


def level_of(courses: Sequence[Course]) -> Level:
    """Return the level of an open degradation's latest months that share one level and version.

    The month in which the fall was first seen may have begun before it, so it serves only alone.
    """
    episode = courses[-1].episode
    judged = [c.calm for c in courses if c.episode == episode and c.is_judged]
    months = [month for month in judged if month.placed.total]
    if not months:
        assert episode
        last = courses[-1]
        return Level.from_summary(last.month, last.month, last.facts.model_version, episode.level)
    chosen: Months = (months[-1],)
    version = months[-1].facts.model_version
    for month in reversed(months[1:-1]):
        pairs = (_pair((month,), chosen, 0.05), _pair(chosen, (month,), 0.05))
        differs = any(pair and pair.fallen for pair in pairs)
        is_full = len(chosen) >= _MONTHS_OF_A_LEVEL and _joined(chosen).is_enough
        if is_full or differs or month.facts.model_version != version:
            break
        chosen = (month, *chosen)
    return Level(
        first=chosen[0].month,
        last=chosen[-1].month,
        model_version=version,
        auroc=_joined(chosen).interval(),
        facts=tuple(month.facts for month in chosen),
        set_apart=tuple(day for month in chosen for day in month.set_apart),
    )


def is_under(course: Course, level: Level, rules: Rules) -> Finding | None:
    """Say so if a month is clearly worse than a level that a person saw."""
    if not (course.is_judged and course.calm.placed.total):
        return None
    auroc = course.calm.placed.auroc
    if course.month <= level.last:  # The same cases with later labels, so chance plays no part.
        then = next((m.placed.auroc for m in level.months if m.month == course.month), auroc)
        is_worse = then - auroc > tolerated_drop(rules.max_drop, then)
    else:
        pool = tuple(month for month in course.memory.pool if month.month > level.last)
        pairs = (_pair(pool[at:], level.months, rules.max_drop) for at in range(len(pool)))
        is_worse = any(pair and pair.fallen for pair in pairs)
    figures = {"month": course.month, "auroc": auroc, "level": level.auroc.estimate}
    return Finding.of("under_seen_level", **figures) if is_worse else None
