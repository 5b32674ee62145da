"""ELAN's annotation files, .eaf: reading their events, and writing bouts for correction."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from actionwords.datasets.events import Event
from actionwords.datasets.folders import VIDEO_SUFFIXES
from actionwords.datasets.formats.media import Media
from actionwords.errors import InputError, require


def read_elan(file: Path, media: Media, tiers: Collection[str]) -> Iterator[Event]:
    """An annotation's value is its label; an empty one takes its tier's name.

    The file is a group, and each of its videos is a recording with the same events.

    Args:
        tiers: those to read; by default all that have no parent.
    """
    try:
        root = ElementTree.parse(file).getroot()
        bouts, views = list(_annotations(root, file, tiers)), list(_videos(root))
    except InputError:
        raise
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{file} cannot be read as a file of ELAN: {error}.") from None
    if not views:
        raise InputError(f"{file} is linked to no video. Add one in ELAN: Edit, Linked Files.")
    for names, origin in views:
        there = (
            str(path) for name in names if os.path.isfile(path := file.absolute().parent / name)
        )
        video = media.find(next(there, names[0]), str(file), os.path.relpath(file, media.folder))
        yield Event(str(file), video, "", 0, 0)  # if it has no bouts
        yield from (
            Event(where, video, label, a + origin, b + origin) for where, label, a, b in bouts
        )


def _videos(root: Element) -> Iterator[tuple[list[str], float]]:
    """Each one's relative and absolute path, and its time at which the annotation begins."""
    for each in root.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        urls = filter(None, (each.get("RELATIVE_MEDIA_URL"), each.attrib["MEDIA_URL"]))
        names = [url.removeprefix("file://") for url in urls]
        if each.get("MIME_TYPE", "").startswith("video") or VIDEO_SUFFIXES.fullmatch(
            Path(names[0]).suffix.lower()
        ):
            yield [*map(unquote, names), *names], int(each.get("TIME_ORIGIN", 0)) / 1000


def _annotations(
    root: Element, file: Path, tiers: Collection[str]
) -> Iterator[tuple[str, str, float, float]]:
    slots = {each.attrib["TIME_SLOT_ID"]: each.get("TIME_VALUE") for each in root.iter("TIME_SLOT")}
    by_id = {each.attrib["ANNOTATION_ID"]: each for each in root.iterfind("TIER/ANNOTATION/*")}
    known = {tier.attrib["TIER_ID"]: tier for tier in root.iterfind("TIER")}
    for name in tiers or [name for name, tier in known.items() if not tier.get("PARENT_REF")]:
        require(name, known, f"tier of {file}")
        for annotation in known[name].iterfind("ANNOTATION/*"):
            where, timed = (
                f"{file}, annotation {annotation.get('ANNOTATION_ID')} of {name}",
                annotation,
            )
            for _ in known:  # a dependent tier's annotation has its parent's times
                timed = by_id.get(timed.get("ANNOTATION_REF", ""), timed)
            start, end = (slots[timed.attrib[f"TIME_SLOT_REF{i}"]] for i in (1, 2))
            if start is None or end is None:
                raise InputError(f"{where}: it has no times. Align it with the video in ELAN.")
            label = (annotation.findtext("ANNOTATION_VALUE") or "").strip() or name
            yield where, label, int(start) / 1000, int(end) / 1000


def as_elan(
    video: Path, folder: Path, classes: Sequence[str], bouts: Iterable[tuple[str, float, float]]
) -> bytes:
    """A file for a folder, with a tier for each class. A bout: its label, start and end."""
    schema = {
        "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
        "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
    }
    about = {
        "AUTHOR": "actionwords",
        "DATE": "1970-01-01T00:00:00Z",
        "FORMAT": "3.0",
        "VERSION": "3.0",
    }
    root = Element("ANNOTATION_DOCUMENT", about | schema)
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    urls = {
        "MEDIA_URL": video.absolute().as_uri(),
        "RELATIVE_MEDIA_URL": f"./{os.path.relpath(video, folder)}",
    }
    SubElement(header, "MEDIA_DESCRIPTOR", urls, MIME_TYPE="video/*")
    order = SubElement(root, "TIME_ORDER")
    tiers = {
        name: SubElement(root, "TIER", LINGUISTIC_TYPE_REF="bout", TIER_ID=name) for name in classes
    }
    for i, (label, *times) in enumerate(bouts):
        slots = {f"TIME_SLOT_REF{n}": f"ts{2 * i + n}" for n in (1, 2)}
        for slot, time in zip(slots.values(), times, strict=True):
            SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(round(1000 * time)))
        annotation = SubElement(tiers[label], "ANNOTATION")
        aligned = SubElement(annotation, "ALIGNABLE_ANNOTATION", slots, ANNOTATION_ID=f"a{i + 1}")
        SubElement(aligned, "ANNOTATION_VALUE").text = label
    kind = {"LINGUISTIC_TYPE_ID": "bout", "TIME_ALIGNABLE": "true", "GRAPHIC_REFERENCES": "false"}
    SubElement(root, "LINGUISTIC_TYPE", kind)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "UTF-8", xml_declaration=True))
