"""Starting, advancing and filtering the point tracks at one level of the image pyramid."""

import numpy as np
from numpy import float32

from actionwords.compiled.jit import kernel
from actionwords.features.idt.corners import QUALITY

# The thresholds by which finished tracks are filtered, in pixels of the full-size frame.
STATIC = np.sqrt(3)  # least standard deviation of a track's points
ERRATIC = 50  # greatest standard deviation of a track's points
JUMP, JUMP_SHARE = 20, 0.7  # a jump is a step longer than JUMP and than this share of the track
CAMERA = 1  # a track with no stabilised step longer than this only follows the camera


class Tracks:
    """Holds the unfinished point tracks at one level (spatial scale) of the image pyramid.

    The tracks that start on frame t are stored together in slot t mod L, where L is the length of a
    trajectory in frames. The tracks that used this slot before have just finished, so the memory
    does not grow.
    """

    def __init__(self, size: tuple[int, int], scale: float, length: int, stride: int) -> None:
        self.scale, self.length, self.stride = float32(scale), length, stride
        self.occupied = np.zeros((size[1] // stride, size[0] // stride), bool)
        cells = self.occupied.size
        self.points = np.zeros((length, length + 1, cells, 2), float32)
        # The flow at each point: first as measured, and then without the camera's motion.
        self.steps = np.zeros((2, length, length, cells, 2), float32)
        self.alive = np.zeros((length, cells), bool)
        self.counts = np.zeros(length, np.int64)

    def seed(self, frame: int, score: np.ndarray) -> None:
        """Start a track in each square of the sampling grid that has none and has enough texture.

        The texture is measured by the corner score, (h, w), at the square's centre.
        """
        slot, threshold = frame % self.length, float32(QUALITY) * score.max()
        n = _seed(score, threshold, self.occupied, self.stride, self.points[slot, 0])
        self.counts[slot] = n
        self.alive[slot, :n] = True

    def advance(self, frame: int, raw: np.ndarray, stabilised: np.ndarray) -> None:
        """Move each track from frame - 1 to frame along the measured optical flow `raw`.

        `stabilised` is that flow without the camera's motion, and both flows are (2, h, w).
        Their values at each point are recorded for the trajectory's shape descriptor.
        """
        state = self.points, self.steps, self.alive, self.counts, self.occupied
        _advance(*state, self.stride, frame, raw, stabilised)

    def finished(self, frame: int, drop_camera: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return the tracks that end on this frame, except those that show no plausible motion.

        A track is left out if it hardly moves, spreads too far, or makes most of its way in one
        large jump. With `drop_camera`, tracks that only follow the camera are left out too.

        Returns:
            For n tracks of L steps, the points, (n, L + 1, 2), and the steps, (n, L, 2), in the
            pixels of this pyramid level. With `drop_camera`, the steps lack the camera's motion.
        """
        slot = frame % self.length
        alive = self.alive[slot, : self.counts[slot]]
        steps = self.steps[int(drop_camera), slot]
        return _keep(self.points[slot], steps, alive, self.scale, drop_camera)


@kernel
def _seed(
    score: np.ndarray, threshold: float32, occupied: np.ndarray, stride: int, points: np.ndarray
) -> int:
    """Choose the points at which new tracks start, write them to `points`, and count them.

    They are the centres of those squares of a grid that hold no tracked point yet, and whose corner
    score exceeds `threshold`.
    """
    n = 0
    for row in range(occupied.shape[0]):
        for column in range(occupied.shape[1]):
            x, y = column * stride + stride // 2, row * stride + stride // 2
            if not occupied[row, column] and score[y, x] > threshold:
                points[n, 0], points[n, 1] = x, y
                n += 1
    return n


@kernel
def _advance(
    points: np.ndarray,
    steps: np.ndarray,
    alive: np.ndarray,
    counts: np.ndarray,
    occupied: np.ndarray,
    stride: int,
    frame: int,
    raw: np.ndarray,
    stabilised: np.ndarray,
) -> None:
    """Move every point that is still being tracked by one frame, along the optical flow `raw`.

    `occupied` is a grid of squares of `stride` pixels over the image. The squares that then hold a
    point are marked, so that no new track starts in them.
    """
    length = len(points)
    _, h, w = raw.shape
    occupied[:] = False
    for slot in range(length):
        age = (frame - 1 - slot) % length
        for i in range(counts[slot]):
            if not alive[slot, i]:
                continue
            x, y = points[slot, age, i, 0], points[slot, age, i, 1]
            column, row = min(int(np.rint(x)), w - 1), min(int(np.rint(y)), h - 1)
            x, y = x + raw[0, row, column], y + raw[1, row, column]
            alive[slot, i] = 0 < x < w and 0 < y < h
            points[slot, age + 1, i, 0], points[slot, age + 1, i, 1] = x, y
            for axis in range(2):
                steps[0, slot, age, i, axis] = raw[axis, row, column]
                steps[1, slot, age, i, axis] = stabilised[axis, row, column]
            if alive[slot, i] and age + 1 < length:
                row, column = int(y) // stride, int(x) // stride
                if row < occupied.shape[0] and column < occupied.shape[1]:
                    occupied[row, column] = True


@kernel
def _keep(
    points: np.ndarray, steps: np.ndarray, alive: np.ndarray, scale: float32, drop_camera: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the points and displacements of those finished tracks that show plausible motion.

    A track is dropped if it hardly moves, spreads too far, or makes most of its way in one large
    jump. With `drop_camera`, it is also dropped if it only follows the camera's motion.
    """
    length = len(steps)
    kept_points = np.empty((len(alive), length + 1, 2), float32)
    kept_steps = np.empty((len(alive), length, 2), float32)
    n = 0
    for i in range(len(alive)):
        if not alive[i]:
            continue
        variance = 0.0
        for axis in range(2):
            mean = square = 0.0
            for t in range(length + 1):
                kept_points[n, t, axis] = points[t, i, axis]
                mean += np.float64(points[t, i, axis]) / (length + 1)
                square += np.float64(points[t, i, axis]) ** 2 / (length + 1)
            variance = max(variance, square - mean**2)
        if not STATIC <= scale * np.sqrt(variance) <= ERRATIC:
            continue
        total = longest = stabilised = 0.0
        for t in range(length):
            dx, dy = points[t + 1, i, 0] - points[t, i, 0], points[t + 1, i, 1] - points[t, i, 1]
            step = scale * np.sqrt(dx * dx + dy * dy)
            total, longest = total + step, max(longest, step)
            dx, dy = steps[t, i, 0], steps[t, i, 1]
            kept_steps[n, t, 0], kept_steps[n, t, 1] = dx, dy
            stabilised = max(stabilised, scale * np.sqrt(dx * dx + dy * dy))
        jumps = longest > JUMP and longest > JUMP_SHARE * total
        if not jumps and not (drop_camera and stabilised <= CAMERA):
            n += 1
    return kept_points[:n].copy(), kept_steps[:n].copy()
