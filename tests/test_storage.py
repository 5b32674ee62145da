import json
import zipfile

import numpy as np
import pytest

from actionwords.classify.method import Candidate
from actionwords.datasets.source import Source
from actionwords.errors import InputError
from actionwords.features import shard as shards
from actionwords.features.cap import lowest, priorities
from actionwords.features.channel import Channel
from actionwords.features.extractor import select
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.features.shard import Shard, add_video, write_shard
from actionwords.stages.learn import StoredVolumes
from actionwords.support.plain_data import dump, load
from actionwords.support.storage import Archive, write_archive
from actionwords.video.clip import Clip


@pytest.fixture
def rows(rng):
    places = {name: rng.uniform(8, 100, 500).astype(np.float32) for name in DenseTrajectories.place}
    return {**places, "hog": rng.random((500, 96), np.float32), "shape": rng.normal(size=(500, 30))}


@pytest.fixture
def store(tmp_path, rows, monkeypatch):
    monkeypatch.setattr(shards, "CHUNK", 64)

    def store(cap):
        clip = Clip("unused")
        clip.extent = (200, 100, 400)
        with write_shard(tmp_path / f"{cap}.npz") as shard:
            parts = (select(rows, slice(i, i + 150)) for i in range(0, 500, 150))
            add_video(shard, "a", clip, DenseTrajectories(), parts, cap)
            add_video(shard, "empty", clip, DenseTrajectories(), [], cap)
        return Shard(tmp_path / f"{cap}.npz")

    return store


def read(channel, *levels):
    return np.vstack([np.hstack(chunk) for chunk in channel.read(levels, "a")])


def test_features_come_back_within_their_quantisation(store, rows):
    shard = store(None)
    assert shard.videos["a"]["chunks"] == [64] * 7 + [52]
    np.testing.assert_allclose(read(Channel(["hog"]), shard), rows["hog"], atol=0.501 / 255)
    np.testing.assert_allclose(
        read(Channel(["hog", "shape"]), shard)[:, 96:], rows["shape"], atol=2e-3
    )
    assert list(Channel(["hog"]).read([shard], "empty")) == []


def test_xyt_is_the_place_as_a_share_of_the_clip(store, rows):
    expected = np.c_[rows["x"] / 200, rows["y"] / 100, (rows["frame"] - 7.5) / 400].clip(0, 0.999)
    np.testing.assert_allclose(
        read(Channel(["hog"], xyt=True), store(None))[:, 96:], expected, rtol=1e-6
    )


def test_a_cap_keeps_the_same_features_whether_storing_or_reading(store):
    expected = read(Channel(["hog"], cap=90), store(None))
    assert len(expected) == 90
    assert (read(Channel(["hog"]), store(90)) == expected).all()
    assert (read(Channel(["hog"], cap=90), store(200)) == expected).all()
    assert Channel(["hog"], cap=90).counts([store(200)], "a") == (90, 500)


def test_in_a_model_of_release_0_3_further_levels_add_the_same_share_under_a_cap(store):
    channel, whole = Channel(["hog"], cap=100, cap_first_level=True), store(None)
    alone = read(Channel(["hog"], cap=100), whole)
    for levels in ([whole, whole], [store(100), store(100)]):
        assert (read(channel, *levels) == np.vstack([alone, alone])).all()
        assert channel.counts(levels, "a") == (200, 1000)


@pytest.mark.parametrize(("cap", "expected"), [(40, 40), (700, 500), (None, 500)])
def test_matched_levels_share_the_count_of_the_first(store, cap, expected):
    channel, levels = Channel(["hog"], cap=cap, match_first_level=True), [store(cap)] * 2
    kept = read(channel, *levels)
    assert len(kept) == channel.counts(levels, "a")[0] == expected
    np.testing.assert_array_equal(*np.split(kept, 2))  # two equal levels give half each


def test_a_cap_spans_all_levels(store):
    assert len(read(Channel(["hog"], cap=150), store(100), store(None))) == 150


def test_a_cap_favours_no_part_of_a_video():
    place = np.indices((40, 50, 50)).reshape(3, -1).astype(np.float32)
    kept = lowest(priorities(place), 10_000).reshape(40, 50, 50)
    for axes in ((0, 1), (0, 2), (1, 2)):
        np.testing.assert_allclose(kept.mean(axis=axes), 0.1, atol=0.025)


