"""Refusing every request that does not come from the user's own tab.

Any web page that the user visits can send requests to her computer, and so can other users of
that computer. Neither knows the random key at the start of the app's addresses.
"""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
MOST_BYTES = 1_000_000  # in the body of a request
#: A response gets these headers unless it has its own. The page loads nothing from elsewhere, runs
#: no script that stands in a text, and never tells another site its address with the key.
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Passes on only the requests that have the key, and the app's own Host and Origin headers."""

    def __init__(self, app: ASGIApp, key: str, port: int) -> None:
        self._app, self._key = app, key.encode()
        self._hosts = {f"{name}:{port}" for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer one request, by the app or with a refusal."""
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host, length = headers.get("host"), headers.get("content-length", "0")
        key = scope["path"].removeprefix("/").partition("/")[0]
        if host not in self._hosts:
            status, reason = 403, f"The app answers only at {LOOPBACK}, on its own port."
        elif headers.get("origin", f"http://{host}") != f"http://{host}":
            status, reason = 403, "The app answers no requests from other pages."
        elif not compare_digest(key.encode(errors="replace"), self._key):
            status, reason = 403, "Open the whole address that `actionwords label` has printed."
        elif int(length) > MOST_BYTES:  # the server has checked that it is a number
            status, reason = 413, "The request is too large."
        else:
            return None
        return PlainTextResponse(reason, status, {"Connection": "close"})
