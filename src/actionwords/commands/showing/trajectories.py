"""Drawing trajectories on the frames of a video."""

from collections import deque
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from actionwords.commands.showing.movie import TimedPicture
from actionwords.features.idt.tracker import Step
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.video.clip import Clip

#: A function that gives the BGR colours, (n, 3), of the n trajectories that end on one frame.
Colours = Callable[[Step], np.ndarray]
SHORT_SIDE = 480  # pixels of the picture
TAIL = 8  # frames of a trajectory that are drawn behind its present point
MOST_DRAWN = 120  # of the trajectories that end on one frame
GREEN = 80, 255, 80


def plain_colours(step: Step) -> np.ndarray:
    """Give the same green to all trajectories that end on a frame."""
    return np.tile(GREEN, (len(step.level), 1))


def with_trajectories(
    clip: Clip, extractor: DenseTrajectories, colours: Colours
) -> Iterator[TimedPicture]:
    """Track a clip, and yield each frame with the trajectories that pass through it.

    The tracker reports a trajectory when it ends. Each frame therefore waits until all
    trajectories that pass through it have ended.
    """
    waiting: deque[TimedPicture] = deque()
    # The last frame, the points and the colours of the trajectories that ended most recently.
    ended: deque[tuple[int, np.ndarray, np.ndarray]] = deque(maxlen=extractor.length + 1)

    class WatchedClip(Clip):
        """A clip that also puts each frame into the queue of frames that wait to be drawn."""

        def __iter__(self) -> Iterator[np.ndarray]:
            for frame in super().__iter__():
                waiting.append((self.time, frame))
                yield frame

    def draw_oldest(number: int) -> TimedPicture:
        time, frame = waiting.popleft()
        zoom = SHORT_SIDE / min(frame.shape[:2])
        picture = cv2.resize(frame, [2 * round(zoom * side / 2) for side in frame.shape[1::-1]])
        for last_frame, paths, path_colours in ended:
            age = (extractor.span - (last_frame - number)) // extractor.every
            if 0 < age <= extractor.length:
                tails = zoom * (paths[:, max(age - TAIL, 0) : age + 1] + 0.5)
                # OpenCV takes the points in sixteenths of a pixel, which is a shift of 4 bits.
                points = np.rint(16 * tails).astype(np.int32)
                for tail, colour in zip(points, path_colours.tolist(), strict=True):
                    cv2.polylines(picture, [tail], False, colour, 1, cv2.LINE_AA, 4)
        return time, picture

    drawn = 0
    for step in extractor.steps(WatchedClip(clip.path, clip.preparation, span=clip.span)):
        some = slice(None, None, len(step.level) // MOST_DRAWN + 1)
        paths = step.points * step.scale[:, None, None]
        ended.append((step.frame, paths[some], colours(step)[some]))
        while len(waiting) > extractor.span:
            yield draw_oldest(drawn)
            drawn += 1
    yield from map(draw_oldest, range(drawn, drawn + len(waiting)))
