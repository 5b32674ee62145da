"""The labelling app's server: its guards, its answers to bad input, and existing annotations."""

import json
import socket
import time

import pytest
from label_app import numbered_video, running, steady

from actionwords.app.project import Project
from actionwords.app.web.guards import MOST_BYTES
from actionwords.app.web.server import listen
from actionwords.datasets.formats.elan import as_elan
from actionwords.errors import InputError


@pytest.fixture
def folder(tmp_path):
    for name, stride in (("a.mp4", 1), ("b.mp4", 2)):  # `train` refuses identical videos
        numbered_video(tmp_path / "videos" / name, steady(250), stride=stride)
    return tmp_path / "videos"


@pytest.fixture
def app(folder):
    with running(folder) as app:
        yield app


def labels(app):
    return {r["name"]: [row[:3] for row in r["rows"]] for r in app.call("project")["recordings"]}


def open_files(app, *files, complete=False, **reading):
    revision = app.call("status")["revision"]
    return app.post("open", revision=revision, files=files, complete=complete, reading=reading)


def test_it_listens_on_loopback_and_names_a_port_that_is_taken():
    with listen(0) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(InputError, match=f"port {port} cannot be used"):
            listen(port)


def test_only_requests_with_the_key_and_the_apps_own_host_and_origin_are_answered(app):
    status, page, headers = app.request("GET", app.prefix)
    assert (status, page[:9]) == (200, b"<!doctype")
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    path, own = f"{app.prefix}api/project", f"127.0.0.1:{app.port}"
    assert app.request("POST", path, "{}", Origin=f"http://{own}")[0] == 200
    for wrong in ("/", "/api/project", f"{app.prefix[:-2]}/api/project", "/%C3%A9/"):
        assert app.request("POST", wrong, "{}")[0] == 403
    for headers in (
        {"Host": f"lab.example:{app.port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://lab.example"},
        {"Origin": f"http://127.0.0.1:{app.port + 1}"},
        {"Origin": "null"},
    ):
        assert app.request("POST", path, "{}", **headers)[0] == 403, headers
    assert app.request("GET", f"{app.prefix}api/edit")[0] == 404


def test_an_oversized_request_is_refused_before_it_has_been_sent(app):
    head = f"POST {app.prefix}api/edit HTTP/1.1\r\nHost: 127.0.0.1:{app.port}\r\n"
    chunk = f"Transfer-Encoding: chunked\r\n\r\n{10**9:x}\r\n{' ' * (MOST_BYTES + 1)}"
    for unfinished in (f"Content-Length: {10**10}\r\n\r\n", chunk):
        with socket.create_connection(("127.0.0.1", app.port), 20) as connection:
            connection.sendall((head + unfinished).encode())
            assert connection.recv(12) == b"HTTP/1.1 413"


def test_no_file_outside_the_folder_is_served(folder, tmp_path):
    outside = numbered_video(tmp_path / "outside.mp4", steady(5))
    (private := tmp_path / "private.csv").write_text("path,label,start,end\nvideos/a.mp4,x,1,2\n")
    (results := folder / "actionwords-results").mkdir()
    (results / "made.txt").write_text("ours")
    (results / "link.txt").symlink_to(private)
    (folder / "link.mp4").symlink_to(outside)
    (folder / "link.csv").symlink_to(private)
    (folder / "actionwords-sheet.csv").write_text("path,subject\n../outside.mp4,m1\n")
    with running(folder) as app:
        assert app.request("GET", f"{app.prefix}results/made.txt")[:2] == (200, b"ours")
        for path in (
            *("results/link.txt", "results/../../private.csv", f"results/{private}"),
            *("results/%2e%2e/%2e%2e/private.csv", "results/%00", "../__init__.py", "%00"),
        ):
            assert app.request("GET", app.prefix + path)[0] == 404, path
        assert "outside" in app.call("status")["unusable"]["link.mp4"]
        assert app.post("frames", recording=app.id("../outside.mp4"))[0] == 400
        for name in ("link.csv", "../private.csv"):
            assert open_files(app, name)[0] == 400
        (folder / "b.mp4").unlink()
        (folder / "b.mp4").symlink_to(outside)
        assert app.post("frames", recording=app.id("b.mp4"))[0] == 400


