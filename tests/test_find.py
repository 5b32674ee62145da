"""Searching an index, and the command `find` on synthetic videos."""

import csv
import io
import shutil
import sys
from itertools import pairwise
from math import ceil, floor
from pathlib import Path

import numpy as np
import pytest
from arena import arena_video
from direct import Build
from helpers import call_counter, tiny_video_network, write_csv

from actionwords.cli import main
from actionwords.features.networks.text import embed_texts
from actionwords.features.networks.video import VideoNetwork
from actionwords.index import search as searching
from actionwords.index.search import example_query, search
from actionwords.model import cached_check, cached_video
from actionwords.search import example, indexer
from actionwords.search.text import OTHER_ACTIONS

BOUTS = {
    "a.mkv": [("shake", 1, 3), ("nod", 4, 6), ("shake", 7, 9)],
    "=b@1.mkv": [("nod", 1, 3), ("dark", 4, 6), ("shake", 7, 9)],
}


def literal_search(example_rows, parts, lengths, vectors, searchable):
    """Score every span one by one, and keep taking the best that overlaps no earlier hit."""

    def part_means(rows):
        cuts = [len(rows) * part / parts for part in range(parts + 1)]
        return [rows[floor(a) : ceil(b)].mean(axis=0) for a, b in pairwise(cuts)]

    scored, steps, bounded = [], len(vectors), [False, *searchable, False]
    for first in range(steps):
        for end in range(first + 1, steps + 1):
            whole = not (bounded[first] or bounded[end + 1])
            short = min(min(lengths) / 2, steps) <= end - first < min(lengths)
            if searchable[first:end].all() and (end - first in lengths or (whole and short)):
                pairs = zip(part_means(example_rows), part_means(vectors[first:end]), strict=True)
                cosines = [a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs]
                scored.append((np.mean(cosines), first, end))
    hits = []
    for score, first, end in sorted(scored, reverse=True):
        if all(end <= other[1] or first >= other[2] for other in hits):
            hits.append((score, first, end))
    return np.reshape(hits, (-1, 3))


@pytest.mark.parametrize("seed", range(30))
def test_search_equals_the_literal_one_and_hits_are_searchable_and_disjoint(seed, monkeypatch):
    monkeypatch.setattr(searching, "BATCH", 7)
    rng = np.random.default_rng(seed)
    vectors, wanted = (rng.normal(size=(rng.integers(1, most), 5)) for most in (60, 12))
    searchable, parts = rng.random(len(vectors)) > rng.choice([0, 0.1, 0.5]), rng.integers(1, 6)
    query = example_query(wanted, parts, stretches=(0.7, 1, 1.4))
    spans, scores = search(query, vectors, searchable)
    expected = literal_search(wanted, parts, query.lengths, vectors, searchable)
    np.testing.assert_allclose(np.column_stack([scores, spans]), expected, atol=1e-9)
    covered = np.zeros(len(vectors), int)
    for first, end in spans:
        covered[first:end] += 1
    assert (covered <= searchable).all()


def test_the_order_within_an_example_matters():
    up, down = np.eye(2)
    vectors = np.repeat([down, up, -up, up, down], 6, axis=0)
    spans, scores = search(example_query(vectors[18:], stretches=[1]), vectors, np.ones(30, bool))
    assert (spans[0].tolist(), scores[0]) == ([18, 30], pytest.approx(1))


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searched")
    for name, bouts in BOUTS.items():
        arena_video(folder / name, 10, bouts)
    return folder


@pytest.fixture
def find(originals, tmp_path, monkeypatch, capsys):
    """Give a function that runs the command among the videos, and returns its rows and messages."""
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "videos"))
    monkeypatch.setattr("actionwords.search.motion.WORDS", 4)

    def run(*arguments):
        error = ""
        try:
            main(["find", *map(str, arguments)])
        except SystemExit as stop:
            error = f"exit: {stop.code}"
        output, messages = capsys.readouterr()
        assert not output or output.startswith("path,start,end,score\n")
        rows = list(csv.reader(io.StringIO(output)))[1:]
        return [(path, *map(float, numbers)) for path, *numbers in rows], messages + error

    return run


