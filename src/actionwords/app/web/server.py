"""The web server of the labelling app, which listens only on this computer's loopback address."""

import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

from actionwords.app.project import Project
from actionwords.app.web.guards import LOOPBACK, MOST_BYTES, Guard
from actionwords.app.web.routes import routes
from actionwords.errors import InputError


def listen(port: int) -> socket.socket:
    """Open a port on the loopback address. With the port 0, the system chooses a free one."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"The port {port} cannot be used ({error.strerror}). Give another --port, or leave the "
            "option out to get a free one."
        ) from None
    # Otherwise a short response waits 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server:
    """Serves one project under a random key, and closes the project when it stops.

    Attributes:
        address: the page's address, which holds the key.
    """

    def __init__(self, project: Project, listener: socket.socket) -> None:
        key, port = secrets.token_urlsafe(18), listener.getsockname()[1]
        self.address, self._listener = f"http://{LOOPBACK}:{port}/{key}/", listener

        # After Ctrl-C, uvicorn ends the process without returning, so this is the place to close.
        @asynccontextmanager
        async def lifespan(_: Starlette) -> AsyncIterator[None]:
            with project:
                yield

        mounted = [Mount(f"/{key}", routes=routes(project))]
        app = Starlette(routes=mounted, lifespan=lifespan, max_body_size=MOST_BYTES)
        config = uvicorn.Config(
            Guard(app, key, port),
            ws="none",
            log_level="warning",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Answer requests until Ctrl-C, or until another thread calls `stop`."""
        self._server.run([self._listener])

    def stop(self) -> None:
        """Make `run` return soon."""
        self._server.should_exit = True
