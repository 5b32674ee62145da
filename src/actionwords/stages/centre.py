"""Rule centre: compute the training videos' mean embedding, which is later subtracted.

An embedding is a vector from a pretrained network or from the user's table.
"""

from pathlib import Path

from actionwords.encoding.embeddings import mean_embedding
from actionwords.errors import InputError
from actionwords.stages.features import channel_of, open_features
from actionwords.stages.settings import Centre
from actionwords.support.storage import write_archive


def run(output: Path, settings: Centre) -> None:
    """Write the mean of the training videos' embeddings (network or table vectors).

    No test video is read.
    """
    channel, videos = channel_of(settings.features), open_features([settings.features])
    centre = mean_embedding(rows for key, levels in videos for rows in channel.rows(levels, key))
    if centre is None:
        raise InputError(
            "The feature source gave no embedding for any training video. "
            "Check the experiment's `network` or `vectors`, and its `feature_options`."
        )
    with write_archive(output, "centre") as archive:
        archive.add({"centre": centre})
