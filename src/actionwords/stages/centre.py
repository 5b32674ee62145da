"""Rule centre: the mean embedding of the training videos."""

from pathlib import Path

from actionwords.encoding.embeddings import mean_embedding
from actionwords.errors import InputError
from actionwords.stages.features import channel_of, open_features
from actionwords.stages.settings import Centre
from actionwords.support.storage import write_archive


def run(output: Path, settings: Centre) -> None:
    """Average the embeddings of one vocabulary set's videos, and read no other videos."""
    channel, videos = channel_of(settings.features), open_features([settings.features])
    centre = mean_embedding(rows for key, levels in videos for rows in channel.rows(levels, key))
    if centre is None:
        raise InputError("The source gave no embedding for any training video. Check its options.")
    with write_archive(output, "centre") as archive:
        archive.add({"centre": centre})
