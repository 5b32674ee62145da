"""Downloading an archive from the first mirror that has it."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path
from typing import NotRequired, TypedDict
from urllib.parse import urlsplit

import pooch

from actionwords.errors import InputError

TIMEOUT = 60  # A download fails after this many seconds without data.


class Mirror(TypedDict):
    """A download address, with the file's hash as `sha256:...` or `md5:...` if one is known."""

    url: str
    hash: NotRequired[str]


def fetch(mirrors: Sequence[Mirror], folder: Path) -> Path:
    """Download a file into a folder from the first mirror that works, and return its path.

    A file that is already in the folder is checked against its hash, if one is known, and kept.
    """
    failures = []
    for mirror in sorted(mirrors, key=lambda candidate: not (folder / _name(candidate)).exists()):
        try:
            return _fetch(mirror, folder)
        except Exception as error:  # HTTP, FTP and hashes each fail in their own way
            untrusted = "its certificate cannot be verified" * ("CERTIFICATE_VERIFY" in str(error))
            failures.append(f"{mirror['url']}: {untrusted or error}")
    advice = (
        "Download the file by hand, as with a browser, and give its folder as the data set's "
        f"`path`; or put it in {folder}."
    )
    raise InputError.listing("addresses failed", failures, advice)


def _name(mirror: Mirror) -> str:
    return Path(urlsplit(mirror["url"]).path).name


def _fetch(mirror: Mirror, folder: Path) -> Path:
    def download(url: str, target: str, _: object) -> None:
        print(f"Downloading {url}", flush=True)
        get, address = pooch.HTTPDownloader, urlsplit(url)
        if address.scheme == "ftp":
            get = partial(pooch.FTPDownloader, port=address.port or 21)
            url = f"ftp://{address.hostname}{address.path}"
        with redirect_stderr(sys.stdout):  # the bar would go to the job's log
            get(progressbar=True, timeout=TIMEOUT, chunk_size=2**20)(url, target, None)
        with open(target, "rb") as file:
            if file.read(1024).lstrip().startswith(b"<"):
                raise InputError("the server answered with a web page, not the file")

    return Path(
        pooch.retrieve(
            mirror["url"], mirror.get("hash"), _name(mirror), folder, downloader=download
        )
    )
