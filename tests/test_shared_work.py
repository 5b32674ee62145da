"""Each short cut in decoding and tracking gives what the long way gives."""

from dataclasses import replace

import numpy as np
import pytest
from direct import Build
from helpers import film, moving_square, recordings, texture, write_csv
from recordings import ffmpeg, needs_ffmpeg

from actionwords import DenseTrajectories, ImprovedTrajectories
from actionwords.features.extractor import concatenate, count
from actionwords.features.passes import shared_passes, stream_pass
from actionwords.features.pieces import Piece, describe_piece
from actionwords.features.shard import Shard
from actionwords.recipes.recipe import METHODS
from actionwords.search.motion import TRAJECTORIES
from actionwords.search.videos import Footage, Videos
from actionwords.video import decoder
from actionwords.video.checking import CheckingDecoder
from actionwords.video.clip import Clip
from actionwords.video.display import resize
from actionwords.video.frame_times import frame_edges
from actionwords.video.preparation import Preparation
from actionwords.video.probe import probe

FAST = METHODS["fast"].feature_options


@pytest.mark.parametrize("options", [{}, FAST], ids=["defaults", "fast"])
def test_one_pass_gives_both_kinds_of_trajectory_exactly(tmp_path, options):
    video = film(tmp_path / "pan.y4m", frames=24, velocity=(0, 1), pan=(1, 0), size=(200, 150))
    improved = ImprovedTrajectories(**options)
    extractors = [improved, improved.companion]
    batches = list(stream_pass(extractors, Clip(video)))
    alone = [extractor.extract(video) for extractor in extractors]
    assert 0 < count(alone[0]) < count(alone[1]) / 2  # the camera's motion was removed from one
    for position, expected in enumerate(alone):
        together = concatenate(rows for number, rows in batches if number == position)
        np.testing.assert_equal(together, expected)


def test_only_built_in_trajectories_with_the_same_options_share_a_pass():
    class Plugin(ImprovedTrajectories):
        pass

    dt, idt, short = DenseTrajectories(), ImprovedTrajectories(), DenseTrajectories(length=9)
    assert shared_passes(dict(enumerate([dt, short, idt, idt]))) == [[2, 0], [1], [3]]
    assert shared_passes({0: Plugin(), 1: dt}) == [[0], [1]]


def stored_features(built):
    """List the arrays of every feature file that a build wrote, by the key of its result."""
    jobs = (job for job in built.schedule.jobs.values() if job.stage == "extract")
    return {
        result.key: Shard(built.folder / built.schedule.file(result)).group()
        for job in jobs
        for result in job.results
    }


@pytest.mark.parametrize("kind", ["clips", "recordings"])
def test_a_job_with_two_sources_stores_what_two_jobs_store(tmp_path, kind):
    if kind == "clips":
        ways = [(1, 0), (0, 1)] * 5
        videos = [film(tmp_path / f"{i}.y4m", i, velocity=way) for i, way in enumerate(ways)]
        rows = [["path", "label"], *([video.name, "ab"[i % 2]] for i, video in enumerate(videos))]
    else:
        rows = [["path", "label", "start", "end"], *recordings(tmp_path, 2, 3)]
    data = {"format": "csv", "path": str(tmp_path / "list.csv"), "shards": 1, "independent": True}
    write_csv(tmp_path / "list.csv", rows)

    def build(folder, features):
        (tmp_path / folder).mkdir(exist_ok=True)
        recipe = {"features": features, "descriptors": "hof", "words": 2, "pca": 4}
        return Build(tmp_path / folder, datasets={"d": data}, experiments={"e": recipe})

    apart = stored_features(build("apart", "idt")) | stored_features(build("apart", "dt"))
    together = build("together", ["idt", "dt"])
    assert together.jobs["extract"] == len(apart) - 1
    np.testing.assert_equal(stored_features(together), apart)
    assert not any(build("together", source).jobs["extract"] for source in ("idt", "dt"))


@pytest.mark.parametrize("seed", range(6))
def test_skipping_still_frames_loses_no_trajectory(seed, monkeypatch):
    """A small, faint square crawls for a while, in a picture with a sensor's noise."""
    rng = np.random.default_rng(seed)
    background, square = texture(rng, 48, 64) // 4 + 96, 96 + texture(rng, 16, 16) // 4
    start, frames = rng.integers(45, 80), []
    for t in range(200):
        frame, left = background.copy(), 10 + np.clip(t - start, 0, 45) * 2 // 3
        frame[16:32, left : left + 16] = square
        noisy = (frame + rng.normal(0, 1.5, frame.shape)).clip(0, 255).astype(np.uint8)
        frames.append(np.dstack([noisy] * 3))
    extractor = DenseTrajectories(**({"every": 2, "length": 6} if seed % 2 else {}))
    piece = Piece(0, frames, 0, list(np.arange(200) / 25))
    assert len(frames[extractor.frames_with_features(frames)]) < 140
    assert not frames[extractor.frames_with_features(frames[:45])]
    [(skipping, found)] = describe_piece(piece, [extractor], None)
    monkeypatch.setattr(DenseTrajectories, "frames_with_features", lambda *_: slice(0, None))
    [(tracking_all, expected)] = describe_piece(piece, [extractor], None)
    # Noise lets points drift across the grid's squares, so a few tracks start on other frames.
    assert expected >= 10
    assert found == pytest.approx(expected, rel=0.2)
    for name in ("frame", "x", "y"):
        assert skipping[name].mean() == pytest.approx(tracking_all[name].mean(), abs=3)


