"""Time the labelling app with 10 indexed hours: python benchmarks/label_app.py [ANSWERS].

Headless Chromium answers the queue, and the page itself notes when the key was pressed, when the
next piece's first frame was drawn, and when the timeline was drawn with the refitted model.

The data are generated. The ten one-hour videos repeat a 640x480 H.264 test picture that has a key
frame every 250 frames. Their indexes are random, with a bias for each of six classes, and ten
minutes of scattered 1-second pieces are labelled. It needs ffmpeg, Chromium and 1 GB of disk.
"""

import csv
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

HOURS, RATE, CLASSES, PIECES, PIECE_SECONDS, BOUT_SECONDS = 10, 30, 6, 600, 1, 10
RECORDER = """async () => {
    const { state } = await import("./js/state.js");
    Object.assign(window, { state, pictures: [], timelines: [] });
    const note = (id, list, what) => document.getElementById(id).addEventListener(
        "drawn", () => list.push([performance.now(), what()]));
    note("picture", pictures, () => state.piece && `${state.piece.recording} ${state.piece.start}`);
    note("lanes", timelines, () => state.prediction?.version);
    addEventListener("keydown", (event) => { window.pressed = event.timeStamp; }, true);
}"""


def truth(number):
    """Give the class of each bout of a recording. The number CLASSES stands for background."""
    return np.random.default_rng(number).integers(0, CLASSES + 1, 3600 // BOUT_SECONDS + 1)


def write_folder(folder):
    picture = f"testsrc2=s=640x480:r={RATE}:d=25"
    short, quiet = folder / ".short.mp4", ["ffmpeg", "-nostdin", "-v", "error"]
    encoding = ["-c:v", "libx264", "-preset", "veryfast", "-g", "250", "-sc_threshold", "0"]
    subprocess.run([*quiet, "-f", "lavfi", "-i", picture, *encoding, short], check=True)
    looping = ["-stream_loop", "143", "-i", short, "-c", "copy", folder / "0.mp4"]
    subprocess.run([*quiet, *looping], check=True)
    for number in range(1, HOURS):
        os.link(folder / "0.mp4", folder / f"{number}.mp4")
    rows = [["path", "label", "start", "end", "group", "reviewed", "format_version"]]
    slots = 3600 // PIECE_SECONDS
    for place in np.random.default_rng(0).choice(HOURS * slots, PIECES, replace=False):
        number, start = place // slots, place % slots * PIECE_SECONDS
        label = truth(number)[start // BOUT_SECONDS]
        name = f"class {label}" if label < CLASSES else ""
        rows.append([f"{number}.mp4", name, start, start + PIECE_SECONDS, number, "answered", 1])
    with open(folder / "events.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)


def serve(folder):
    """Run `actionwords label`, with generated indexes in place of its indexing process."""
    from actionwords.cli import main
    from actionwords.features.pieces import STEP
    from actionwords.index.axes import SIZE
    from actionwords.index.stored import Index
    from actionwords.labelling.library import POSITIONS, Indexed, Indexing, Library
    from actionwords.search.motion import MATCHED_AXES

    def set_recordings(library, recordings):
        steps, rng = 3600 * RATE // STEP, np.random.default_rng(0)
        biases = 0.1 * rng.standard_normal((CLASSES + 1, SIZE), np.float32)
        library.progress = {footage: Indexing(footage, "waiting") for footage in recordings}
        for footage in list(library.progress):
            bouts = np.arange(steps) * STEP // (RATE * BOUT_SECONDS)
            labels = truth(int(Path(footage.path).stem))[bouts]
            vectors = {
                view: np.float16(rng.standard_normal((steps, SIZE), np.float32) + biases[labels])
                for view in range(len(POSITIONS))
            }
            times, status = np.arange(steps * STEP + 1) / RATE, np.zeros(steps, np.uint8)
            scenes = np.zeros((steps, 64), np.float16)
            matching = Index(times, status, scenes, {0: np.float32(vectors[0][:, :MATCHED_AXES])})
            library._receive(
                Indexed(footage, (), Index(times, status, scenes, vectors), matching, ())
            )

    Library.set_recordings = set_recordings
    main(["label", folder, "--no-browser"])


def wait_for(page, expression):
    """Wait until an expression in the page is true, and return its value."""
    deadline = time.monotonic() + 300
    while not (value := page.evaluate(expression)):
        if time.monotonic() > deadline:
            raise TimeoutError(expression)
        time.sleep(0.1)
    return value


def time_answer(page):
    """Watch the piece once, accept its guess, and return the two waits in seconds."""
    time.sleep(PIECE_SECONDS)
    version = page.evaluate("state.status.model.version")
    piece = page.evaluate("pictures.at(-1)[1]")
    page.keyboard.press("Enter")
    playing = f"pictures.find(([at, piece]) => at > pressed && piece && piece !== '{piece}')?.[0]"
    predicted = f"timelines.find(([, version]) => version > {version})?.[0]"
    moments = [wait_for(page, expression) for expression in (playing, predicted)]
    return (np.array(moments) - page.evaluate("pressed")) / 1000


def measure(folder, answers):
    command = [sys.executable, __file__, "--serve", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline()
            with sync_playwright() as driver:
                browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1280, "height": 720})
                page.goto(address)
                page.evaluate(RECORDER)
                wait_for(page, "state.report && !state.status.model.fitting")
                wait_for(page, "Object.values(state.status.videos).every(Boolean)")
                page.keyboard.press("q")
                wait_for(page, "state.piece?.guess && pictures.at(-1)[1] && state.upcoming.length")
                spent = -sum(psutil.Process(server.pid).cpu_times()[:2])
                waits = np.array([time_answer(page) for _ in range(answers)])
                spent += sum(psutil.Process(server.pid).cpu_times()[:2])
                children = psutil.Process().children(recursive=True)
                tabs = [child for child in children if "chrom" in child.name()]
                browser_bytes = sum(child.memory_full_info().pss for child in tabs)
            status = Path(f"/proc/{server.pid}/status").read_text()
            server_bytes = 1024 * int(status.split("VmHWM:")[1].split()[0])
        finally:
            server.terminate()
    print(f"{answers} answers on {os.cpu_count()} cores, at a load of {os.getloadavg()[0]:.1f}")
    for name, seconds in zip(("next piece playing", "new predictions"), waits.T, strict=True):
        median, high = np.percentile(seconds, [50, 95])
        print(f"{name}: median {median:.2f} s, 95% {high:.2f} s, longest {seconds.max():.2f} s")
    print(f"the server's CPU time: {spent / answers:.2f} s for each answer")
    print(f"server: {server_bytes / 1e9:.2f} GB at most; browser: {browser_bytes / 1e9:.2f} GB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(sys.argv[2])
    else:
        with TemporaryDirectory() as temporary:
            write_folder(Path(temporary))
            measure(temporary, int(sys.argv[1]) if sys.argv[1:] else 40)
