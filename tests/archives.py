"""Small archives, and a server for them on loopback."""

import io
import struct
import tarfile
import threading
import zipfile
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def rarred(files):
    """RAR 4 without compression, since no free program writes RAR."""

    def block(kind, flags, body):
        header = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    archive = b"Rar!\x1a\x07\x00" + block(0x73, 0, bytes(6))
    for name, data in files.items():
        fields = (
            len(data),
            len(data),
            3,
            zlib.crc32(data),
            0x50210000,
            20,
            0x30,
            len(name),
            0o100644,
        )
        archive += block(0x74, 0x8000, struct.pack("<IIBIIBBHI", *fields) + name.encode()) + data
    return archive + block(0x7B, 0x4000, b"")


@contextmanager
def serve(pages):
    """Gives the address and the paths requested. A path with `cut` in it stops half way."""
    requested = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested.append(self.path)
            body = pages.get(self.path)
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", len(body or b""))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if "cut" in self.path else body or b"")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requested
        server.shutdown()
