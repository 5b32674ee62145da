"""The labelling app as its user sees it, in headless Chromium."""

import csv
import json
import re
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import product

import numpy as np
import pytest
from arena import arena_video
from browser import CHROMIUM, needs_chromium
from label_app import NUMBER_ON_SCREEN, fill_disk, numbered_video, running, steady, unsteady
from playwright.sync_api import expect, sync_playwright

from actionwords.datasets.own.data import OwnData
from actionwords.datasets.source import Source
from actionwords.errors import InputError
from actionwords.labelling import Footage, Piece, Session
from actionwords.model.model import Model
from actionwords.video.clip import Clip

pytestmark = needs_chromium
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


class Tab:
    """A tab that shows the app. It records script errors, and requests for other addresses."""

    def __init__(self, page, address):
        self.page, self.faults = page, []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("request", lambda r: r.url.startswith(address) or self.faults.append(r.url))
        page.goto(address)
        # The page's policy forbids evaluating text, so the tests poll from outside.
        page.evaluate("async () => { window.state = (await import('./js/state.js')).state }")
        self.until("state.video && state.status")

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def until(self, condition, seconds=30):
        for _ in range(seconds * 25):
            if self.page.evaluate(f"Boolean({condition})"):
                return
            self.page.wait_for_timeout(40)
        said = self["#banners, #toast, #stage-message, dialog[open]"].all_inner_texts()
        pytest.fail(f"Waited in vain for {condition}. The page says: {said}")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.until("!state.saving")

    def enter(self, key, text):
        self.press(key)
        self.page.keyboard.type(text)
        self.press("Enter")

    def go(self, frame):
        self.enter("g", str(frame))

    def mark(self, first, last, key):
        self.go(first)
        self.press("i")
        self.go(last)
        self.press("o", key)

    def wait_for_picture(self):
        self.page.evaluate("async () => { window.player = await import('./js/player/player.js') }")
        self.until("player.isShowing()")

    def number_on_screen(self):
        self.wait_for_picture()
        return self.page.evaluate(NUMBER_ON_SCREEN)

    def drag(self, label, start, end):
        """Drag the mouse from one time to another in the lane of a class."""
        self.page.evaluate("() => new Promise(requestAnimationFrame)")
        left, right, y = self.page.evaluate(
            """async ([label, start, end]) => {
                const view = await import("./js/timeline/view.js");
                const { x, y } = document.getElementById("lanes").getBoundingClientRect();
                const [xOf, [top]] = [view.scale(), view.laneOf(label)];
                return [x + xOf(start), x + xOf(end), y + top + 8];
            }""",
            [label, start, end],
        )
        self.drag_between((left, y), (right, y))
        self.until("!state.saving && !state.dragged && !state.marks")

    def drag_between(self, first, second):
        self.page.mouse.move(*first)
        self.page.mouse.down()
        self.page.mouse.move(*second, steps=3)
        self.page.mouse.up()


@pytest.fixture
def open_tab(browser):
    context, tabs = browser.new_context(viewport={"width": 1280, "height": 720}), []

    def open_tab(address):
        tabs.append(Tab(context.new_page(), address))
        return tabs[-1]

    yield open_tab
    context.close()
    assert not [fault for tab in tabs for fault in tab.faults]


@pytest.fixture
def folder(tmp_path):
    return numbered_video(tmp_path / "a.mp4", steady(250)).parent


@pytest.fixture
def app(folder):
    with running(folder) as app:
        for name in ("groom", "rear"):
            app.edit("add_class", name=name)
        yield app


def table(file):
    return list(csv.DictReader(file.read_text().splitlines()))


def saved(folder):
    """List the label, and the first and last frame at 25 frames/s, of each row on the disk."""
    return [
        (row["label"], round(25 * float(row["start"])), round(25 * float(row["end"])) - 1)
        for row in table(folder / "events.csv")
    ]


