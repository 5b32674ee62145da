"""ELAN's annotation files, .eaf: reading their events, and writing detections for correction."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from actionwords.datasets.formats.media import VideoFinder
from actionwords.datasets.formats.notices import warn
from actionwords.datasets.formats.stored_regions import REGION_ENTRY, in_regions, regions_as_text
from actionwords.datasets.own.events import WHOLE, Event
from actionwords.datasets.own.folders import VIDEO_SUFFIXES
from actionwords.datasets.source import Source
from actionwords.errors import InputError, require
from actionwords.video.region import Region

AUTHOR = "actionwords"


def read_elan(file: Path, finder: VideoFinder, source: Source, group: str) -> Iterator[Event]:
    """Read an ELAN file. Each linked video is a recording, and all have the same events.

    Args:
        source: the data set's settings, whose `tiers` name the tiers (ELAN's rows of annotations)
            to read. By default, all tiers without a parent are read.
        group: the name of the group (videos that no fold separates) that the videos are put in.
    """
    try:
        root = ElementTree.parse(file).getroot()
        bouts, videos = list(_annotations(root, file, source.tiers)), list(_linked_videos(root))
    except InputError:
        raise
    except KeyError as error:
        raise InputError(
            f"{file} is damaged: an element lacks the attribute {error}, which ELAN always writes. "
            "Save the file again in ELAN, or use a backup."
        ) from None
    except (ElementTree.ParseError, LookupError, ValueError, OverflowError) as error:
        raise InputError(
            f"{file} cannot be read as a file of ELAN: {error}. Check that ELAN can open it, and "
            "save it there again."
        ) from None
    if not videos:
        raise InputError(f"{file} is linked to no video. Add one in ELAN: Edit, Linked Files.")
    found = [finder.find(names, file, str(file)) for names, _ in videos]
    regions = root.findtext(f"HEADER/PROPERTY[@NAME='{REGION_ENTRY}']")
    for video, (_, origin) in zip(in_regions(found, regions, str(file)), videos, strict=True):
        # ELAN does not show the part of a video before its origin, so nobody annotated that.
        video = replace(video, group=group, partial=origin > 0)
        watched = (origin, WHOLE) if video.partial and not source.partial else (0, 0)
        yield Event(str(file), video, "", *watched)
        for where, label, start, end in bouts:
            yield Event(where, video, label, start + origin, end + origin)


def _linked_videos(root: Element) -> Iterator[tuple[list[str], float]]:
    """Yield the videos that an ELAN file links to, each as its possible paths and its origin.

    The origin is the time in the video, in seconds, at which ELAN's timeline begins.
    """
    for link in root.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        urls = filter(None, (link.get("RELATIVE_MEDIA_URL"), link.attrib["MEDIA_URL"]))
        paths = [url.removeprefix("file://") for url in urls]
        is_video = any(VIDEO_SUFFIXES.fullmatch(Path(path).suffix) for path in paths)
        if is_video or link.get("MIME_TYPE", "").startswith("video"):
            # ELAN leaves a space or a % in an address as it is, and other programs escape it.
            names = [name for path in paths for name in (path, unquote(path))]
            yield names, int(link.get("TIME_ORIGIN", 0)) / 1000


def _annotations(
    root: Element, file: Path, chosen: Collection[str]
) -> Iterator[tuple[str, str, float, float]]:
    """Yield each ELAN annotation's location in the file, label, and start and end in seconds."""
    tiers = {tier.attrib["TIER_ID"]: tier for tier in root.iterfind("TIER")}
    times = _AnnotationTimes(root)
    # Version 0.3.0 of `detect` repeated a tier's name in its values, which a moved bout keeps.
    class_tiers = {
        name
        for name, tier in tiers.items()
        if root.get("AUTHOR") == AUTHOR and tier.get("LINGUISTIC_TYPE_REF") == "bout"
    }
    for name in chosen or [name for name, tier in tiers.items() if not tier.get("PARENT_REF")]:
        require(name, tiers, f"tier of {file}")
        for number, annotation in enumerate(tiers[name].iterfind("ANNOTATION/*"), 1):
            where = f"{file}, annotation {number} of the tier '{name}'"
            label = (annotation.findtext("ANNOTATION_VALUE") or "").strip() or name
            if label != name and {label, name} <= class_tiers:
                warn(f"{where} says '{label}', but is read as its tier's class, '{name}'.")
                label = name
            yield where, label, *times.span(annotation, where)