def test_bad_requests_get_a_refusal_and_change_nothing(app):
    app.edit("add_class", name="dig")
    before, a = app.call("project"), app.id("a.mp4")
    good = {"recording": a, "label": "dig", "start": 1, "end": 2}
    for wrong in (
        *({"end": value} for value in (1, 0.5, -1, 11, float("nan"), float("inf"), "2", None)),
        *({"label": value} for value in ("unknown", "\ud800", 3)),
        {"recording": "a.mp4"},
        {"surplus": 1},
    ):
        assert app.edit("mark", **good | wrong)[0] == 400, wrong
    for rectangle in ([0, 0, 161, 64], [0, 0, 5, 5], [0, 0, 64]):
        assert app.edit("add_region", recordings=[a], name="r", rectangle=rectangle)[0] == 400
    assert app.edit("subjects_from_names", pattern="(")[0] == 400
    assert app.edit("delete", recording=a, row=["dig", 1, 2])[0] == 400
    for body in ("", "[]", "[" * 100_000, b"\xff"):
        assert app.request("POST", f"{app.prefix}api/edit", body)[0] == 400
    assert app.call("project") == before


def test_training_is_refused_until_there_are_bouts_and_subjects(app, folder):
    assert "nothing to learn" in app.post("train", method="fast", ignored=[])[1]
    app.edit("add_class", name="dig")
    for name in ("a.mp4", "b.mp4"):
        app.edit("mark", recording=app.id(name), label="dig", start=1, end=2)
    assert "which subject" in app.post("train", method="fast", ignored=[])[1]
    assert not (folder / "actionwords-results").exists()


def test_a_refusal_of_train_is_passed_on_and_labelling_goes_on(app, folder):
    app.edit("add_class", name="dig")
    app.edit("subjects_from_names", pattern=r"^(\w)")
    app.edit("mark", recording=app.id("a.mp4"), label="dig", start=1, end=2)
    app.edit("mark", recording=app.id("b.mp4"), label="", start=1, end=2)
    labels_at_start = (folder / "events.csv").read_text()
    app.call("train", method="fast", ignored=[])
    assert "running already" in app.post("train", method="fast", ignored=[])[1]
    assert app.edit("mark", recording=app.id("b.mp4"), label="dig", start=3, end=4)[0] == 200
    while (state := app.call("status")["training"]["state"]) == "running":
        time.sleep(0.1)
    details = app.call("training")
    assert (state, details["latest"]) == ("failed", None)
    assert "--ignore" in "".join(details["log"])
    assert (folder / "events-trained.csv").read_text() == labels_at_start


def test_a_folder_without_videos_and_a_second_app_are_refused(app, folder, tmp_path):
    with pytest.raises(InputError, match="Another `actionwords label`"):
        Project(folder)
    (tmp_path / "empty").mkdir()
    for path, message in (("empty", "holds no videos"), ("absent", "is not a folder")):
        with pytest.raises(InputError, match=message):
            Project(tmp_path / path)


def test_existing_annotations_are_copied_and_never_changed(folder):
    observation = {
        "type": "MEDIA",
        "file": {"1": ["D:/lab/b.mp4"]},
        "media_info": {"length": {"D:/lab/b.mp4": 10}},
        "time offset": 0,
        "events": [[2, "", "dig", "", ""], [5, "", "dig", "", ""]],
    }
    ethogram = {"0": {"code": "dig", "type": "State event"}}
    boris = {"behaviors_conf": ethogram, "observations": {"one": observation}}
    files = {
        "events.csv": b"Video,Behaviour,onset,offset,mouse\na.mp4,rear,1,2.5,m1\nb.mp4,,,,m2\n",
        "study.boris": json.dumps(boris).encode(),
        "a.eaf": as_elan(folder / "a.mp4", folder, ["sniff"], [("sniff", 3, 4)]),
        "late.csv": b"path,label,start,end\na.mp4,rear,9,30\n",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    originals = {name: (folder / name).read_bytes() for name in files}
    with running(folder) as app:
        assert app.call("annotations") == sorted(files)
        assert "after the end" in open_files(app, "late.csv")[1]

        open_files(app, "events.csv", complete=True)
        assert labels(app) == {"a.mp4": [["", 0, 10], ["rear", 1, 2.5]], "b.mp4": [["", 0, 10]]}
        assert [r["subject"] for r in app.call("project")["recordings"]] == ["m1", "m2"]
        assert "have labels already" in open_files(app, "a.eaf")[1]

        app.call("go-back", revision=app.call("status")["revision"], redo=False)
        open_files(app, "a.eaf", "study.boris")
        assert labels(app) == {"a.mp4": [["sniff", 3, 4]], "b.mp4": [["dig", 2, 5]]}
        assert [r["subject"] for r in app.call("project")["recordings"]] == ["", ""]
    assert {name: (folder / name).read_bytes() for name in files} == originals
