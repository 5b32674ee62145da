"""Evaluation protocols, which divide videos into folds of training and test videos.

A protocol uses given splits, leaves out one group (the videos of one subject or scene) at a time,
or makes five folds.
"""

import shlex
import warnings
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold

from actionwords.datasets.manifest import Fold, Manifest, Video
from actionwords.datasets.stretches import stretches
from actionwords.errors import InputError
from actionwords.support.digests import digest

FOLDS = 5
MOST_GROUPS = 25
ONE_SUBJECT = "which says nothing about other subjects"


def given_splits(videos: list[Video]) -> Manifest:
    """Make one fold for each split that came with the data, as each video's `roles` say.

    For each split, a video's `roles` hold "train", "test", or "" if the video is not used.
    """

    def having(split: int, role: str) -> list[int]:
        return [i for i, video in enumerate(videos) if video.roles[split] == role]

    folds = [Fold(having(i, "train"), having(i, "test")) for i in range(len(videos[0].roles))]
    protocol = "one given split" if len(folds) == 1 else f"mean of {len(folds)} given splits"
    return Manifest(videos, folds, protocol, cross_validated=False)


def instead_of_given_splits(videos: list[Video], count: int, seed: int) -> Manifest:
    """Cross-validate a benchmark over its source videos, so that every clip is tested once.

    The official splits may test only some clips. Scores on these `count` folds are therefore more
    precise than scores on those splits, but cannot be compared with published scores.
    """
    unsplit = _join_groups_that_share_files([replace(video, roles=[]) for video in videos])
    protocol = f"our own {count}-fold cross-validation over source videos, not the official splits"
    return replace(stratified_folds(unsplit, count, seed), protocol=protocol)


def leave_one_group_out(videos: list[Video]) -> Manifest:
    """Make one fold for each group, which tests on that group and trains on all the others.

    A group is the videos of one subject or scene.
    """
    names, groups = np.unique([str(video.group) for video in videos], return_inverse=True)
    return _cross_validation(videos, groups, f"leave one of {len(names)} groups out")


def leave_one_sequence_out(videos: list[Video]) -> Manifest:
    """Make the folds of UT-Interaction, which has two sets of ten sequences.

    Each sequence, such as `set1/03`, is tested after training on the rest of its own set.
    """
    sets = np.array([str(video.group).split("/")[0] for video in videos])
    whole = leave_one_group_out(videos).folds
    folds = [Fold([i for i in f.train if sets[i] == sets[f.test[0]]], f.test) for f in whole]
    # Either half of the folds then has both sets, for the vocabulary of the other half.
    protocol = "leave one of 10 sequences out, within each of the two sets"
    return Manifest(videos, folds[::2] + folds[1::2], protocol, cross_validated=True)


def own_protocol(videos: list[Video], independent: bool, seed: int) -> Manifest:
    """Divide a user's clips into folds, by their given split, by their groups or else by class.

    A group is the videos of one subject or scene. Identical files always stay in the same fold.

    Args:
        independent: whether the user declared that no two clips share a subject or scene.
    """
    if videos[0].roles:
        return given_splits(videos)
    if videos[0].group:
        videos = _join_groups_that_share_files(videos)
        if len({video.group for video in videos}) <= MOST_GROUPS:
            return _one_group_of_each_class(videos) or leave_one_group_out(videos)
    elif not independent:
        raise InputError(
            "The videos have neither a split nor groups, so clips of one subject could land in "
            "both training and test. Give a `group` column or a `group_pattern`; or, if no two "
            "videos share a subject or scene, set `independent: true`."
        )
    return stratified_folds(videos, FOLDS, seed)


def stratified_folds(videos: list[Video], count: int, seed: int) -> Manifest:
    """Deal clips into `count` folds of a cross-validation, with each class spread evenly over them.

    Every clip is tested once. A group (the clips of one subject, scene or source video) stays whole
    in one fold.
    """
    units = [video.group or video.content for video in videos]
    sizes = Counter(label for video in videos for label in video.labels)
    strata = [min(video.labels, key=sizes.__getitem__, default="") for video in videos]
    if len(set(units)) < count or max(Counter(strata).values()) < count:
        raise InputError(
            f"There are too few videos for {count}-fold cross-validation, which needs {count} "
            "different videos in at least one class. Add videos, or give a `split` column."
        )
    fold_of = np.zeros(len(videos), int)
    with warnings.catch_warnings(action="ignore"):  # small classes are reported by `problems`
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
        for i, (_, test) in enumerate(splitter.split(videos, strata, units)):
            fold_of[test] = i
    kind = "grouped" if videos[0].group else "stratified"
    return _cross_validation(videos, fold_of, f"{kind} {count}-fold cross-validation")


def recordings_protocol(videos: list[Video], seed: int, most: int = FOLDS) -> Manifest:
    """Divide long recordings into folds, by the user's train/test split or else by group.

    A group is the videos of one subject or scene. Whole groups are spread evenly over at most
    `most` folds. A recording without a group is a group of its own. If there is only one group, its
    recordings are spread over the folds instead. If there is only one recording, it is cut into
    stretches that are held out in turn.
    """
    if videos[0].roles:
        return given_splits(videos)
    kind = "whole groups" if videos[0].group else "whole recordings"
    videos = _join_groups_that_share_files([replace(v, group=v.group or v.id) for v in videos])
    if len({video.content for video in videos}) == 1:
        kind, videos = f"stretches of one recording, {ONE_SUBJECT}", stretches(videos[0], most)
    elif len({video.group for video in videos}) == 1:
        kind = f"the recordings of one group, {ONE_SUBJECT}"
        videos = _join_groups_that_share_files([replace(video, group=video.id) for video in videos])
    groups = sorted({str(video.group) for video in videos}, key=lambda name: digest(name, seed))
    count = min(most, len(groups))

    def dealt(order: list[str]) -> Manifest:
        fold_of = np.array([order.index(str(video.group)) % count for video in videos])
        return _cross_validation(videos, fold_of, f"{count}-fold cross-validation over {kind}")

    # Folds that do not depend on the labels keep their indexes when the labels change.
    blind = dealt(groups)
    if all(blind.truth[fold.train].any(axis=0).all() for fold in blind.folds):
        return blind
    # Groups are dealt out in the order of their rarest class, to spread each class over the folds.
    sizes = Counter(label for video in videos for label in video.labels)
    rarest = {
        g: min(((sizes[n], n) for v in videos if v.group == g for n in v.labels), default=(0, ""))
        for g in groups
    }
    return dealt(sorted(groups, key=rarest.__getitem__))


