"""Drawing the jointed stick figure that performs the actions in the demo's synthetic clips."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

# A limb's two joints, each as (mean, swing) in degrees forward from hanging straight down,
# and the other limb's lag in cycles.
Gait = tuple[tuple[float, float], tuple[float, float], float]
ARMS: dict[str, Gait] = {
    "wave": ((125, 25), (35, 35), 0.1),
    "punch": ((60, 30), (60, -55), 0.5),
    "lift": ((75, 55), (25, 10), 0.0),
}
LEGS: dict[str, Gait] = {
    "walk": ((5, 28), (-22, 14), 0.5),
    "kick": ((28, 38), (-30, 28), 0.35),
    "squat": ((35, 32), (-62, -56), 0.0),
}
IDLE: Gait = ((5, 12), (5, 8), 0.5)
HIP, NECK, HEAD = range(3)  # then the elbow and hand of each arm, the knee and foot of each leg


@dataclass(frozen=True)
class Figure:
    """A stick figure that performs the actions in the synthetic videos.

    Attributes:
        height: the figure's height in pixels.
        tempo: the number of movement cycles in one frame.
        vigour: a factor on how widely the limbs swing.
        colours: (3, 3), the BGR colours of the skin, the shirt and the trousers.
    """

    height: float
    tempo: float
    vigour: float
    colours: np.ndarray

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """Create a stick figure with a random height, tempo, width of swing and colours."""
        colours = rng.uniform(0, 70, (3, 3)) + rng.choice([0, 185], (3, 1))
        return cls(rng.uniform(42, 60), 1 / rng.uniform(16, 30), rng.uniform(0.7, 1.2), colours)

    def perform(self, actions: list[str], frames: int, rng: np.random.Generator) -> np.ndarray:
        """Compute the positions of the figure's 11 joints while it acts, as (frames, 11, 2).

        Positions are in pixels from the hip of the standing figure. Limbs that the actions do not
        use fidget.
        """
        cycles = rng.random() + self.tempo * rng.uniform(0.85, 1.15) * np.arange(frames)
        hip = np.zeros((frames, 2))
        neck = hip + _bone(180 + rng.normal(0, 6) + 3 * np.sin(2 * np.pi * cycles), 0.32)
        joints = [hip, neck, 1.3 * neck]
        for gaits, root, length in ((ARMS, neck, 0.19), (LEGS, hip, 0.24)):
            *angles, lag = next((gaits[name] for name in actions if name in gaits), IDLE)
            means, swings = (np.array(angles) + rng.normal(0, 7, (2, 2))).T
            for phase in (cycles, cycles + lag + rng.normal(0, 0.06)):
                bends = means + self.vigour * swings * np.sin(2 * np.pi * phase)[:, None]
                middle = root + _bone(bends[:, 0], length)
                joints += [middle, middle + _bone(bends.sum(axis=1), length)]
        pose = np.stack(joints, axis=1)
        pose[..., 1] += 0.48 - pose[..., 1].max(axis=1, keepdims=True)  # a foot stays on the ground
        return pose * self.height * (rng.choice([-1, 1]), 1)

    def draw(self, image: np.ndarray, pose: np.ndarray) -> None:
        """Paint the figure on a BGR image, given the positions of its joints, (11, 2)."""
        points = np.rint(16 * pose).astype(np.int32)  # with four fractional bits
        skin, shirt, trousers = self.colours
        strokes = [
            ([NECK, 3, 4], 0.8 * skin, 0.06),
            ([HIP, 7, 8], 0.8 * trousers, 0.08),
            ([HIP, NECK], shirt, 0.14),
            ([HEAD, HEAD], skin, 0.16),
            ([HIP, 9, 10], trousers, 0.08),
            ([NECK, 5, 6], skin, 0.06),
        ]
        for joints, colour, width in strokes:
            thickness = round(width * self.height)
            cv2.polylines(
                image, [points[joints]], False, colour.tolist(), thickness, cv2.LINE_AA, 4
            )


def _bone(degrees: np.ndarray, length: float) -> np.ndarray:
    return length * np.stack([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))], axis=-1)
