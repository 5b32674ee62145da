"""Unpacking archives safely, so that a failure leaves no half-unpacked folder."""

import gzip
import shutil
import subprocess
import tarfile
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

import rarfile

from actionwords.errors import InputError

SUFFIXES = (".zip", ".rar", ".tar", ".tar.gz", ".tgz")
#: The programs that unpack RAR archives, best first, with their arguments. bsdtar cannot read solid
#: archives of RAR 3. Some programs give wrong bytes and report success, so checksums are compared.
RAR_TOOLS = {
    "unar": [
        "-quiet",
        "-no-directory",
        "-force-overwrite",
        "-no-recursion",
        "-output-directory",
        "{folder}",
        "{archive}",
    ],
    "unrar": ["x", "-y", "-idq", "{archive}", "{folder}/"],
    "bsdtar": ["--no-same-owner", "-C", "{folder}", "-xf", "{archive}"],
}


def is_archive(path: Path) -> bool:
    """Tell whether a file's name ends like that of a ZIP, RAR or tar archive."""
    return path.name.lower().endswith(SUFFIXES)


def rar_tools(archive: Path | str) -> list[str]:
    """List the installed programs that unpack RAR archives, or raise an InputError if none is.

    Args:
        archive: the path or address of the archive, for the error's message.
    """
    if tools := list(filter(shutil.which, RAR_TOOLS)):
        return tools
    raise InputError(
        f"Unpacking {archive} needs unar, unrar or bsdtar. Install one of these programs (on "
        "Debian or Ubuntu: `apt install unar`), or unpack the archive yourself and give its folder "
        "as the data set's `path`."
    )


def unpack(archive: Path, folder: Path) -> None:
    """Unpack an archive into a new folder, and replace any archives inside by their contents.

    Nothing is done if the folder exists already.
    """
    if folder.exists():
        return
    partial = folder.with_name(f".partial.{folder.name}")
    shutil.rmtree(partial, ignore_errors=True)
    try:
        print(f"Unpacking {archive}", flush=True)
        _unpack(archive, partial)
        for inner in [
            path
            for path in partial.rglob("*")
            if is_archive(path) and not path.name.startswith(".")
        ]:
            _unpack(inner, inner.with_name(inner.name.split(".")[0]))
            inner.unlink()
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _unpack(archive: Path, folder: Path) -> None:
    """Unpack one archive, of the kind that its name shows, and leave any archives inside it."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        if archive.suffix.lower() == ".rar":
            _unpack_rar(archive, folder)
        elif archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                _check(archive, zipped.namelist())
                zipped.extractall(folder)
        else:
            _unpack_tar(archive, folder)
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        rarfile.Error,
        gzip.BadGzipFile,
        zlib.error,
        EOFError,
    ) as error:
        raise InputError(
            f"{archive} is damaged ({error}). Delete it, and fetch it again."
        ) from None


def _check(archive: Path, names: Iterable[str]) -> None:
    """Refuse an archive with a member whose path leads outside the target folder."""
    for name in names:
        if (path := PureWindowsPath(name)).anchor or ".." in path.parts:  # knows both separators
            raise InputError(
                f"{archive} is not safe to unpack: {name} points outside its folder. Get the "
                "archive from the data set's publisher."
            )


def _unpack_tar(archive: Path, folder: Path) -> None:
    """Unpack a tar archive one member at a time, refusing links and unsafe paths.

    The tarfile module has its own safety filters only from Python 3.11.4 on.
    """
    with tarfile.open(archive) as tar:
        for member in tar:
            _check(archive, [member.name])
            if not (member.isfile() or member.isdir()):
                raise InputError(
                    f"{archive} is not safe to unpack: {member.name} is no plain file. Get the "
                    "archive from the data set's publisher."
                )
            if content := tar.extractfile(member):
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / member.name).open("wb") as file:
                    shutil.copyfileobj(content, file)
        while tar.fileobj and tar.fileobj.read(2**20):  # gzip's checksum lies at the very end
            pass


def _unpack_rar(archive: Path, folder: Path) -> None:
    """Unpack a RAR archive with the first installed program that gives the right bytes."""
    with rarfile.RarFile(archive, errors="strict") as rar:
        members = rar.infolist()
    _check(archive, (member.filename for member in members))
    if links := [member.filename for member in members if member.is_symlink() or member.file_redir]:
        raise InputError(
            f"{archive} is not safe to unpack: {links[0]} is a link. Get the archive from the data "
            "set's publisher."
        )
    for tool in rar_tools(archive):
        # One call, since a solid archive would be decompressed anew for each member.
        places = {"folder": folder, "archive": archive.absolute()}
        command = [tool, *(word.format(**places) for word in RAR_TOOLS[tool])]
        process = subprocess.run(
            command, input="", capture_output=True, text=True, errors="replace", check=False
        )
        wrong = [member for member in members if member.is_file() and not _intact(member, folder)]
        if not wrong:
            return
    raise InputError(
        f"{tool} did not unpack {wrong[0].filename} from {archive} correctly. Check that the "
        "disk is not full, and download the archive again in case it is damaged. If that "
        "does not help, install the program unar, which reads more kinds of RAR archive. "
        f"{(process.stderr or process.stdout)[-300:]}"
    )


def _intact(member: rarfile.RarInfo, folder: Path) -> bool:
    """Tell whether a file of a RAR archive has been unpacked into a folder with its checksum."""
    if not (path := folder / member.filename).is_file():
        return False
    crc = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            crc = zlib.crc32(block, crc)
    return member.CRC in (None, crc)