def leaks(videos: list[Video]) -> list[InputError]:
    """Find groups (subjects or scenes) or identical videos that are both trained and tested on.

    Identical videos with different labels are reported too.

    Returns:
        A list with an error for each kind of problem that was found. It is empty if all is well.
    """
    groups, files = defaultdict(list), defaultdict(list)
    for video in videos:
        groups[video.group].append(video)
        files[video.content].append(video)

    def straddles(members: list[Video]) -> bool:
        return len({tuple(video.roles) for video in members}) > 1

    def named(copies: list[Video]) -> str:
        return " = ".join(f"{video.id} ({', '.join(video.labels)})" for video in copies)

    one_side = "in both train and test", "Keep each on one side."
    offenders = {
        ("groups lie", *one_side): [name for name in groups if name and straddles(groups[name])],
        ("identical videos lie", *one_side): [
            " = ".join(video.id for video in same) for same in files.values() if straddles(same)
        ],
        ("identical videos have", "different labels", "Keep one of each."): [
            named(same) for same in files.values() if len({tuple(v.labels) for v in same}) > 1
        ],
    }
    return [
        InputError.listing(f"{what} {how}", items, advice)
        for (what, how, advice), items in offenders.items()
        if items
    ]


def problems(manifest: Manifest) -> list[InputError]:
    """Check that every fold can be trained and scored, which too small a class would prevent.

    The result is a list with an error for the first problem found, or an empty list.
    """
    if not manifest.classes and manifest.recordings:
        return [InputError("No bout has a label, so there is nothing to learn. Label some bouts.")]
    if len(manifest.classes) < 2 - manifest.recordings:
        return [
            InputError(
                f"At least two classes are needed, but there is only {manifest.classes}. Add clips "
                "of another class, such as clips in which nothing happens."
            )
        ]
    if not all(fold.train and fold.test for fold in manifest.folds):
        return [
            InputError(
                f"The evaluation ({manifest.protocol}) has no training videos or no test videos. "
                "If you give a split, mark some videos as train and some as test. Otherwise, give "
                "videos of at least two groups (subjects or scenes)."
            )
        ]
    shares = np.array([manifest.truth[fold.train].mean(axis=0) for fold in manifest.folds])
    classes = np.array(manifest.classes)
    if absent := classes[(shares == 0).any(axis=0)].tolist():
        what = f"classes are too small for the protocol ({manifest.protocol})"
        ignoring = " ".join(f"--ignore {shlex.quote(name)}" for name in absent[:3])
        advice = (
            "A class cannot be learned while all of its videos are held out. Label it in videos "
            "of another group (in a single recording, at a distant time), or leave it out with "
            f"{ignoring} (the setting `ignore`)."
        )
        return [InputError.listing(what, absent, advice)]
    if not manifest.recordings and (always := classes[(shares == 1).any(axis=0)].tolist()):
        what = "classes are in every training video of some fold"
        advice = "A class is learned by contrast, so add videos that do not show it."
        return [InputError.listing(what, always, advice)]
    return []


def _one_group_of_each_class(videos: list[Video]) -> Manifest | None:
    """Make folds that each test at least one group of every class, if no group mixes classes.

    A group is the videos of one subject or scene. Leaving out one such group would make its class
    the rarest in training, and scores would fall below chance. The result is None if a group has
    several classes, or a class only one group.
    """
    pairs = sorted({(tuple(video.labels), str(video.group)) for video in videos})
    count = min(Counter(labels for labels, _ in pairs).values())
    if len(pairs) > len({group for _, group in pairs}) or count < 2:
        return None
    fold_of = {group: i % count for i, (_, group) in enumerate(pairs)}
    protocol = f"{count} folds, each of which tests groups of every class"
    return _cross_validation(videos, np.array([fold_of[str(v.group)] for v in videos]), protocol)


def _cross_validation(videos: list[Video], fold_of: np.ndarray, protocol: str) -> Manifest:
    tests = (fold_of == i for i in np.unique(fold_of))
    folds = [Fold(np.flatnonzero(~test).tolist(), np.flatnonzero(test).tolist()) for test in tests]
    return Manifest(videos, folds, protocol, cross_validated=True)


def _join_groups_that_share_files(videos: list[Video]) -> list[Video]:
    """Merge groups that contain copies of the same video, so that no fold separates the copies.

    A group is the videos of one subject or scene.
    """
    names, group = np.unique([str(video.group) for video in videos], return_inverse=True)
    _, file = np.unique([video.content for video in videos], return_inverse=True)
    holds = coo_array((np.ones(len(videos)), (group, file)))
    _, part = connected_components(holds @ holds.T)
    joined = ["+".join(names[part == component]) for component in part]
    return [replace(video, group=joined[i]) for video, i in zip(videos, group, strict=True)]
