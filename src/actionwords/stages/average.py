"""Rule average: average each video's embeddings, and subtract the training videos' mean.

An embedding is a vector from a pretrained network or from the user's table.
"""

from collections.abc import Mapping
from pathlib import Path

from actionwords.encoding.embeddings import CentredAverage
from actionwords.stages.features import channel_of, open_features
from actionwords.stages.inputs import read_centre
from actionwords.stages.settings import Average
from actionwords.support.storage import write_archive


def run(output: Path, batch: Mapping[str, Average]) -> None:
    """Write each video's centred mean embedding, in the format that the rule pool reads.

    An embedding is a vector of D values from a pretrained network or the user's table. The mean has
    the shape (1, D), and is stored where an encoder's summed codes would be.
    """
    with write_archive(output, "statistics") as archive:
        for key, settings in batch.items():
            channel = channel_of(settings.features)
            average = CentredAverage(read_centre(settings.centre)).average
            counts = archive.header.setdefault("counts", {}).setdefault(key, {})
            for video, levels in open_features([settings.features]):
                archive.add({video: average(channel.rows(levels, video))}, f"{key}/0/sum/")
                counts[video] = channel.counts(levels, video)
