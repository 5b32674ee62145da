"""Clocks that jump are mended, and real gaps in a recording keep their times."""

import numpy as np
import pytest
from recordings import H264, ffmpeg, needs_ffmpeg

from actionwords.video.clip import Clip
from actionwords.video.preparation import Preparation
from actionwords.video.probe import probe
from actionwords.video.timing import declared_seconds

pytestmark = needs_ffmpeg
PATTERN = "-f lavfi -i testsrc2=s=64x48:r=25:d=4"


def joined(folder, ending, options, starts):
    """Join files of four seconds each, byte by byte, whose clocks begin at these seconds."""
    parts = [
        ffmpeg(PATTERN, options, f"-output_ts_offset {start}", folder / f"{i}.{ending}")
        for i, start in enumerate(starts)
    ]
    path = folder / f"joined.{ending}"
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def times(video, **preparation):
    clip = Clip(video, Preparation(**preparation))
    return np.array([clip.time for _ in clip])


@pytest.mark.parametrize("starts", [(1, 101), (100, 1), (1, 1), (30, 1), (1, 500, 2)])
@pytest.mark.parametrize(
    ("ending", "options"),
    [("ts", H264), ("ts", f"-f lavfi -i sine=d=4 {H264} -bf 0"), ("mpg", "-c:v mpeg2video -bf 2")],
    ids=["b-frames", "sound", "program-stream"],
)
def test_joined_streams_play_one_after_the_other(tmp_path, ending, options, starts):
    video, seconds = joined(tmp_path, ending, options, starts), 4 * len(starts)
    probed = probe(video)
    assert (probed.mended, probed.faults, probed.rate) == (True, [], pytest.approx(25, abs=0.1))
    assert probed.seconds == declared_seconds(video) == pytest.approx(seconds, abs=0.05)
    np.testing.assert_allclose(times(video), np.arange(25 * seconds) / 25, atol=0.05)
    np.testing.assert_allclose(np.diff(times(video, max_fps=5)), 0.2, atol=0.041)


@pytest.mark.parametrize(("ending", "gap"), [("mkv", 600), ("mp4", 600), ("ts", 5)])
def test_a_real_gap_keeps_its_times(tmp_path, ending, gap):
    pause = f"-vf setpts=PTS+gte(N\\,50)*{gap}/TB -vsync passthrough"
    video = ffmpeg(PATTERN, pause, H264, "-bf 0", tmp_path / f"a.{ending}")
    probed, frames = probe(video), np.arange(100)
    assert (probed.mended, probed.rate) == (False, 25)
    assert probed.seconds == pytest.approx(4 + gap, abs=0.05)
    np.testing.assert_allclose(times(video), frames / 25 + gap * (frames >= 50), atol=0.002)


def test_a_long_still_scene_in_ogg_is_no_jump(tmp_path):
    """Theora stores a repeated frame as an empty packet."""
    still = "-f lavfi -i color=s=64x48:r=25:d=30 -vf negate=enable=gte(t\\,20)"
    video = ffmpeg(still, "-c:v libtheora -g 1000", tmp_path / "a.ogv")
    clip = Clip(video)
    assert next(clip.time for frame in clip if frame.mean() > 128) == pytest.approx(20, abs=0.05)
