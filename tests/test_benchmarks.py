"""The public data sets' loaders, on the official lists and on layouts of empty files."""

import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import read_csv

from actionwords.datasets.check import examine
from actionwords.datasets.folds import given_splits, leave_one_group_out, leave_one_sequence_out
from actionwords.datasets.public.benchmarks import BENCHMARKS, HOLLYWOOD
from actionwords.datasets.public.gather import gather
from actionwords.datasets.source import Source
from actionwords.datasets.stamps import visible_files
from actionwords.datasets.vocabulary_sets import vocabulary_sets
from actionwords.errors import InputError


@pytest.fixture
def lists(shared):
    return {
        path.name.removeprefix("kth-"): path for path in visible_files(shared / "data/annotations")
    }


def sizes(videos):
    return [(len(fold.train), len(fold.test)) for fold in given_splits(videos).folds]


def touch(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return str(root)


def test_hmdb51(lists):
    videos = list(BENCHMARKS["hmdb51"].read(lists))
    assert len({video.id for video in videos}) == len(videos) == 6766
    assert sizes(videos) == [(3570, 1530)] * 3
    assert len(given_splits(videos).classes) == 51
    assert Counter(video.id[0] for video in videos if video.id[0] in "-#") == {"-": 13, "#": 16}
    for video in videos:
        assert f"{video.id} " in lists[f"{video.labels[0]}_test_split1.txt"].read_text()
    assert len(vocabulary_sets(given_splits(videos))) == 3


def test_ucf101(lists):
    videos = list(BENCHMARKS["ucf101"].read(lists))
    assert sizes(videos) == [(9537, 3783), (9586, 3734), (9624, 3696)]
    for split in range(3):
        for role in ("train", "test"):
            official = {
                line.split()[0]
                for line in lists[f"{role}list0{split + 1}.txt"].read_text().splitlines()
            }
            assert {f"{v.labels[0]}/{v.id}" for v in videos if v.roles[split] == role} == official
    [pool] = vocabulary_sets(given_splits(videos))
    assert {videos[i].group[-2:] for i in pool.videos} == {"22", "23", "24", "25"}


@pytest.mark.parametrize("layout", ["UCF101/{name}", "UCF-101/{label}/{name}"])
def test_a_whole_ucf101_needs_no_lists(lists, tmp_path, layout):
    expected = sorted(BENCHMARKS["ucf101"].read(lists), key=lambda video: video.id)
    path = touch(tmp_path / "copy", [layout.format(name=v.id, label=v.labels[0]) for v in expected])
    found = gather(Source("ucf101", path), tmp_path / "resources")
    assert [replace(video, path=video.id) for video in found] == expected
    assert not (tmp_path / "resources").exists()


def test_kth(lists):
    videos = list(BENCHMARKS["kth"].read(lists))
    assert (len(videos), len({video.path for video in videos})) == (2391, 599)
    assert sizes(videos) == [(1528, 863)]
    assert {video.group[-2:] for video in videos if video.roles == ["test"]} == {
        "02",
        "03",
        "05",
        "06",
        "07",
        "08",
        "09",
        "10",
        "22",
    }
    assert all(
        video.path.split("_")[1] == video.labels[0] and video.first < video.last for video in videos
    )
    assert (videos[1].path, videos[1].first, videos[1].last) == (
        "person01_boxing_d1_uncomp.avi",
        95,
        184,
    )


def test_ucf50_takes_labels_from_folders_and_names_missing_groups(tmp_path):
    names = [
        f"UCF50/{a}/v_{b}_g{g:02}_c01.avi"
        for a, b in [("Billiards", "Billards"), ("Punch",) * 2]
        for g in range(1, 28)
    ]
    path = touch(tmp_path, names[1:])
    with pytest.raises(InputError, match=r"6,618 videos, but .* only 50"):
        gather(Source("ucf50", path), tmp_path)
    videos = gather(Source("ucf50", path, subset=True), tmp_path)
    manifest = leave_one_group_out(videos)
    assert (manifest.classes, len(manifest.folds)) == (["Billiards", "Punch"], 25)
    assert [video.id for video in videos if video.path == video.id] == ["v_Billiards_g01_c01.avi"]


def test_hollywood2_is_multi_label_and_ignores_autotrain(tmp_path):
    clips = [f"actionclip{role}0000{i}" for role in ("train", "test", "autotrain") for i in (1, 2)]
    path = touch(
        tmp_path,
        [
            *(f"Hollywood2/AVIClips/{name}.avi" for name in clips),
            "Hollywood2/ClipSets/actions_train.txt",
        ],
    )
    for label in HOLLYWOOD:
        for role in ("train", "test", "autotrain"):
            signs = [1 if label in ("Eat", "Kiss") else -1, 1 if label == "Run" else -1]
            lines = [f"actionclip{role}0000{i}  {sign}\n" for i, sign in enumerate(signs, 1)]
            (tmp_path / f"Hollywood2/ClipSets/{label}_{role}.txt").write_text("".join(lines))
    videos = gather(Source("hollywood2", path, subset=True), tmp_path)
    assert [(video.labels, *video.roles) for video in videos] == [
        (labels, role) for role in ("test", "train") for labels in (["Eat", "Kiss"], ["Run"])
    ]


def test_missing_videos_are_counted_and_named(lists):
    [error] = examine(BENCHMARKS["kth"].read(lists), Source("kth"), {}).faults
    assert "missing (599)" in str(error)
    assert "person01_boxing_d1_uncomp.avi" in str(error)


def test_two_different_copies_under_one_path_are_refused(tmp_path):
    path = touch(tmp_path, ["original/a.avi", "stabilised/a.avi"])
    (tmp_path / "stabilised/a.avi").write_text("other")
    with pytest.raises(InputError, match="differ"):
        gather(Source("hmdb51", path), tmp_path)


def test_jhmdb_has_its_official_splits_and_its_sources_as_groups(shared, tmp_path):
    zipfile.ZipFile(shared / "data/annotations/jhmdb/splits.zip").extractall(tmp_path)
    videos = list(BENCHMARKS["jhmdb"].read({path.name: path for path in visible_files(tmp_path)}))
    manifest = given_splits(videos)
    assert [(len(fold.train), len(fold.test)) for fold in manifest.folds] == [
        (660, 268),
        (658, 270),
        (663, 265),
    ]
    assert [len(each.videos) for each in vocabulary_sets(manifest)] == [364]
    groups = {video.id: video.group for video in videos}
    assert groups["American_History_X_sit_u_cm_np1_fr_goo_39.avi"] == "American_History_X"
    assert not any(group.endswith(".avi") for group in groups.values())


def test_ut_interaction_leaves_one_sequence_out_of_each_set(shared, tmp_path):
    videos = gather(Source("ut-interaction", str(shared / "data/ut-interaction")), tmp_path)
    listed = {
        Path(row["path"]).name: row["label"]
        for row in read_csv(shared / "data/ut-interaction/videos.csv")
    }
    assert len({(listed[video.id], *video.labels) for video in videos}) == 6
    manifest = leave_one_sequence_out(videos)
    assert [len(fold.train) + len(fold.test) for fold in manifest.folds] == [60] * 20
    for fold in manifest.folds:
        assert len({Path(videos[i].path).parent for i in (*fold.train, *fold.test)}) == 1
    for each in vocabulary_sets(manifest):
        assert len(each.videos) > 50
        assert not {i for f in each.folds for i in manifest.folds[f].test} & set(each.videos)
