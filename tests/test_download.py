"""Fetching and unpacking, against a server on loopback."""

import hashlib
import shutil
import socket
import ssl
import subprocess
from collections import Counter
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import product
from threading import Thread

import pytest
from archives import rarred, serve, tarred, zipped
from helpers import actionwords, film, read_csv, write_study
from test_check import cut

from actionwords.datasets.expected import IGNORE_ESTIMATES
from actionwords.datasets.listing import listing
from actionwords.datasets.public.benchmarks import BENCHMARKS
from actionwords.datasets.public.fetch import fetch
from actionwords.datasets.public.gather import gather
from actionwords.datasets.public.unpack import RAR_TOOLS, unpack
from actionwords.datasets.source import Source
from actionwords.datasets.stamps import stamp
from actionwords.errors import InputError
from actionwords.figures.captions import about_data
from actionwords.figures.results import Data, Results
from actionwords.stages.download import checked_manifest
from actionwords.stages.settings import Download

needs_rar = pytest.mark.skipif(not any(map(shutil.which, RAR_TOOLS)), reason="needs unar or bsdtar")
PACKERS = [("zip", zipped), ("tar.gz", tarred), pytest.param("rar", rarred, marks=needs_rar)]
GOOD = zipped({"a.txt": b"a" * 5000})
HASH = f"sha256:{hashlib.sha256(GOOD).hexdigest()}"


@pytest.fixture
def dead():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


@pytest.mark.parametrize(
    ("url", "known", "cause"),
    [
        ("http://{dead}/a.zip", None, "refused"),
        ("ftp://{dead}/a.zip", None, "refused"),
        ("{server}/gone/a.zip", None, "404"),
        ("{server}/page/a.zip", None, "web page"),
        ("{server}/cut/a.zip", None, "IncompleteRead"),
        ("{server}/other/a.zip", HASH, "does not match"),
    ],
)
def test_a_bad_mirror_leaves_nothing_and_the_next_is_tried(tmp_path, dead, url, known, cause):
    pages = {
        "/a.zip": GOOD,
        "/cut/a.zip": GOOD,
        "/other/a.zip": zipped({}),
        "/page/a.zip": b"\n<!DOCTYPE html>",
    }
    with serve(pages) as (server, requested):
        bad = {"url": url.format(dead=dead, server=server), "hash": known}
        with pytest.raises(InputError, match=f"(?s)by hand.*{bad['url']}.*{cause}"):
            fetch([bad], tmp_path)
        assert not list(tmp_path.iterdir())
        good = {"url": f"{server}/a.zip", "hash": HASH}
        assert fetch([bad, good], tmp_path).read_bytes() == GOOD
        fetch([good], tmp_path)
    assert requested.count("/a.zip") == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_certificate_that_fails_is_named_with_how_to_give_a_copy(tmp_path):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(InputError, match=r"(?s)`path`.*its certificate cannot be verified"):
            fetch([{"url": f"https://127.0.0.1:{server.server_port}/a.zip"}], tmp_path / "out")


@pytest.mark.parametrize(("suffix", "pack"), PACKERS)
def test_a_member_that_points_outside_is_refused(tmp_path, suffix, pack):
    (archive := tmp_path / f"a.{suffix}").write_bytes(
        pack({"fine.txt": b"1", "x/../../escaped.txt": b"2"})
    )
    with pytest.raises(InputError, match=r"not safe.*escaped"):
        unpack(archive, tmp_path / "out")
    assert list(tmp_path.iterdir()) == [archive]


@pytest.mark.parametrize(("suffix", "pack"), PACKERS)
@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:900] + b"?" + b[901:], lambda b: b"<html>"]
)
def test_a_damaged_archive_is_refused(tmp_path, rng, suffix, pack, damage):
    (archive := tmp_path / f"a.{suffix}").write_bytes(damage(pack({"a.avi": rng.bytes(4000)})))
    with pytest.raises(InputError, match="damaged"):
        unpack(archive, tmp_path / "out")
    assert list(tmp_path.iterdir()) == [archive]


def little_hmdb(folder):
    """Two classes of six clips with HMDB51's kind of names, as its two archives hold them."""
    classes, lists = {}, {}
    for label, velocity in (("run", (1, 0)), ("fall_floor", (0, 1))):
        names = [f"{start}(HQ)_[a]&b;!_{label}_f_cm_{i}.avi" for i, start in enumerate("-#abcd")]
        clips = {
            f"{label}/{n}": film(folder / "clip.avi", i, velocity=velocity).read_bytes()
            for i, n in enumerate(names)
        }
        classes[f"{label}.rar"] = rarred(clips)
        for split in range(3):
            lines = [f"{name} {2 if i // 2 == split else 1} \n" for i, name in enumerate(names)]
            lists[f"testTrainMulti_7030_splits/{label}_test_split{split + 1}.txt"] = "".join(
                [*lines, "lost.avi 0 \n"]
            ).encode()
    return {"hmdb51_org.rar": rarred(classes), "test_train_splits.rar": rarred(lists)}