@pytest.fixture
def work(monkeypatch):
    """Count the slow operations. Calling it reads the counts and resets them."""
    return call_counter(
        monkeypatch,
        hashed=(cached_check, "video_digest"),
        checked=(cached_check.CheckingDecoder, "__init__"),
        tracked=(cached_video, "add_regions"),
        indexed=(cached_video, "index_vectors"),
        fitted=(indexer, "fit_motion"),
    )


def shown(hit):
    """Name the video of a hit, and the action at the hit's middle."""
    name, middle = hit[0].removeprefix("'"), (hit[1] + hit[2]) / 2
    return name, next((action for action, a, b in BOUTS[name] if a < middle < b), "rest")


def test_an_example_finds_the_same_action_and_no_hit_overlaps_it_or_dark_time(find):
    hits, messages = find(".", "a.mkv", "--like", "./a.mkv@1-0:03")
    assert not messages
    assert set(map(shown, hits[:2])) == {("a.mkv", "shake"), ("=b@1.mkv", "shake")}
    assert [hit[3] for hit in hits] == sorted((hit[3] for hit in hits), reverse=True)
    for path, forbidden in {"a.mkv": (1, 3), "'=b@1.mkv": (4, 6)}.items():
        spans = sorted([forbidden, *(hit[1:3] for hit in hits if hit[0] == path)])
        assert len(spans) > 2
        assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
    assert shown(find(".", "--like", "=b@1.mkv@1-3")[0][0]) == ("a.mkv", "nod")


def test_no_work_is_done_twice_and_the_answer_depends_only_on_the_videos(
    find, work, cache_folder, tmp_path
):
    first, _ = find(*BOUTS, "--like", "a.mkv@1-3")
    assert work() == {"hashed": 2, "checked": 2, "tracked": 2, "fitted": 1, "indexed": 2}
    outside = arena_video(tmp_path / "outside.mkv", 3, [("nod", 0, 3)])
    assert shown(find(*BOUTS, "--like", f"{outside}@0.5-2.5")[0][0])[1] == "nod"
    assert work() == {"hashed": 1, "checked": 1, "tracked": 1, "indexed": 1}
    find(*BOUTS, outside, "--like", "a.mkv@1-3")
    assert work() == {"fitted": 1, "indexed": 3}
    for features in cache_folder.glob("*-features-*"):
        features.unlink()
    assert find(*reversed(BOUTS), "--like", "a.mkv@1-3")[0][:2] == first[:2]
    assert work() == {}


def test_a_video_outside_the_sample_leaves_the_vocabulary_alone(find, work, monkeypatch):
    monkeypatch.setattr(indexer, "SAMPLED_VIDEOS", 1)
    monkeypatch.setattr(indexer, "SAMPLED_FRAMES", 1)
    for name in BOUTS:
        find(name, "--like", f"{name}@1-3")
    work()
    assert find(*BOUTS, "--like", "a.mkv@1-3")[0]
    assert work() == {"indexed": 1}


def test_indexes_are_kept_if_the_features_do_not_fit(find, work, cache_folder, monkeypatch):
    expected = find(".", "--like", "a.mkv@1-3")
    small = [file for file in cache_folder.iterdir() if "-features-" not in file.name]
    limit = sum(file.stat().st_size for file in small) + 1000
    monkeypatch.setenv("ACTIONWORDS_CACHE_GB", str(limit / 1e9))
    shutil.rmtree(cache_folder)
    find(".", "--like", "a.mkv@1-3")
    work()
    assert find(".", "--like", "a.mkv@1-3") == expected
    assert work() == {}


