"""Running any feature extractor on a video, for the workflow and for a trained model alike."""

from actionwords.features.extractor import Extractor
from actionwords.features.shard import Shard, add_video
from actionwords.support.storage import Writer
from actionwords.video.clip import Clip


def follows_recordings(extractor: Extractor) -> bool:
    """Tell whether a feature extractor can process a long recording in separate stretches.

    An extractor that describes whole frames needs a method `describe` for that. An extractor of
    local features needs a `span`, which is the number of earlier frames that a feature depends on.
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
    """Extract a clip's features, and store them in a shard under the name `key`.

    A shard is a file that stores the features of several videos.

    Args:
        cap: the greatest number of features to store, or None for all. With `guide`, all features
            are stored, and `cap` is the greatest number of trajectories to read from `guide`.
        guide: for an extractor with a method `guided`, the shard that holds the clip's trajectories
            under the same key. The extractor averages its features over the picture, and gives more
            weight to the parts where those trajectories (tracked moving points) lie.
    """
    if guide:
        features = extractor.guided(clip, guide, key, cap)  # type: ignore[attr-defined]
        add_video(shard, key, clip, extractor, features, None)
    else:
        add_video(shard, key, clip, extractor, extractor.stream(clip), cap)