@needs_rar
@pytest.mark.parametrize("layout", ["archives", "one archive", "class archives", "unpacked"])
def test_a_copy_is_read_in_any_layout_and_never_written_to(tmp_path, layout):
    (copy := tmp_path / "copy").mkdir()
    for name, content in little_hmdb(tmp_path).items():
        (copy / name).write_bytes(content)
        if layout == "unpacked" or (layout == "class archives" and "splits" in name):
            unpack(copy / name, copy / name[:-4])
            (copy / name).unlink()
    if layout == "class archives":
        unpack(copy / "hmdb51_org.rar", tmp_path / "loose")
        (copy / "hmdb51_org.rar").unlink()
        for folder in (tmp_path / "loose").iterdir():
            (copy / f"{folder.name}.rar").write_bytes(
                rarred({f.name: f.read_bytes() for f in folder.rglob("*.avi")})
            )
    before = {path: stamp(path) for path in [copy, *copy.rglob("*")]}
    path = copy / "hmdb51_org.rar" if layout == "one archive" else copy
    videos = gather(Source("hmdb51", str(path), subset=True), tmp_path / "resources")
    assert Counter(video.labels[0] for video in videos if video.path != video.id) == {
        "run": 6,
        "fall_floor": 6,
    }
    assert before == {path: stamp(path) for path in [copy, *copy.rglob("*")]}


@needs_rar
@pytest.mark.slow
def test_from_download_to_scores_that_say_they_are_a_subsets(tmp_path, dead, monkeypatch):
    monkeypatch.setenv(IGNORE_ESTIMATES, "1")  # the whole data set need not fit on this disk

    def run(**settings):
        experiments = {"e": {"features": "dt", "descriptors": "hof", "words": 2, "splits": "first"}}
        datasets = {"hmdb": {"format": "hmdb51", "mirrors": mirrors, "shards": 1, **settings}}
        write_study(tmp_path / "s.yaml", datasets=datasets, experiments=experiments)
        return actionwords(
            "run", "experiments", "peng_fig4", "--configfile=s.yaml", cwd=tmp_path, check=False
        )

    with serve({f"/{name}": body for name, body in little_hmdb(tmp_path).items()}) as (
        server,
        requested,
    ):
        mirrors = {
            "videos": [{"url": f"{place}/hmdb51_org.rar"} for place in (f"http://{dead}", server)],
            "lists": [{"url": f"{server}/test_train_splits.rar"}],
        }
        refused = run()
        assert refused.returncode == 1
        assert "has 6,766 videos" in refused.stdout
        assert "100%" in refused.stdout  # the progress bar
        assert run(subset=True).returncode == 0
    assert len(requested) == 2
    assert {
        (row["dataset"], row["value"]) for row in read_csv(tmp_path / "reports/s/experiments.csv")
    } == {("hmdb (subset)", "100.0")}
    for name in ("experiments.md", "peng_fig4.png"):
        assert b"subset of 12 out of 6,766 videos" in (tmp_path / "reports/s" / name).read_bytes()


@needs_rar
def test_an_unpacker_that_gives_nothing_is_followed_by_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr("actionwords.datasets.public.unpack.RAR_TOOLS", {"true": [], **RAR_TOOLS})
    (archive := tmp_path / "a.rar").write_bytes(rarred({"a.txt": b"abc"}))
    unpack(archive, tmp_path / "out")
    assert (tmp_path / "out/a.txt").read_bytes() == b"abc"


def test_without_an_unpacker_nothing_is_downloaded(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with serve({}) as (server, requested):
        mirrors = {part: [{"url": f"{server}/{part}.rar"}] for part in ("videos", "lists")}
        with pytest.raises(InputError, match=r"videos\.rar needs unar, unrar or bsdtar"):
            gather(Source("hmdb51", mirrors=mirrors), tmp_path)
    assert not requested


@pytest.fixture
def ucf50(tmp_path, monkeypatch):
    """Give 100 clips in UCF50's layout, and a function that checks them and gives a caption."""
    monkeypatch.setitem(BENCHMARKS, "ucf50", replace(BENCHMARKS["ucf50"], least=100))
    (copy := tmp_path / "copy").mkdir()
    content = film(tmp_path / "clip.avi", frames=40).read_bytes()
    names = product(["Punch", "Swing"], range(1, 26), (1, 2))
    clips = [copy / f"v_{label}_g{group:02}_c{clip:02}.avi" for label, group, clip in names]
    for clip in clips:
        clip.write_bytes(content)

    def check():
        source, probes = Source("ucf50", str(copy)), str(tmp_path / "probes.json")
        resources, name = str(tmp_path / "resources"), "ucf50"
        settings = Download(source, 0, listing(source), resources, name, probes)
        manifest = checked_manifest(settings)[0]
        assert not manifest.caveats
        return about_data(Results("", 0, {}, {}, {}, [Data(name, name, manifest)]))

    return clips, check


@pytest.mark.parametrize(
    ("share", "count", "flaw"),
    [(0.6, 100, "cut off, and read as far as possible"), (0.01, 99, "unreadable, and left out")],
)
def test_one_truncated_official_clip_is_named_and_stops_nothing(ucf50, share, count, flaw):
    clips, check = ucf50
    cut(clips[3], share)
    caption = check()
    assert f"{count} videos of 2 classes; 1 clip {flaw} (v_Punch_g02_c02.avi)" in caption
    cut(clips[4], share)  # over 1% of a copy
    with pytest.raises(InputError, match=r"(?s)g02_c02\.avi.*g03_c01\.avi"):
        check()


def test_another_count_of_ucf50_is_named_and_stops_nothing(ucf50):
    clips, check = ucf50
    assert "published count" not in check()
    shutil.copy(clips[0], clips[0].with_name("v_Punch_g01_c03.avi"))
    assert "101 videos of 2 classes; the published count is 100 videos" in check()
    for clip in clips[2:4]:
        clip.unlink()
    assert "99 videos of 2 classes; 1 clip missing, and left out (v_Punch_g02_c01.avi)" in check()
    for clip in clips[10:30:2]:
        clip.unlink()
    with pytest.raises(InputError, match="Complete your copy"):
        check()
