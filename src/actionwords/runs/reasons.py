"""Explaining why results must be recomputed, by what has changed since they were last built."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from actionwords.home import PACKAGE
from actionwords.plan.plan import Plan
from actionwords.plan.result import Result
from actionwords.revisions.components import Component, source_file, stage_code
from actionwords.revisions.shipped import edits
from actionwords.runs.record import Record, videos_of
from actionwords.support.plain_data import dump

#: Settings that are digests, and what they stand for.
DIGESTS = {
    "contents": "the videos",
    "labels": "the labels, groups or folds",
    "listing": "the list of videos, or their files",
    "fingerprint": "the table of vectors",
}
SHOWN = 3  # items of a list, before the rest are only counted
COMPARED = 200  # the most earlier results that a missing result is compared with


def reasons(plan: Plan, missing: Collection[Result]) -> dict[str, str]:
    """Explain in one line for each stage why its missing results must be computed."""
    earlier: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for goal in Record(plan).stored["goals"].values():
        for stage, name, keyed in goal["results"]:
            earlier[stage][name].append(keyed)
    by_stage: dict[str, dict[str, None]] = defaultdict(dict)
    for result in missing:
        known = earlier[result.stage]
        rivals = known.get(result.name) or [keyed for named in known.values() for keyed in named]
        stages = (source.stage for source in result.inputs if source in missing)
        follows = [f"follows {stage}" for stage in stages if stage != "download"]
        causes = [] if follows else ["not built yet"]
        if rivals:
            now, inputs = dump(result.keyed), {source.key for source in result.inputs}
            changes = min(
                (list(_changes(then, now, "", inputs)) for then in rivals[:COMPARED]), key=_distance
            )
            causes = [_in_words(result, *change) for change in changes] or ["its file is gone"] * (
                not follows
            )
        by_stage[result.stage] |= dict.fromkeys(causes or follows)
    return {stage: _listed(list(phrases)) for stage, phrases in by_stage.items()}


def changed_videos(plan: Plan, datasets: Collection[str]) -> Iterator[str]:
    """Yield a line for each way in which a data set's videos have changed since the last run."""
    known = Record(plan).stored["videos"]
    for name in (name for name in datasets if name in known):
        then, now = known[name], videos_of(plan, name)
        both = sorted(then.keys() & now.keys())
        for what, videos in {
            "new": sorted(now.keys() - then.keys()),
            "gone": sorted(then.keys() - now.keys()),
            "changed": [video for video in both if then[video][0] != now[video][0]],
            "with another label, group or split": [e for e in both if then[e][1:] != now[e][1:]],
        }.items():
            if videos:
                yield f"Videos of {name}, {what}: {_listed(videos)}"


def _changes(
    then: Any, now: Any, name: str, inputs: Collection[str]
) -> Iterator[tuple[str, Any, Any]]:
    """Yield (name, old, new) for each changed setting that does not just name an input file."""
    if then == now or (isinstance(now, str) and now in inputs):
        return
    if name == "departures":  # each holds our value and the paper's, which applies without it
        paper = {key: value for key, (_, value) in (then | now).items()}
        then, now = (paper | {key: pair[0] for key, pair in side.items()} for side in (then, now))
    if isinstance(then, dict) and isinstance(now, dict):
        if "revision" in now and then.get("name") != now["name"]:
            yield name, then.get("name"), now["name"]
            return
        for key in {**then, **now}:
            default: Any = {} if key == "options" else None
            label = f"code of {now['name']}" if key == "revision" else key
            yield from _changes(then.get(key, default), now.get(key, default), label, inputs)
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for pair in zip(then, now, strict=True):
            yield from _changes(*pair, name, inputs)
    else:
        yield name, then, now


def _distance(changes: list[tuple[str, Any, Any]]) -> tuple[int, int]:
    """Measure how far two sets of settings differ: (distinct changes, lists replaced whole)."""
    return len(set(map(repr, changes))), sum(isinstance(now, list) for *_, now in changes)


def _in_words(result: Result, name: str, then: Any, now: Any) -> str:
    """Describe the change of one setting of a result in a short phrase."""
    if name in DIGESTS:
        return f"{DIGESTS[name]} changed"
    if name.startswith("code of "):
        used: dict[str, Component] = {f"stage {result.stage}": stage_code(result.stage)}
        dump(result.settings, lambda value: _note(value, used))
        code = used[name.removeprefix("code of ")]
        if "+" in now and (files := edits(source_file(code.reference))):
            short = (f.relative_to(PACKAGE) if f.is_relative_to(PACKAGE) else f.name for f in files)
            return f"{name} edited ({', '.join(sorted(map(str, short)))})"
        return f"{name} changed"
    shown = ["its default" if v is None else str(v).removesuffix(".0") for v in (then, now)]
    return f"{name} changed" + f" from {shown[0]} to {shown[1]}" * (max(map(len, shown)) < 30)


def _note(value: Any, used: dict[str, Component]) -> str | None:
    if isinstance(value, Component):
        used[value.name] = value
    return "seen" if isinstance(value, Component) or hasattr(value, "key") else None


def _listed(items: list[str]) -> str:
    more = [f"{len(items) - SHOWN} more"] * (len(items) > SHOWN)
    return "; ".join([*items[:SHOWN], *more])
