"""Videos as people really record them."""

import os
import socket

import cv2
import numpy as np
import pytest
from helpers import film, moving_square
from PIL import Image
from recordings import H264, KINDS, clean, ffmpeg, needs_ffmpeg, variant

from actionwords.errors import InputError
from actionwords.features.extractor import count
from actionwords.features.idt.trajectories import ImprovedTrajectories
from actionwords.video import container, decoder
from actionwords.video import probe as limits
from actionwords.video.clip import Clip
from actionwords.video.preparation import Preparation
from actionwords.video.probe import probe

OWN = Preparation(short_side=240, max_fps=30)
PULL_UP = "data/jhmdb/pullup/35_pull_ups_pullup_f_nm_np1_fr_goo_0.mp4"
pytestmark = needs_ffmpeg


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    video = clean(shared / PULL_UP, tmp_path_factory.mktemp("real"))
    return video, count(ImprovedTrajectories().extract(Clip(video)))


@pytest.mark.parametrize("kind", KINDS)
def test_a_variant_that_keeps_its_picture_keeps_its_features(real, kind):
    video = variant(real[0], kind)
    assert probe(video, OWN).faults == []
    found = count(ImprovedTrajectories().extract(clip := Clip(video, OWN)))
    assert clip.extent == (320, 240, 40)
    assert found == pytest.approx(real[1], rel=0.25)


@pytest.mark.parametrize(
    ("kind", "rate", "repeats"),
    [
        ("raw_90fps.h264", 90, 1),
        ("webcam.wmv", 30, 1),
        ("camcorder.dv", 30, 1),
        ("trimmed.mp4", 30, 1),
        ("slow_15fps.mp4", 15, 1),
        ("padded_10fps.mp4", 30, 3),
    ],
)
def test_the_rate_is_the_true_one(real, kind, rate, repeats):
    probed = probe(variant(real[0], kind))
    assert (probed.rate, probed.repeats) == (pytest.approx(rate, rel=0.01), repeats)


def opencv(path):
    capture = cv2.VideoCapture(str(path))
    while (read := capture.read())[0]:
        yield read[1]


def test_ordinary_clips_are_whole_and_decode_as_opencv_decodes_them(shared):
    clips = [*(shared / "data/samples").rglob("*.avi"), *(shared / "reference").glob("*.avi")]
    assert len(clips) == 10
    for clip in [*clips, shared / PULL_UP]:
        assert probe(clip).faults == []
        for ours, theirs in zip(Clip(clip), opencv(clip), strict=True):
            assert cv2.absdiff(ours, theirs).max() <= 4  # OpenCV's FFmpeg rounds MPEG-4 inexactly


def test_combing_is_removed_unless_the_stored_pixels_are_asked_for(tmp_path):
    fast = film(tmp_path / "a.avi", frames=24, fps=50, velocity=(4, 0), pan=(4, 0), size=(96, 64))
    options = "-vf interlace=lowpass=off -c:v mpeg2video -flags +ildct+ilme -q:v 2"
    combed = ffmpeg("-i", fast, options, tmp_path / "a.mpg")

    def error(preparation):
        ours = np.array(list(Clip(combed, preparation)), float)
        return abs(ours - list(Clip(fast, step=2))).mean()

    assert error(Preparation()) < 4
    assert error(Preparation(stored=True)) > 10


def test_a_public_set_keeps_its_stored_pixels(real):
    wide = variant(real[0], "wide_pixels.mp4")
    assert probe(wide, Preparation(stored=True)).size == (160, 240)


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda frames: np.rot90(frames, -1, (1, 2))),
        ((0, -1, 1, 0), lambda frames: np.rot90(frames, 1, (1, 2))),
        ((-1, 0, 0, -1), lambda frames: np.rot90(frames, 2, (1, 2))),
        ((-1, 0, 0, 1), lambda frames: np.flip(frames, 2)),
    ],
)
def test_a_phones_rotation_or_mirror_is_applied(tmp_path, matrix, shown):
    def packed(a, b, c, d):
        return b"".join((65536 * n).to_bytes(4, signed=True) for n in (a, b, 0, c, d))

    plain = ffmpeg("-i", film(tmp_path / "a.avi"), "-c:v mpeg4", tmp_path / "a.mp4")
    before, _, after = plain.read_bytes().rpartition(packed(1, 0, 0, 1))  # the track's matrix
    (tmp_path / "phone.MOV").write_bytes(before + packed(*matrix) + after)
    np.testing.assert_equal(list(Clip(tmp_path / "phone.MOV")), shown(list(Clip(plain))))