@contextmanager
def command(folder):
    """Run `actionwords label`, and give its process and the address that it prints."""
    arguments = [sys.executable, "-m", "actionwords", "label", str(folder), "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.terminate()


@pytest.mark.parametrize(
    ("name", "codec", "times", "options"),
    [
        ("steady.mp4", "h264", steady, {}),
        ("variable.mkv", "h264", unsteady, {}),
        ("converted.avi", "mpeg4", steady, {"bf": "2"}),
        ("converted-variable.wmv", "wmv2", unsteady, {}),
    ],
)
def test_a_bout_lands_on_the_numbered_frames_on_which_it_was_marked(
    tmp_path, open_tab, name, codec, times, options
):
    video = numbered_video(tmp_path / name, times(400), codec, **options)
    with running(tmp_path) as app:
        assert app.call("frames", recording=app.id(name))["converted"] == ("converted" in name)
        tab = open_tab(app.address)
        tab.until("state.video.complete")
        tab.enter("c", "dig")
        tab.go(185)
        tab.press("Space")  # across the pause of the variable videos
        tab.until("state.frame > 202")
        tab.press("Space", "ArrowLeft")
        first = tab.number_on_screen()
        expect(tab["#frame"]).to_have_text(f"· frame {first}")
        tab.press("i")
        tab.go(331)
        tab.press("ArrowRight", "ArrowRight")
        assert tab.number_on_screen() == 333
        tab.press("o", "1")
    [recording] = OwnData(Source("csv", str(tmp_path / "events.csv"), recordings=True)).videos
    [(_, start, end, _)], clip = recording.bouts, Clip(video)
    times = np.array([clip.time for _ in clip]) + 1e-7
    assert np.flatnonzero((start <= times) & (times < end)).tolist() == list(range(first, 334))


def test_bouts_are_edited_from_the_keyboard(app, folder, open_tab):
    tab = open_tab(app.address)
    tab.mark(10, 59, "1")
    tab.press("j")
    tab.go(20)
    tab.press("s")
    tab.go(79)
    tab.press("e", ".")
    assert saved(folder) == [("groom", 21, 80)]
    tab.go(50)
    tab.press("x", "2")
    assert saved(folder) == [("groom", 21, 49), ("rear", 50, 80)]
    tab.press("j", "Delete")
    tab.mark(0, 99, "0")
    tab.mark(70, 89, "Delete")
    assert saved(folder) == (edited := [("", 0, 69), ("rear", 50, 69), ("", 90, 99)])
    tab.press(*["Control+z"] * 4)
    assert saved(folder) == [("groom", 21, 49), ("groom", 50, 80)]
    tab.press(*["Control+Shift+z"] * 4)
    assert saved(folder) == edited

    tab.press("Shift+C")
    tab.page.get_by_label("Name of rear").fill("stand")
    tab.press("Enter")
    assert ("stand", 50, 69) in saved(folder)
    tab.page.get_by_label("Give all bouts of").select_option("stand")
    tab["dialog select >> nth=1"].select_option("groom")
    tab.page.get_by_role("button", name="Merge").click()
    expect(tab[".class-card"]).to_have_count(1)
    assert ("groom", 50, 69) in saved(folder)


def test_bouts_and_regions_are_drawn_and_dragged_with_the_mouse(app, folder, open_tab):
    tab = open_tab(app.address)
    tab.drag("rear", 2.02, 3.98)
    assert saved(folder) == [("rear", 50, 99)]
    tab.drag("rear", 4, 5)
    tab.drag("rear", 3, 4)
    assert saved(folder) == [("rear", 75, 149)]

    tab.press("a")
    box = tab["#region-picture"].bounding_box()
    corner = box["x"] + box["width"] / 2, box["y"] + box["height"] / 4
    tab.drag_between(corner, (box["x"] + box["width"] + 9, box["y"] + box["height"] + 9))
    tab.page.get_by_role("button", name="Add region").click()
    expect(tab["#recording-name"]).to_have_text("a.mp4 [arena 1]")
    tab.wait_for_picture()
    assert tab["#picture"].evaluate("canvas => [canvas.width, canvas.height]") == [80, 48]
    for file in ("events.csv", "actionwords-sheet.csv"):
        [row] = table(folder / file)
        assert list(row.values())[-5:] == ["arena 1", "80", "16", "80", "48"]


def test_a_second_tab_follows_the_first_and_cannot_overwrite_it(app, folder, open_tab):
    first, second = open_tab(app.address), open_tab(app.address)
    first.mark(10, 19, "1")
    second.until("state.project.recordings[0].rows.length")
    held = []
    second.page.route("**/api/status", lambda route: held.append(route))  # as if it were slow
    second.page.wait_for_timeout(600)
    first.mark(30, 39, "1")
    second.mark(50, 59, "2")
    expect(second["#banners"]).to_contain_text("changed in another tab")
    assert saved(folder) == [("groom", 10, 19), ("groom", 30, 39)]
    second.page.unroute_all()
    second.until("state.project.recordings[0].rows.length === 2")
    second.press("2")  # the marks are still there
    assert saved(folder) == [("groom", 10, 19), ("groom", 30, 39), ("rear", 50, 59)]


def test_a_spreadsheet_and_a_full_disk_lose_nothing_in_silence(app, folder, open_tab):
    tab, events = open_tab(app.address), folder / "events.csv"
    tab.mark(10, 19, "1")
    old = events.read_text()
    fill_disk(folder)
    tab.mark(30, 39, "2")
    expect(tab["#banners"]).to_contain_text("No space left")
    expect(tab["#saved"]).to_have_text("Last edit not saved")
    assert events.read_text() == old
    tab.press("2")
    expect(tab["#saved"]).to_contain_text("Saved in events.csv")

    events.write_text(old)  # a spreadsheet that was opened before the last edit is saved
    expect(tab["#banners"]).to_contain_text("0 rows added and 1 removed")
    tab.press("Control+z")
    events.write_text(events.read_text().replace("0.4", "four"))
    expect(tab["#banners"]).to_contain_text("'four' should be a time")
    tab.page.get_by_role("button", name="Restore").click()
    expect(tab["#banners"]).to_contain_text("labels are back")
    assert saved(folder) == [("groom", 10, 19), ("rear", 30, 39)]


def test_a_crash_loses_no_confirmed_edit_and_the_tab_says_so(folder, open_tab):
    with command(folder) as (process, address):
        tab = open_tab(address)
        tab.enter("c", "dig")
        tab.mark(10, 19, "1")
        tab.press("ArrowRight", "i")
        tab.wait_for_picture()
        process.kill()
        process.wait()
        tab.press("1")
        expect(tab["#banners"]).to_contain_text("The app has stopped")
        expect(tab["#saved"]).to_have_text("Last edit not saved")
    with running(folder) as app:
        assert app.call("project")["recordings"][0]["rows"] == [["dig", 0.4, 0.8, "drawn"]]


def test_the_hits_of_the_text_box_are_answered_like_the_queue(app, folder, open_tab, monkeypatch):
    def described_by(session, text, count):  # tests/test_find.py tests the search itself
        if text != "a rat digs":
            raise InputError("This needs the extra `network`.")
        return [Piece(Footage(str(folder / "a.mp4")), t, t + 1, None, "") for t in (6.01, 2, 4)]

    monkeypatch.setattr(Session, "described_by", described_by)
    tab = open_tab(app.address)
    tab.enter("/", "something")
    expect(tab["#toast"]).to_contain_text("needs the extra")
    tab.enter("/", "a rat digs")
    for first_frame, key in ((150, "2"), (50, "n"), (100, "0")):
        tab.until(f"state.playing && Math.abs(25 * state.piece.start - {first_frame}) < 1")
        assert 0 <= tab.number_on_screen() - first_frame < 25
        tab.press("Enter", key)  # there is no guess to accept
    expect(tab["#answer"]).to_contain_text("no more pieces")
    assert saved(folder) == [("", 100, 124), ("", 150, 174), ("rear", 150, 174)]


def test_names_stay_text_on_every_screen(tmp_path, open_tab):
    name = "<img src=x onerror=alert(1)>"
    numbered_video(tmp_path / f"{name}.mp4", steady(50))
    (tmp_path / f"{name}2.mp4").write_text("no video")
    (tmp_path / f"{name}.csv").touch()
    with running(tmp_path) as app:
        tab = open_tab(app.address)
        tab.enter("c", name)
        tab.mark(0, 9, "1")
        expect(tab[".class-card"]).to_contain_text(name)
        for keys in (["v"], ["v", "Enter"], ["Shift+C"], ["a"], ["f"]):
            tab.press(*keys)
            tab.until("document.querySelector('dialog[open]')?.innerHTML.includes('onerror')")
            assert tab["img"].count() == 1  # the logo
            tab.press("Escape")


def test_another_page_cannot_use_the_app_even_with_the_key(app, folder, open_tab):
    page = open_tab(app.address).page.context.new_page()
    edit = {"kind": "add_class", "arguments": {"name": "planted"}}
    body = json.dumps({"revision": app.call("status")["revision"], **edit})
    listing = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), listing) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    with page.expect_response("**/api/edit") as response:
        send = "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', body}).then(() => {})"
        page.evaluate(send, [f"{app.address}api/edit", body])
    assert response.value.status == 403
    assert app.call("project")["classes"] == ["groom", "rear"]


