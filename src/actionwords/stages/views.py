"""Opening the features of long recordings, ready to be encoded as a job's settings ask.

Each way of encoding a recording as vectors, such as with or without mirror images, is called a
view. The word does not mean a camera's view.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from actionwords.datasets.manifest import Video
from actionwords.encoding.embeddings import CentredAverage
from actionwords.encoding.representation import Representation
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.features.shard import Shard
from actionwords.index.windows import StoredFeatures, View, WindowChannel
from actionwords.stages.features import channel_of
from actionwords.stages.inputs import read_centre, read_fitted
from actionwords.stages.settings import ViewChannel
from actionwords.stages.videos import chosen


def open_views(
    settings: Sequence[Sequence[ViewChannel]],
) -> Iterator[tuple[int, Video, list[View]]]:
    """Yield (position of its feature file, recording, list of views) for each recording.

    A view is one way of encoding a recording, such as with or without mirror images. The position
    is an index into `Features.shards`.

    Args:
        settings: the descriptor types that each view joins. All are of the same recordings.
    """
    # Views that share a representation encode each window only once.
    representations: dict[str, Representation | CentredAverage] = {}

    def representation_of(channel: ViewChannel) -> Representation | CentredAverage:
        if not channel.encoder:
            return CentredAverage(read_centre(channel.codebook), channel.normalisation)
        vocabulary = Vocabulary.restore(read_fitted(channel.codebook, "codebook"))
        return Representation(vocabulary, channel.encoder.build(), "sum", channel.normalisation)

    def window_channel(channel: ViewChannel, features: StoredFeatures) -> WindowChannel:
        name = repr((channel.codebook.key, channel.encoder, channel.normalisation))
        if name not in representations:
            representations[name] = representation_of(channel)
        reader = replace(channel_of(channel.features), mirror=channel.mirror)
        return WindowChannel(features, reader, representations[name])

    for place, videos in enumerate(chosen(settings[0][0].features.videos).values()):
        sources = {view[0].features.shards[place][0].path: view[0].embeds for view in settings}
        with ExitStack() as stack:
            shards = {path: stack.enter_context(Shard(path)) for path in sources}
            for video in videos:
                stored = {p: StoredFeatures(shards[p], video.key, e) for p, e in sources.items()}
                views = []
                for channels in settings:
                    features = stored[channels[0].features.shards[place][0].path]
                    parts = [window_channel(channel, features) for channel in channels]
                    views.append(View(parts, activity=not features.embeds))
                yield place, video, views
