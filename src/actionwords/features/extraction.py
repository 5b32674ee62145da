"""Running a source of any kind on a video, as the workflow and a model both do."""

from actionwords.features.extractor import Extractor
from actionwords.features.shard import Shard, add_video
from actionwords.support.storage import Writer
from actionwords.video.clip import Clip


def follows_recordings(extractor: Extractor) -> bool:
    """Tell whether a source can work on a long recording piece by piece.

    A source of embeddings needs a method `describe` for that. A source of local features needs a
    `span`, which is the number of earlier frames that a feature depends on.
    """
    return hasattr(extractor, "describe" if extractor.embeds else "span")


def add_clip(
    shard: Writer,
    key: str,
    clip: Clip,
    extractor: Extractor,
    cap: int | None,
    guide: Shard | None = None,
) -> None:
    """Compute a source's features of a clip, and store them in a shard under a key.

    Args:
        cap: the most features that are stored; or, with a guide, the most trajectories that count.
        guide: for a source with a method `guided`, the shard that holds the clip's trajectories
            under the same key. They say where in the picture the source pools its features.
    """
    if guide:
        features = extractor.guided(clip, guide, key, cap)  # type: ignore[attr-defined]
        add_video(shard, key, clip, extractor, features, None)
    else:
        add_video(shard, key, clip, extractor, extractor.stream(clip), cap)