def test_damaged_cache_files_are_made_again(find, cache_folder):
    expected = find(".", "--like", "a.mkv@1-3")
    for file in cache_folder.glob("actionwords-*"):
        content = bytearray(file.read_bytes())
        content[len(content) // 2] ^= 255
        file.write_bytes(content)
    assert find(".", "--like", "a.mkv@1-3") == expected


def test_detect_and_find_share_their_trajectories(find, work, tmp_path):
    rows = [[name, *bout] for name in BOUTS for bout in BOUTS[name] if bout[0] != "dark"]
    write_csv(Path("events.csv"), [["path", "label", "start", "end"], *rows])
    built = Build(
        Path.cwd(),
        "models/d-e",
        datasets={"d": {"format": "csv", "path": "events.csv", "shards": 1, "independent": True}},
        experiments={"e": {"from": "fast", "descriptors": ["hof"], "words": 2, "pca": 6}},
    )
    main(["detect", str(built.files["models/d-e"]), "a.mkv", "-o", str(tmp_path / "found")])
    assert work()["tracked"] == 1
    example.MotionSearch(example.Videos(["a.mkv"])).like("a.mkv", 1, 3)
    assert work() == {"fitted": 1, "indexed": 1}


def test_unreadable_files_are_named_once_and_passed_over(find):
    Path("broken.mp4").write_text("not a video")
    hits, messages = find(".", "absent.mp4", "--like", "a.mkv@1-3")
    assert shown(hits[0])[1] == "shake"
    assert (messages.count("broken.mp4"), messages.count("absent.mp4")) == (1, 1)
    assert messages.endswith("exit: Error: 2 of 4 files could not be used.")


@pytest.mark.parametrize(
    ("like", "cause"),
    [
        ("a.mkv", "should look like"),
        ("a.mkv@3-1", "must end after it starts"),
        ("a.mkv@one-3", "is not a time"),
        ("a.mkv@250-300", "lasts only 10.0 seconds"),
        ("absent.mkv@1-3", "absent.mkv"),
    ],
)
def test_a_bad_example_is_refused_before_any_tracking(find, work, like, cause):
    hits, messages = find(".", "--like", like)
    assert not hits
    assert cause in messages
    assert "tracked" not in work()


def test_a_dark_example_and_motionless_videos_are_refused(find):
    assert "shows nothing from 4.5 to 5.5" in find(".", "--like", "=b@1.mkv@4.5-5.5")[1]
    still = arena_video(Path("still.mkv"), 2, [])
    assert "Almost nothing moves" in find(still, "--like", "a.mkv@1-3")[1]


def test_a_text_is_scored_by_its_cosine_with_the_networks_embedding(
    find, work, tmp_path, monkeypatch
):
    for module in ("torch", "transformers", "onnxruntime"):
        pytest.importorskip(module)
    network = str(tiny_video_network(tmp_path))
    monkeypatch.setattr("actionwords.search.text.DEFAULT_VIDEO_NETWORK", network)
    clips = [arena_video(Path(f"clips/{n}.mkv"), 0.4 * n, [("nod", 0, 3)], n) for n in (1, 2, 3)]
    joint = np.vstack(
        [VideoNetwork(network, mirror_half=False).extract(clip)["joint"] for clip in clips]
    )
    for text, expected_work in {"left": 3, "right up": 0}.items():
        hits, _ = find("clips", "--text", text)
        wanted = embed_texts(network, [text])[0] - embed_texts(network, OTHER_ACTIONS).mean(axis=0)
        cosines = joint @ wanted / np.linalg.norm(wanted)
        assert [hit[0] for hit in hits] == [str(clips[n]) for n in np.argsort(-cosines)]
        assert [hit[3] for hit in hits] == pytest.approx(sorted(cosines)[::-1], abs=1e-3)
        assert work().get("tracked", 0) == expected_work
    hits, _ = find("=b@1.mkv", "--text", "left")
    assert hits
    assert all(end <= 4 or start >= 6 for _, start, end, _ in hits)


def test_a_text_needs_words_and_the_extra(find, work, monkeypatch):
    assert "give some words" in find(".", "--text", " ")[1]
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "[network]" in find(".", "--text", "left")[1]
    assert work() == {}