@pytest.mark.parametrize(
    "name",
    ["-a $b 'c' \"d\";#%03d.AVI", "http:é 動画.avi", "line\nbreak.avi", os.fsdecode(b"\xff.avi")],
)
def test_any_name_opens(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    film(tmp_path / "a.avi").rename(name)
    assert len(list(Clip(name))) == 20


def test_a_playlist_opens_no_other_file_or_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    film(tmp_path / "a.avi")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for text in (
            "ffconcat version 1.0\nfile a.avi\n",
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n",
        ):
            (tmp_path / "list.m3u8").write_text(text)
            with pytest.raises(InputError, match="cannot be decoded"):
                probe("list.m3u8")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_grey_portrait_video_of_odd_size_is_shrunk(tmp_path):
    options = "-vf scale=251:443,setsar=1 -pix_fmt gray -c:v ffv1"
    video = ffmpeg("-i", film(tmp_path / "a.avi"), options, tmp_path / "a.mkv")
    assert count(ImprovedTrajectories().extract(clip := Clip(video, OWN))) > 100
    assert clip.extent == (240, 424, 20)


def kept_frames(video, preparation=OWN):
    clip = Clip(video, preparation)
    return [clip.index for _ in clip]


@pytest.mark.parametrize(
    ("fps", "expected"),
    [(25, range(24)), (29.97, range(24)), (60, range(0, 24, 2)), (120, [0, 3, 7, 11, 15, 19, 23])],
)
def test_only_fast_videos_lose_frames(tmp_path, fps, expected):
    assert kept_frames(film(tmp_path / "a.avi", frames=24, fps=fps)) == list(expected)


@pytest.mark.parametrize("container", ["mp4", "mkv"])
def test_a_variable_rate_is_resampled_by_timestamp(tmp_path, container):
    """One second at 60 frames/s, then one at 20."""
    chosen = r"-vf select=lt(n\,60)+not(mod(n\,3)) -vsync vfr -c:v mpeg4"
    source = film(tmp_path / "a.avi", frames=120, fps=60)
    video = ffmpeg("-i", source, chosen, tmp_path / f"a.{container}")
    assert kept_frames(video) == [*range(0, 60, 2), *range(60, 80)]
    assert probe(video, OWN).faults == []


def pictures(folder, numbers, pattern="img_{}.png"):
    folder.mkdir(exist_ok=True)
    frames = list(moving_square(np.random.default_rng(0), frames=len(numbers)))
    for number, frame in zip(numbers, frames, strict=True):
        cv2.imwrite(folder / pattern.format(number), frame)
    return frames


def test_pictures_are_a_video_in_numeric_order(tmp_path):
    frames = pictures(tmp_path, range(1, 21))
    (tmp_path / "thumbnail.png").touch()
    np.testing.assert_equal(list(Clip(tmp_path)), frames)
    (tmp_path / "img_7.png").unlink()
    assert "is damaged" in probe(tmp_path).damaged
    pictures(tmp_path, range(3), "depth_{}.png")
    with pytest.raises(InputError, match=r"several series.*depth_N\.png and img_N\.png"):
        probe(tmp_path)


@pytest.mark.parametrize("raw", [False, True])
def test_a_setting_gives_the_rate_where_none_is_stated(tmp_path, raw):
    pictures(video := tmp_path / "frames", range(20))
    if raw:
        video = ffmpeg("-i", video / "img_%d.png", "-f mjpeg", tmp_path / "raw.mjpeg")
    assert probe(video).rate is None
    assert kept_frames(video) == list(range(20))
    assert kept_frames(video, Preparation(max_fps=30, fps=60)) == list(range(0, 20, 2))


def test_a_tiff_stack_and_a_lone_picture_are_refused_as_such(tmp_path):
    first, *rest = map(Image.fromarray, pictures(tmp_path, range(20)))
    first.save(tmp_path / "stack.tif", save_all=True, append_images=rest)
    with pytest.raises(InputError, match=r"stack\.tif is a TIFF stack"):
        probe(tmp_path / "stack.tif")
    with pytest.raises(InputError, match="is one picture"):
        probe(tmp_path / "img_1.png")


def test_crop(tmp_path):
    video = film(tmp_path / "a.avi")
    cropped = list(Clip(video, Preparation([4, 2, 40, 33])))
    np.testing.assert_equal(cropped, np.array(list(Clip(video)))[:, 2:35, 4:44])
    with pytest.raises(InputError, match=r"does not fit.*64x48"):
        probe(video, Preparation([30, 0, 40, 33]))


def cut(video, start, end):
    data = video.read_bytes()
    video.write_bytes(data[int(start * len(data)) // 188 * 188 : int(end * len(data))])
    return video


@pytest.mark.parametrize("ending", ["avi", "mkv", "mp4"])
def test_a_cut_off_video_is_told_from_a_header_that_is_a_little_off(tmp_path, ending):
    source, options = film(tmp_path / "source.avi", frames=100), "-c:v mjpeg -movflags faststart"
    a, b = (ffmpeg("-i", source, options, tmp_path / f"{name}.{ending}") for name in "ab")
    assert "of 4.0 seconds" in probe(cut(a, 0, 0.6)).cut_off
    assert probe(cut(b, 0, 0.98)).faults == []


def test_a_transport_stream_may_begin_and_end_anywhere(tmp_path):
    video = ffmpeg("-i", film(tmp_path / "a.avi", frames=100), H264, "-g 20", tmp_path / "a.ts")
    whole = list(Clip(video))
    assert probe(cut(video, 0.3, 0.9)).faults == []
    np.testing.assert_equal(list(Clip(video))[:40], whole[40:80])


def test_damage_is_named_and_read_past(tmp_path):
    whole = ffmpeg(
        "-i", film(tmp_path / "a.avi", frames=40), H264, "-bf 0 -g 10", tmp_path / "a.mp4"
    )
    options = r"-c copy -bsf:v noise=amount=eq(n\,20) -live 1"  # and so without a duration
    video = ffmpeg("-i", whole, options, tmp_path / "damaged.mkv")
    assert "damaged.mkv is damaged" in probe(video).damaged
    np.testing.assert_equal(list(Clip(video))[-10:], list(Clip(whole))[-10:])


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (container, "MOST_PIXELS", "8K"),
        (limits, "MOST_PREPARED_PIXELS", "short side"),
        (limits, "MOST_HOURS", "hours"),
    ],
)
def test_limits(tmp_path, monkeypatch, module, limit, message):
    video = film(tmp_path / "a.avi")
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(InputError, match=message):
        probe(video, OWN)


PATTERN = "-f lavfi -i testsrc2=s=64x48:r=25:d="


@pytest.mark.parametrize(
    ("name", "encoder", "tags"),
    [
        ("a.webm", "-c:v libvpx-vp9", "-color_trc 3 -color_primaries 3"),
        ("a.mpg", "-c:v mpeg2video", "-color_trc 3 -color_primaries 3"),
        ("a.mp4", H264, "-color_trc log100"),
        ("a.mp4", f"-vf setfield=tff {H264} -flags +ildct+ilme", "-color_trc log316"),
    ],
)
def test_unusual_colour_tags_change_no_pixel(tmp_path, name, encoder, tags):
    plain = ffmpeg(f"{PATTERN}0.2", encoder, tmp_path / name)
    tagged = ffmpeg(f"{PATTERN}0.2", encoder, tags, tmp_path / f"tagged-{name}")
    assert probe(tagged).decoded == 5
    np.testing.assert_array_equal(list(Clip(tagged)), list(Clip(plain)))


@pytest.mark.parametrize("read", [probe, lambda path: list(Clip(path))])
def test_frames_that_cannot_be_converted_name_their_file(tmp_path, read):
    video = ffmpeg(f"{PATTERN}0.2", H264, "-colorspace ycgco", tmp_path / "odd.mp4")
    with pytest.raises(InputError, match=r"odd\.mp4 cannot be converted"):
        read(video)


def test_mpeg4_is_decoded_exactly_whatever_the_processor(tmp_path):
    """FFmpeg's faster half-pixel averages are inexact where a pixel is 0."""
    noise = "-vf noise=alls=100,scale=512:384,scroll=0.0031:0.0043,scale=128:96,lutyuv=y=2*val-200"
    video = ffmpeg(f"{PATTERN}1", noise, "-c:v mpeg4 -flags +mv4 -q:v 4", tmp_path / "a.avi")
    portable = ffmpeg("-cpuflags 0 -i", video, "-f rawvideo", tmp_path / "a.yuv")
    ours = b"".join(frame.to_ndarray().tobytes() for frame in decoder.Decoder(video))
    assert ours == portable.read_bytes()