TRUTH = [("shake", 1, 4), ("nod", 6, 9), ("shake", 11, 14), ("nod", 16, 19)]


def answer_truthfully(tab):
    """Answer the piece on screen from the truth, by marking its bouts, and return the piece."""
    tab.until("state.piece && state.playing")
    tab.wait_for_picture()
    piece, answers = tab.page.evaluate("[state.piece, state.answers]")
    first, end = round(25 * piece["start"]), round(25 * piece["end"])
    bouts = [(name, max(25 * a, first), min(25 * b, end)) for name, a, b in TRUTH]
    bouts = [(name, start, stop - 1) for name, start, stop in bouts if start < stop]
    tab.press("Space")
    for name, start, last in bouts:
        tab.mark(start, last, {"shake": "1", "nod": "2"}[name])
    tab.press("Enter" if bouts else "0")
    tab.until(f"state.answers > {answers}")
    return piece


@pytest.mark.slow
def test_a_whole_session_from_unlabelled_videos_to_a_model_and_its_tables(tmp_path, open_tab):
    names = [f"mouse{number}.mkv" for number in (1, 2, 3)]
    for seed, name in enumerate(names):
        arena_video(tmp_path / name, 20, TRUTH, seed)
    events = tmp_path / "events.csv"
    with command(tmp_path) as (process, address):
        tab = open_tab(address)
        tab.enter("c", "shake")
        tab.enter("c", "nod")
        for name in names:
            tab.until(f"state.video && document.body.innerText.split('{name}').length > 2")
            tab.mark(25, 99, "1")
            tab.mark(150, 224, "2")
            tab.mark(0, 249, "0")
            tab.press("n")
        expect(tab["#indexing"]).to_have_text("3 recordings indexed", timeout=300_000)
        tab.until(
            "state.prediction?.bouts.some(([n, a, b]) => n === 'nod' && a < 17.5 && 17.5 < b)"
        )
        assert max(float(row["end"]) for row in table(events)) == 10  # predictions are not saved

        tab.until("!state.status.model.fitting")
        tab.go(50)
        tab.press("m")
        tab.until("state.mode === 'like' && state.piece?.guess && state.playing")
        tab.wait_for_picture()
        hit = tab.page.evaluate("state.piece")
        assert 11 < (hit["start"] + hit["end"]) / 2 < 14
        expect(tab["#answer"]).to_contain_text("shake")
        tab.press("Enter")
        assert {row["label"] for row in table(events) if row["reviewed"] == "accepted"} == {
            "",
            "shake",
        }
        tab.press("Control+z")
        assert tab.page.evaluate("state.piece.start") == hit["start"]
        assert {row["reviewed"] for row in table(events)} == {"drawn"}

        tab.press("w")
        expect(tab["#active-classes"]).to_contain_text("outside the piece")
        tab.until(f"state.video.edges[state.frame] > {hit['end']} + 0.5")
        tab.until(f"state.playing && state.video.edges[state.frame] < {hit['end']}")

        tab.press("q")
        assert all(answer_truthfully(tab)["guess"] is not None for _ in range(2))
        tab.press("b")
        assert all(answer_truthfully(tab)["guess"] is None for _ in range(2))
        origins = sorted(row["reviewed"] for row in table(events) if not row["label"])
        assert origins == [*["answered"] * 2, *["blind"] * 2, *["drawn"] * 3]
        expect(tab["#score-note"]).to_contain_text(
            re.compile("[12] blind piece")
        )  # 1 if they touch

        tab.press("f")
        tab.page.get_by_role("button", name="Name subjects").click()
        tab.page.get_by_label("Pattern").fill(r"^(mouse\d)")
        tab.press("Enter", "Escape", "f", "Enter")
        expect(tab["dialog"]).to_contain_text("Step 1 of 2")
        tab.until("state.status.training.state !== 'running'", seconds=900)
        expect(tab["dialog"]).to_contain_text("Finished.", timeout=5000)
        with tab.page.context.expect_page() as report:
            tab.page.get_by_role("link", name="Open the report").click()
        expect(report.value.locator("body")).to_contain_text("shake")
        for name in ("model.npz", "bouts.csv", "summary.csv"):
            with tab.page.expect_download() as download:
                tab.page.get_by_role("link", name=name, exact=True).click()
            download.value.save_as(tmp_path / ".downloads" / name)
        process.send_signal(signal.SIGTERM)
        process.wait(60)
    assert sorted(Model(tmp_path / ".downloads/model.npz").classes) == ["nod", "shake"]
    found = table(tmp_path / ".downloads/bouts.csv")
    for video, (name, start, end) in product(names, TRUTH):
        covering = [
            row["label"]
            for row in found
            if video in row["path"] and float(row["start"]) < (start + end) / 2 < float(row["end"])
        ]
        assert covering == [name]
    assert {row["subject"] for row in table(tmp_path / ".downloads/summary.csv")} == {
        name.removesuffix(".mkv") for name in names
    }