def test_without_noise_skipping_still_frames_changes_nothing(rng):
    moving = list(moving_square(rng, 30))
    frames, extractor = moving[:1] * 50 + moving + moving[-1:] * 70, DenseTrajectories()
    part = extractor.frames_with_features(frames)
    assert 0 < part.start < part.stop < len(frames)
    whole, skipping = (
        concatenate(extractor.describe(extractor.track(tracked, None)))
        for tracked in (frames, frames[part])
    )
    np.testing.assert_equal(skipping | {"frame": skipping["frame"] + part.start}, whole)


def test_frames_that_are_not_needed_repeat_the_one_before(tmp_path):
    clip = Clip(film(tmp_path / "a.y4m", frames=24), step=2)
    every, needed = list(clip), list(replace(clip, needed_steps=(2, 5)))
    np.testing.assert_equal(needed, [every[i] for i in (0, 0, 2, 2, 4, 5, 6, 6, 8, 8, 10, 10)])


@needs_ffmpeg
@pytest.mark.parametrize(
    "options",
    [
        "-pix_fmt yuv420p",
        "-pix_fmt yuv420p -vf scale=out_color_matrix=bt709 -colorspace bt709",
        "-pix_fmt yuvj420p",
        "-pix_fmt yuv422p10le",
        "-pix_fmt yuv420p -vf setsar=4/3",
        "-pix_fmt yuv420p -bsf:v h264_metadata=display_orientation=insert:rotate=90",
    ],
    ids=["plain", "bt709", "full range", "10 bits", "wide pixels", "rotated"],
)
def test_shrinking_before_converting_gives_nearly_the_same_picture(tmp_path, options):
    source = "-f lavfi -i testsrc2=s=80x45:d=0.1,scale=640:360"
    ffmpeg(*f"{source} -c:v libx264 {options}".split(), video := tmp_path / "large.mp4")
    [whole], [small] = Clip(video, last=0), Clip(video, Preparation(short_side=120), last=0)
    assert min(small.shape[:2]) == 120
    difference = small - resize(whole, small.shape[1::-1]).astype(float)
    assert abs(difference.mean(axis=(0, 1))).max() < 1.5
    assert abs(difference @ [0.114, 0.587, 0.299]).mean() < 2  # the grey that trackers see
    assert abs(difference[:, -1]).mean() < 5


@needs_ffmpeg
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("fault", ["none", "damaged", "cut off", "no key frame"])
def test_checking_while_decoding_equals_two_passes(tmp_path, monkeypatch, rng, fault, threads):
    monkeypatch.setattr(decoder, "FEWEST_THREADED_PIXELS", 0)
    source = "-f lavfi -i testsrc2=s=160x120:d=2 -c:v libx264 -preset veryfast -g 12"
    ffmpeg(*source.split(), video := tmp_path / "a.ts")
    packets = np.frombuffer(video.read_bytes(), np.uint8).reshape(-1, 188).copy()
    middle = len(packets) // 2
    if fault == "damaged":
        packets[middle : middle + 20, 40:] = rng.integers(1, 256, (20, 148))
    kept = {"cut off": packets[:middle], "no key frame": np.delete(packets, slice(3, 40), 0)}
    video.write_bytes(kept.get(fault, packets).tobytes())
    checking = CheckingDecoder(video, Preparation(), threads)
    np.testing.assert_equal(list(Clip(video, decoder=checking)), list(Clip(video)))
    assert checking.measured() == probe(video)
    assert bool(probe(video).damaged) == (fault == "damaged")


def test_a_new_recording_is_decoded_once(tmp_path, monkeypatch):
    monkeypatch.setenv("ACTIONWORDS_CACHE", str(tmp_path / "cache"))
    video, frames, decode = film(tmp_path / "a.y4m", frames=40), [], decoder.Decoder._decode
    monkeypatch.setattr(
        decoder.Decoder, "_decode", lambda *given: (frames.append(f) or f for f in decode(*given))
    )
    features = Videos([video]).work_on(Footage(str(video)), TRAJECTORIES, lambda v: v.features[0])
    assert features.counts[0] > 0
    assert len(frames) == 40


@needs_ffmpeg
@pytest.mark.parametrize(("codec", "first"), [("mpeg4 -bf 2", 1), ("libx264 -bf 2", 2)])
def test_reordered_frames_of_an_avi_file_have_ffmpegs_times(tmp_path, codec, first):
    """`ffprobe -show_entries frame=best_effort_timestamp` counts up from `first` without a gap."""
    ffmpeg(*f"-f lavfi -i testsrc2=s=64x48:d=0.8 -c:v {codec}".split(), video := tmp_path / "a.avi")
    clip = Clip(video)
    assert [clip.time * 25 for _ in clip] == pytest.approx(first + np.arange(20))
    assert abs(frame_edges(str(video), None)[0] * 25 - first) <= 1
