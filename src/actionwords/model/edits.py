"""Noticing a user's edits to the code that applies a model, which would change its answers."""

from actionwords.revisions.code_digests import module_file, own_digest, source_digests
from actionwords.revisions.shipped import is_shipped
from actionwords.support.digests import digest

#: By the kind of video: modules that count with all that they import, and modules that count alone.
#: A model records the edits to its extractors, descriptors and encoders with each of those.
APPLYING = {
    "clips": (
        (
            "features.channel",
            "features.extraction",
            "encoding.representation",
            "encoding.embeddings",
            "classify.decision",
            "classify.fusion",
        ),
        ("model.model", "model.scoring"),
    ),
    "recordings": (
        ("detection.detector", "detection.thresholds", "features.scene"),
        ("model.cached_video", "model.recording", "model.session", "model.timeline"),
    ),
}


def applying_digests(kind: str) -> dict[str, str]:
    """Digest each Python file that helps to apply a model to "clips" or to "recordings".

    The result maps each file's path to the digest of its code.
    """
    whole, alone = (
        [module_file(f"actionwords.{name}") for name in names] for names in APPLYING[kind]
    )
    digests = {str(path): code for file in whole for path, code in source_digests(file).items()}
    return digests | {str(file): own_digest(file) for file in alone}


def edits_for(kind: str) -> str:
    """Digest a user's edits to the code that applies a model to "clips" or to "recordings".

    The result is an empty string if all of that code is as it was released.
    """
    edited = sorted(code for code in applying_digests(kind).values() if not is_shipped(code))
    return digest(edited)[:8] if edited else ""
