"""The labelling app on a loopback port, videos whose frames show their numbers, and a full disk."""

import http.client
import json
import threading
from contextlib import contextmanager, nullcontext
from fractions import Fraction
from unittest.mock import patch
from urllib.parse import urlsplit

import av
import numpy as np

from actionwords.app.project import Project
from actionwords.app.web.server import Server, listen
from actionwords.labelling import Session

BITS, STRIPE = 10, 16
#: Reads the number in the picture on screen, as `number_in` does.
NUMBER_ON_SCREEN = f"""() => {{
    const canvas = document.getElementById("picture"), pen = canvas.getContext("2d");
    const bright = (bit) => pen.getImageData((bit + 0.5) * canvas.width / {BITS}, 20, 1, 1).data[1];
    return [...Array({BITS}).keys()].reduce((sum, bit) => sum + (bright(bit) > 128) * 2 ** bit, 0);
}}"""


def numbered_video(path, times, codec="h264", stride=1, **options):
    """Write a video with a frame at each time, which shows its number times `stride` in stripes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unit = Fraction(1, 25 if path.suffix in (".avi", ".mpg") else 1000)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25, {"g": "12", "threads": "1", **options})
        stream.width, stream.height = BITS * STRIPE, 64
        stream.codec_context.time_base = unit
        for number, time in enumerate(times):
            stripes = np.uint8([220 if number * stride >> bit & 1 else 30 for bit in range(BITS)])
            frame = av.VideoFrame.from_ndarray(np.tile(stripes.repeat(STRIPE), (64, 1)), "gray")
            frame.pts, frame.time_base = round(time / unit), unit
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def number_in(picture):
    columns = ((np.arange(BITS) + 0.5) * picture.shape[1] / BITS).astype(int)
    return sum(2**bit for bit, column in enumerate(columns) if picture[20, column, 1] > 128)


def steady(frames):
    return np.arange(frames) / 25


def unsteady(frames):
    """Intervals from 20 to 90 ms, and one pause of three seconds."""
    intervals = np.random.default_rng(1).integers(20, 90, frames)
    intervals[0], intervals[frames // 2] = 0, 3000
    return intervals.cumsum() / 1000


def fill_disk(folder):
    """Make the next write of events.csv fail as on a full disk."""
    (folder / ".partial.events.csv").symlink_to("/dev/full")


class App:
    """A running app, and a client that calls it as the page does."""

    def __init__(self, project, address):
        self.project, self.address = project, address
        self.port, self.prefix = urlsplit(address).port, urlsplit(address).path

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read(), response.headers
        finally:
            connection.close()

    def post(self, name, /, **fields):
        status, body, _ = self.request("POST", f"{self.prefix}api/{name}", json.dumps(fields))
        return status, json.loads(body) if status == 200 else body.decode()

    def call(self, name, /, **fields):
        status, result = self.post(name, **fields)
        assert status == 200, result
        return result

    def edit(self, kind, **arguments):
        revision = self.call("status")["revision"]
        return self.post("edit", revision=revision, kind=kind, arguments=arguments)

    def id(self, name):
        return next(r["id"] for r in self.call("project")["recordings"] if r["name"] == name)


@contextmanager
def running(folder, indexing=False):
    """Serve a folder. Tests that need no model are spared the process that indexes the videos."""
    sparing = nullcontext() if indexing else patch.object(Session, "set_recordings")
    with sparing, listen(0) as listener, Project(folder) as project:
        server = Server(project, listener)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield App(project, server.address)
        finally:
            server.stop()
            thread.join()
