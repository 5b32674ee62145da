"""The app's addresses, and the function that answers at each of them."""

import os
import struct
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import numpy as np
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from actionwords.app.labels.files import ChangedMeanwhileError
from actionwords.app.playback.video import NotConvertedYetError
from actionwords.app.project import Project
from actionwords.app.web import editing
from actionwords.app.web.schemas import SPAN, TEXT, Schema, checked, list_of, object_of, parsed
from actionwords.errors import InputError

STATIC = Path(__file__).parents[1] / "static"
CHUNK = 16  # frames in one response
#: A report may show pictures and styles, but is kept from running scripts as a part of the app.
RESULT_POLICY = (
    "sandbox allow-same-origin allow-downloads allow-popups; default-src 'none'; "
    "img-src 'self' data:; style-src 'self' 'unsafe-inline'; font-src data:"
)
_NOTHING, _RECORDING = object_of({}), object_of({"recording": TEXT})
_PIECES = object_of(
    {"count": {"type": "integer", "minimum": 1, "maximum": 20}, "excluded": list_of(SPAN)}
)
_PICTURES = object_of(
    {
        "recording": TEXT,
        "first": {"type": "integer", "minimum": 0, "maximum": 10**9},
        "stride": {"type": "integer", "minimum": 1, "maximum": 1000},
        "whole": {"type": "boolean"},
    }
)
_TRAIN = object_of({"method": {"enum": ["fast", "motion", "best"]}, "ignored": list_of(TEXT)})


def routes(project: Project) -> list[BaseRoute]:
    """List all addresses under the key. The page calls each function by a POST to api/NAME."""
    learning, training = project.learning, project.training
    functions: dict[str, tuple[Callable[..., Any], Schema]] = {
        "status": (project.status, _NOTHING),
        "project": (project.description, _NOTHING),
        "frames": (lambda **given: _frames(project, **given), _RECORDING),
        "pictures": (lambda **given: _pictures(project, **given), _PICTURES),
        "edit": (lambda **given: editing.edit(project, **given), editing.EDIT),
        "go-back": (lambda **given: editing.go_back(project, **given), editing.GO_BACK),
        "annotations": (lambda: editing.annotations(project), _NOTHING),
        "open": (lambda **given: editing.open_annotations(project, **given), editing.OPEN),
        "restore": (lambda: editing.restore(project), _NOTHING),
        "dismiss": (lambda: editing.dismiss_notice(project), _NOTHING),
        "prediction": (learning.prediction, _RECORDING),
        "report": (learning.report, _NOTHING),
        "suggested": (learning.suggested, _PIECES),
        "blind": (learning.blind, _PIECES),
        "like": (learning.like, object_of({"example": SPAN})),
        "words": (learning.described_by, object_of({"text": {**TEXT, "pattern": r"\S"}})),
        "guess": (learning.guess, object_of({"place": SPAN})),
        "train": (lambda **given: _train(project, **given), _TRAIN),
        "stop-training": (training.stop, _NOTHING),
        "training": (lambda: training.details(project.store.work), _NOTHING),
    }
    return [
        *(
            Route(f"/api/{name}", _endpoint(*function), methods=["POST"])
            for name, function in functions.items()
        ),
        Route("/results/{path:path}", lambda request: _result(project, request)),
        Mount("", StaticFiles(directory=STATIC, html=True)),
    ]


def _endpoint(
    function: Callable[..., Any], schema: Schema
) -> Callable[[Request], Awaitable[Response]]:
    """Make an endpoint that calls a function with the fields of the request's JSON object."""

    def answer(body: bytes) -> Response:
        try:
            result = function(**checked(parsed(body), schema))
        except NotConvertedYetError:
            return JSONResponse(None, 202)
        except (InputError, OSError) as error:
            status = 409 if isinstance(error, ChangedMeanwhileError) else 400
            return PlainTextResponse(str(error).encode(errors="backslashreplace"), status)
        return result if isinstance(result, Response) else JSONResponse(result)

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(answer, await request.body())

    return endpoint


def _frames(project: Project, recording: str) -> dict[str, Any]:
    """Give the times of a recording's frames: the first, and each frame's length, in ms."""
    playback = project.playback(recording)
    playback.convert()
    if playback.error:
        raise InputError(playback.error)
    is_complete = playback.complete
    return {
        "steps": np.diff(playback.edges(), prepend=0).tolist(),
        "complete": is_complete,
        "converted": playback.is_converted,
        "seconds": playback.seconds,
        "rate": playback.rate,
        "size": playback.size,
    }


def _pictures(project: Project, recording: str, first: int, stride: int, whole: bool) -> Response:
    """Give CHUNK frames as JPEG, each after its length in four bytes.

    Args:
        stride: the step from one frame's number to the next, which is above 1 at high speeds.
        whole: whether to give the whole picture even if the recording is a region.
    """
    region = None if whole else project.recording(recording).region
    numbers = range(int(first), int(first + CHUNK * stride), int(stride))
    pictures = project.playback(recording).pictures(numbers, region and region.crop)
    body = b"".join(struct.pack(">I", len(picture)) + picture for picture in pictures)
    return Response(body, media_type="application/octet-stream")


def _train(project: Project, method: str, ignored: list[str]) -> None:
    project.training.start(project.store.latest(), method, ignored, project.unreadable())


def _result(project: Project, request: Request) -> Response:
    """Serve a file that training has made, but none that lies outside the folder."""
    name, results = request.path_params["path"], project.training.results
    if name.isprintable() and not any(part.startswith(".") for part in name.split("/")):
        file = results / name
        if file.is_relative_to(results) and os.path.isfile(file) and project.folder.holds(file):
            return FileResponse(file, headers={"Content-Security-Policy": RESULT_POLICY})
    return PlainTextResponse("There is no such result.", 404)