def test_features_of_format_version_1_open(tmp_path):
    """Built from docs/formats.md, not by our writer. A new version gets a test of its own."""
    columns = {
        "lot": np.uint32([7, 3]),
        "hog": np.uint8([[0, 255], [51, 102]]),
        "shape": np.float16([[1], [-2]]),
    }
    columns |= {"x": np.float32([5, 10]), "y": np.float32([2, 4]), "frame": np.float32([15, 17])}
    np.savez(tmp_path / "old.npz", **{f"a/0/{name}": column for name, column in columns.items()})
    entry = {"found": 9, "chunks": [2], "extent": [20, 10, 40], "lag": 7}
    with zipfile.ZipFile(tmp_path / "old.npz", "a") as file:
        file.writestr(
            "header.json", json.dumps({"kind": "features", "version": 1, "videos": {"a": entry}})
        )
    got = read(Channel(["hog", "shape"], xyt=True, cap=1), Shard(tmp_path / "old.npz"))
    np.testing.assert_allclose(got, [[0.2, 0.4, -2, 0.5, 0.4, 0.25]])


def test_a_missing_column_is_named_with_those_that_exist(store):
    with pytest.raises(InputError, match=r"no column 'hof' for the video 'a'.*hog, shape\.$"):
        read(Channel(["hog", "hof"]), store(None))


def test_a_damaged_column_name_is_not_taken_for_a_missing_column(store):
    path = store(None).path
    before, _, after = path.read_bytes().rpartition(b"a/0/hog.npy")  # in the zip file's directory
    path.write_bytes(before + b"a/0/hig.npy" + after)
    with pytest.raises(InputError, match="is damaged"):
        read(Channel(["hog"]), Shard(path))


def test_newer_and_foreign_files_are_refused(tmp_path):
    with write_archive(tmp_path / "new.npz", "features", 99):
        pass
    with pytest.raises(InputError, match="Upgrade"):
        Shard(tmp_path / "new.npz")
    np.savez(tmp_path / "other.npz", a=[1])
    with pytest.raises(InputError, match="not written by actionwords"):
        Shard(tmp_path / "other.npz")


def test_any_flipped_byte_is_named_or_harmless(tmp_path, rng):
    with write_archive(file := tmp_path / "a.npz", "any") as archive:
        archive.add({"x": (values := rng.random(20))})
    data, errors = file.read_bytes(), []
    for i in range(len(data)):
        file.write_bytes(data[:i] + bytes([data[i] ^ 0x55]) + data[i + 1 :])
        try:
            with Archive(file, "any") as archive:
                np.testing.assert_equal(archive["x"], values)
        except InputError as error:
            errors.append(str(error))
    assert len(errors) > 300
    assert all(f"{file} is damaged" in error and "Delete it" in error for error in errors)


def test_a_huge_header_or_shape_is_refused_before_it_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("header.json", '{"kind": "model", "version": 1}' + " " * 20_000_000)
    with pytest.raises(InputError, match=r"a\.npz is damaged.*`models`"):
        Archive(tmp_path / "a.npz", "model")
    with zipfile.ZipFile(tmp_path / "b.npz", "w") as file:
        file.writestr("header.json", '{"kind": "model", "version": 1}')
        with file.open("x.npy", "w") as member:
            header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
            np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(InputError, match=r"b\.npz is damaged"):
        Archive(tmp_path / "b.npz", "model")["x"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.npz").write_text("old")
    with (
        pytest.raises(ValueError, match="pickle"),
        write_archive(tmp_path / "a.npz", "any") as archive,
    ):
        archive.add({"fine": np.zeros(3), "not": np.array([object()])})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.npz", "old")]


def test_false_and_zero_reach_a_job_where_the_default_is_none():
    for value in (Candidate("dt", 1, False, False), Source("csv", point_events=0, time_offset=0.0)):
        assert load(type(value), json.loads(json.dumps(dump(value)))) == value
    assert dump(Source("csv", crop=[], independent=False)) == dump(Source("csv"))


@pytest.mark.parametrize(
    "array",
    [
        np.arange(300_000.0).reshape(3, -1).T,  # in Fortran order, and of several pieces
        np.array(2.5),
        np.empty((0, 3), np.uint8),
        np.array(["a", "é b"]),
        np.arange(4, dtype=">i2"),
    ],
    ids=["large", "scalar", "empty", "text", "big-endian"],
)
def test_an_archive_reads_arrays_as_numpy_does(tmp_path, array):
    with write_archive(tmp_path / "a.npz", "test") as writer:
        writer.add({"a": array})
    with Archive(tmp_path / "a.npz", "test") as archive:
        np.testing.assert_array_equal(archive["a"], np.load(tmp_path / "a.npz")["a"], strict=True)
        assert archive["a"].flags.writeable


def test_stored_volumes_are_converted_as_numpy_converts_them(tmp_path, rng):
    flow = np.float16(rng.normal(size=(3, 2, 5, 4, 4)) * 10.0 ** rng.integers(-8, 4, (5, 4, 4)))
    with write_archive(tmp_path / "a.npz", "volumes") as writer:
        writer.add({"0/flow": flow})
        writer.header["chunks"] = [3]
    with Archive(tmp_path / "a.npz", "volumes") as archive:
        [read] = StoredVolumes(archive, "flow")
    np.testing.assert_array_equal(read, np.float32(flow), strict=True)
