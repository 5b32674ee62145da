import pytest

from actionwords.datasets.folds import (
    given_splits,
    instead_of_given_splits,
    leaks,
    own_protocol,
    problems,
)
from actionwords.datasets.manifest import Video
from actionwords.datasets.vocabulary_sets import vocabulary_sets
from actionwords.errors import InputError
from actionwords.study.dataset import read_dataset


def videos(n, group=lambda i: None, roles=lambda i: [], content=str, label=lambda i: "ab"[i % 2]):
    return [
        Video(f"v{i}", f"v{i}", [label(i)], group(i), roles(i), files={"": content(i)})
        for i in range(n)
    ]


def fold_of(manifest):
    return {i: number for number, fold in enumerate(manifest.folds) for i in fold.test}


def test_a_split_column_comes_first():
    manifest = own_protocol(videos(6, str, lambda i: ["test" if i > 3 else "train"]), False, 0)
    assert [(fold.train, fold.test) for fold in manifest.folds] == [([0, 1, 2, 3], [4, 5])]


@pytest.mark.parametrize(("groups", "folds"), [(3, 3), (25, 25), (26, 5)])
def test_groups_are_left_out_whole(groups, folds):
    manifest = own_protocol(videos(4 * groups, lambda i: f"g{i // 4}"), False, 0)
    assert len(manifest.folds) == folds
    assert sorted(manifest.splits[0]) == list(range(4 * groups))
    for fold in manifest.folds:
        assert not {i // 4 for i in fold.train} & {i // 4 for i in fold.test}


@pytest.mark.parametrize("count", [2, 4, 5])
def test_our_own_folds_test_every_clip_once_and_fit_nothing_on_its_source_video(count):
    """Source videos hold clips of both classes, and one clip also occurs in a second source."""
    clips = videos(60, lambda i: f"g{i // 3}", lambda i: ["train"], lambda i: str(i % 58))
    manifest = instead_of_given_splits(clips, count, 0)
    assert sorted(manifest.splits[0]) == list(range(60))
    assert not problems(manifest)

    def sources(indices):
        return {name for i in indices for name in (clips[i].group, clips[i].content)}

    sets = vocabulary_sets(manifest)
    assert sorted(fold for vocabulary in sets for fold in vocabulary.folds) == list(range(count))
    for vocabulary in sets:
        for fold in (manifest.folds[i] for i in vocabulary.folds):
            assert vocabulary.videos
            assert not sources(fold.test) & sources([*fold.train, *vocabulary.videos])


def test_only_jhmdb_among_sets_of_clips_can_have_our_own_folds():
    """On the papers' own data sets, our scores stand beside published ones."""
    assert read_dataset("a", {"format": "jhmdb", "folds": 4}).source.folds == 4
    with pytest.raises(InputError, match="`folds` has no meaning"):
        read_dataset("a", {"format": "hmdb51", "folds": 4})


def test_without_groups_independence_must_be_declared():
    with pytest.raises(InputError, match="independent: true"):
        own_protocol(videos(20), False, 0)
    manifest = own_protocol(videos(20), True, 0)
    assert [manifest.truth[fold.test].sum(axis=0).tolist() for fold in manifest.folds] == [
        [2, 2]
    ] * 5
    assert (
        manifest.folds
        == own_protocol(videos(20), True, 0).folds
        != own_protocol(videos(20), True, 1).folds
    )


@pytest.mark.parametrize("group", [lambda i: None, lambda i: f"g{i // 6}", str])
def test_identical_files_share_a_fold(group):
    folds = fold_of(own_protocol(videos(60, group, content=lambda i: str(i % 52)), True, 0))
    assert all(folds[i] == folds[i + 52] for i in range(8))
    assert len(set(folds.values())) >= 5


def test_a_split_that_leaks_is_reported():
    found = leaks(
        videos(
            6,
            lambda i: f"g{i // 2}",
            lambda i: ["test" if i > 2 else "train"],
            lambda i: str(i % 5),
        )
    )
    assert [str(error).splitlines()[1:] for error in found] == [
        ["  g1"],
        ["  v0 = v5"],
        ["  v0 (a) = v5 (b)"],
    ]


def test_a_class_of_one_group_is_too_small():
    manifest = own_protocol(
        videos(12, lambda i: f"g{i // 4}", label=lambda i: "ab"[i % 2] if i else "rare"), False, 0
    )
    [error] = problems(manifest)
    assert "too small" in str(error)
    assert str(error).endswith("rare")


def rotating(common):
    """Three splits of 100 videos, of which the first `common` always train."""
    return given_splits(
        videos(
            100,
            roles=lambda i: ["test" if i >= common and i % 3 == s else "train" for s in range(3)],
        )
    )


@pytest.mark.parametrize(
    ("manifest", "per_fold", "pools"),
    [
        (rotating(15), False, 1),
        (rotating(14), False, 3),
        (rotating(15), True, 3),
        (own_protocol(videos(100, lambda i: f"g{i // 4}"), False, 0), False, 2),
        (own_protocol(videos(100, lambda i: f"g{i // 4}"), False, 0), True, 25),
        (own_protocol(videos(4, lambda i: f"g{i // 2}"), False, 0), False, 2),
    ],
)
def test_a_pool_holds_no_test_video_of_the_folds_it_serves(manifest, per_fold, pools):
    found = vocabulary_sets(manifest, per_fold)
    assert len(found) == pools
    assert [i for pool in found for i in pool.folds] == list(range(len(manifest.folds)))
    for pool in found:
        assert len(pool.videos) >= 0.15 * len(manifest.videos)
        assert all(set(pool.videos) <= set(manifest.folds[i].train) for i in pool.folds)


def test_a_common_pool_must_cover_every_class():
    manifest = rotating(20)
    manifest.videos[50:53] = [
        Video("", "", ["c"], roles=video.roles) for video in manifest.videos[50:53]
    ]
    assert len(vocabulary_sets(manifest)) == 3
