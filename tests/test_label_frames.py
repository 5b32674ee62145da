"""The player's frames: any frame, asked for in any order, is the one that training decodes."""

import shutil

import cv2
import numpy as np
import pytest
from label_app import number_in, numbered_video, steady, unsteady
from recordings import KINDS, clean, ffmpeg, needs_ffmpeg, variant

from actionwords.app.playback.conversion import PART
from actionwords.app.playback.video import NotConvertedYetError, Playback
from actionwords.errors import InputError
from actionwords.video.clip import Clip

FRAMES = PART + 30


def opened(path):
    playback = Playback(path)
    playback.convert(wait=True)
    assert playback.complete, playback.error
    return playback


def shown(playback, numbers, rectangle=None):
    pictures = playback.pictures(numbers, rectangle)
    return [cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) for jpeg in pictures]


@pytest.mark.parametrize(
    ("name", "codec", "times", "options", "is_converted"),
    [
        ("steady.mp4", "h264", steady, {}, False),
        ("variable.mp4", "h264", unsteady, {}, False),
        ("open-groups.mkv", "h264", unsteady, {"x264-params": "open-gop=1:scenecut=0"}, False),
        ("broadcast.ts", "h264", steady, {}, False),
        ("lossless.mkv", "ffv1", unsteady, {}, False),
        ("plain.avi", "mpeg4", steady, {}, False),
        ("reordered.avi", "mpeg4", steady, {"bf": "2"}, True),
        ("webcam.wmv", "wmv2", unsteady, {}, True),
        ("disc.mpg", "mpeg2video", steady, {"bf": "2"}, True),
    ],
)
def test_any_frame_has_its_own_picture_and_the_time_that_training_gives_it(
    tmp_path, rng, name, codec, times, options, is_converted
):
    path = numbered_video(tmp_path / name, times(FRAMES), codec, **options)
    playback, clip = opened(path), Clip(path)
    assert playback.is_converted == is_converted
    edges, trained_at = playback.edges() / 1000, np.array([clip.time for _ in clip])
    assert len(edges) == FRAMES + 1
    assert edges[:-1] == pytest.approx(trained_at, abs=0.00101)
    assert (edges[:-1] <= trained_at + 1e-7).all()
    for first in [*rng.integers(0, FRAMES, 25), PART - 2, 0, FRAMES - 2, 11, 12, 12]:
        numbers = range(first, first + 9, rng.integers(1, 4))
        expected = [number for number in numbers if number < FRAMES]
        assert list(map(number_in, shown(playback, numbers))) == expected


@needs_ffmpeg
def test_videos_of_every_kind_look_as_they_do_to_training(tmp_path):
    source = ffmpeg("-f lavfi -i testsrc2=s=160x120:r=30 -frames:v 40", tmp_path / "source.mp4")
    original = clean(source, tmp_path)
    for kind in set(KINDS) - {"av1.mp4"}:  # which is slow to encode
        path = variant(original, kind)
        playback, pictures = opened(path), np.array(list(Clip(path)), np.int16)
        assert len(playback.edges()) == len(pictures) + 1, kind
        for number in (len(pictures) - 1, 3, 20):
            [picture] = shown(playback, range(number, number + 1))
            errors = np.abs(pictures - picture).mean(axis=(1, 2, 3))
            assert errors[number] < min(12, errors.min() + 0.05), kind


def test_a_region_is_cut_out_of_the_picture(tmp_path):
    playback = opened(numbered_video(tmp_path / "a.mp4", steady(8)))
    [picture] = shown(playback, range(5, 6), [16, 4, 32, 40])  # the bits of 2 and of 4
    assert picture.shape == (40, 32, 3)
    assert picture[20, 8, 1] < 60 < 190 < picture[20, 24, 1]


def test_a_conversion_is_kept_and_is_made_again_if_the_cache_loses_it(tmp_path, cache_folder):
    path = numbered_video(tmp_path / "a.wmv", steady(FRAMES), "wmv2")
    with pytest.raises(NotConvertedYetError):
        Playback(path).pictures(range(16), None)
    opened(path)
    inodes = {file: file.stat().st_ino for file in cache_folder.iterdir()}
    playback = opened(path)
    assert {file: file.stat().st_ino for file in cache_folder.iterdir()} == inodes

    shutil.rmtree(cache_folder)
    with pytest.raises(NotConvertedYetError):
        playback.pictures(range(PART, PART + 1), None)
    playback.convert(wait=True)
    assert number_in(*shown(playback, range(PART, PART + 1))) == PART


def test_a_file_that_is_no_video_is_refused_by_name(tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    with pytest.raises(InputError, match=r"notes\.mp4 cannot be decoded"):
        Playback(tmp_path / "notes.mp4")
