"""What a model records of its training data, and recognising that data among other videos.

Videos and subjects are recorded as digests, so the model's file names no file and no person.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from actionwords.datasets.fingerprint import fingerprint
from actionwords.datasets.manifest import Manifest, Video
from actionwords.support.digests import digest
from actionwords.video.region import Region

SAME_VIDEO, SAME_SUBJECT = "video", "subject"
DIGITS = 12  # of each digest, which keeps the record of 50,000 videos within a model's header


def training_record(data: Manifest, classifier: Mapping[str, Any]) -> dict[str, Any]:
    """Describe a model's training, for the entry `training` of its header.

    Args:
        classifier: the settings of the classifier, for a description of the method.
    """
    crops = defaultdict(list)
    for video in data.videos:
        if crop := video.preparation.get("crop"):
            crops[_file_digest(video)].append(list(crop))
    return {
        "videos": sorted(set(map(_file_digest, data.videos))),
        "crops": crops,
        "subjects": sorted({_name_digest(video.subject) for video in data.videos if video.subject}),
        "fingerprint": fingerprint(data.videos),
        "classifier": classifier,
    }


class TrainedOn:
    """Recognises the videos and subjects in a record that `training_record` made.

    A video is recognised by the bytes of its file, under any name. A copy that was trimmed or
    encoded again is recognised only by its subject. A subject is recognised by its name.

    Attributes:
        knows_subjects: whether the training data named any subjects.
    """

    def __init__(self, record: Mapping[str, Any]) -> None:
        self._videos, self._subjects = set(record["videos"]), set(record["subjects"])
        self._crops, self.knows_subjects = record["crops"], bool(self._subjects)

    def overlap(self, video: Video) -> str:
        """Return SAME_VIDEO or SAME_SUBJECT if the model was trained on that, and otherwise "".

        Another arena in a training video's picture counts as another video.
        """
        if (file := _file_digest(video)) in self._videos:
            region, crops = video.region, self._crops.get(file)
            if not (region and crops) or any(region.overlap(Region("", *c)) > 0.5 for c in crops):
                return SAME_VIDEO
        is_known = video.subject and _name_digest(video.subject) in self._subjects
        return SAME_SUBJECT if is_known else ""


def _file_digest(video: Video) -> str:
    return video.files[video.path][:DIGITS]


def _name_digest(subject: str) -> str:
    """Digest a subject's name, so that spellings such as "Mouse_07" and "mouse 7" agree."""
    parts = re.findall(r"\d+|[^\W\d_]+", subject.casefold())
    return digest([part.lstrip("0") for part in parts] or subject)[:DIGITS]