class _AnnotationTimes:
    """A lookup of the start and end times of the annotations in an ELAN file.

    Some annotations have no times of their own, and take those of an annotation that they refer to.
    """

    def __init__(self, root: Element) -> None:
        self._slots = {
            slot.attrib["TIME_SLOT_ID"]: slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")
        }
        self._by_id = {
            annotation.get("ANNOTATION_ID"): annotation
            for annotation in root.iterfind("TIER/ANNOTATION/*")
        }
        #: The annotations that share their parent with others of their tier.
        self._subdivisions: set[Element] = set()
        for tier in root.iterfind("TIER"):
            children = tier.findall("ANNOTATION/REF_ANNOTATION")
            counts = Counter(child.get("ANNOTATION_REF") for child in children)
            self._subdivisions |= {
                child for child in children if counts[child.get("ANNOTATION_REF")] > 1
            }

    def span(self, annotation: Element, where: str) -> tuple[float, float]:
        """Look up the start and the end of an ELAN annotation, in seconds."""
        visited = set()
        while annotation.tag == "REF_ANNOTATION":
            if annotation in self._subdivisions:
                raise InputError(
                    f"{where}: this annotation has no times, because ELAN stores only the order of "
                    "the parts of a symbolic subdivision. Name the parent tier in the setting "
                    "`tiers` instead, or annotate the parts in a tier of the type Time Subdivision."
                )
            visited.add(annotation)
            parent_id = annotation.attrib["ANNOTATION_REF"]
            if (parent := self._by_id.get(parent_id)) is None or parent in visited:
                raise InputError(
                    f"{where}: this annotation takes its times from the annotation with the id "
                    f"'{parent_id}', but no annotation with times has that id. The file is "
                    "damaged, so use a backup, or choose other tiers with the setting `tiers`."
                )
            annotation = parent
        start, end = (self._slots.get(annotation.attrib[f"TIME_SLOT_REF{n}"]) for n in (1, 2))
        if start is None or end is None:
            raise InputError(
                f"{where}: this annotation has no start or end time. Give it both in ELAN."
            )
        return int(start) / 1000, int(end) / 1000


def as_elan(
    video: Path,
    folder: Path,
    classes: Sequence[str],
    bouts: Iterable[tuple[str, float, float]],
    region: Region | None = None,
) -> bytes:
    """Return the bytes of an ELAN file that shows bouts, with a tier (a row) for each class.

    A bout is one occurrence of an action, with its start and end. The annotations have no values,
    so that a bout takes the class of any tier it is moved to.

    Args:
        folder: where the file will be saved, for the relative link to the video.
        bouts: each bout's label, and its start and end in seconds.
        region: the part of the picture in which the bouts were found, which the file notes.
    """
    schema = {
        "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
        "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
    }
    about = {
        "AUTHOR": AUTHOR,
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
    if region:
        SubElement(header, "PROPERTY", NAME=REGION_ENTRY).text = regions_as_text([region])
    order = SubElement(root, "TIME_ORDER")
    tiers = {
        name: SubElement(root, "TIER", LINGUISTIC_TYPE_REF="class", TIER_ID=name)
        for name in classes
    }
    for index, (label, *times) in enumerate(bouts):
        slots = {f"TIME_SLOT_REF{n}": f"ts{2 * index + n}" for n in (1, 2)}
        for slot, time in zip(slots.values(), times, strict=True):
            SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(round(1000 * time)))
        annotation = SubElement(tiers[label], "ANNOTATION")
        aligned = SubElement(
            annotation, "ALIGNABLE_ANNOTATION", slots, ANNOTATION_ID=f"a{index + 1}"
        )
        SubElement(aligned, "ANNOTATION_VALUE")
    kind = {"LINGUISTIC_TYPE_ID": "class", "TIME_ALIGNABLE": "true", "GRAPHIC_REFERENCES": "false"}
    SubElement(root, "LINGUISTIC_TYPE", kind)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "UTF-8", xml_declaration=True))
