"""One video as cameras, editors and broken disks leave it. Each needs ffmpeg."""

import shutil
import subprocess

import pytest

needs_ffmpeg = pytest.mark.skipif(
    not shutil.which("ffmpeg"), reason="needs ffmpeg to make the videos"
)
H264 = "-c:v libx264 -preset veryfast -crf 18"
SOUND = "-f lavfi -i sine=d=5"
#: By file name, ffmpeg's arguments after the input. All keep the picture of 30 frames/s.
SAME_PICTURE = {
    "flagged.MTS": f"-vf setfield=tff {H264} -flags +ildct+ilme -f mpegts",
    "combed.mpg": "-vf framerate=60:scene=100,scale=720:480,interlace,setdar=4/3 "
    "-c:v mpeg2video -flags +ildct+ilme -q:v 2",
    "camcorder.dv": "-vf scale=720:480,setdar=4/3 -r 30000/1001 -pix_fmt yuv411p",
    "av1.mp4": "-c:v libaom-av1 -cpu-used 8 -usage realtime -crf 20",
    "wide_pixels.mp4": f"-vf scale=iw/2:ih,setsar=2 {H264}",
    "webcam.wmv": "-vf settb=1/1000,setpts=N*33.3+random(0)*14 -vsync passthrough "
    "-enc_time_base 1:1000 -c:v wmv2 -q:v 3",
    "raw_90fps.h264": f"-vf framerate=90:scene=100 {H264} -bf 0 -f h264",
    "sensor_12bit.mkv": "-vf format=gray16le,lut=y=val/16 -c:v ffv1",
    "thermal.mkv": "-vf format=gray16le,lut=y=29000+val/64 -c:v ffv1",
    "ten_bits.mkv": "-pix_fmt yuv420p10le -c:v ffv1",
    "remuxed.mkv": "-c copy -metadata title=copy",
    "late.mkv": "-c copy -output_ts_offset 500",
    "late.mp4": "-c copy -output_ts_offset 500",
    **{f"sound.{ending}": f"{SOUND} -c:v copy" for ending in ("mkv", "mp4", "flv")},
    "frames/img_%d.jpg": "-q:v 2",
}
OTHERS = {
    "small.mp4": f"-vf scale=iw/2:ih/2 {H264}",
    "slow_15fps.mp4": f"-vf fps=15 {H264}",
    "padded_10fps.mp4": f"-vf fps=10,fps=30 {H264}",
}
KINDS = [*SAME_PICTURE, "trimmed.mp4", "cover.mkv"]


def ffmpeg(*arguments):
    """Each argument is a path, or words between spaces. The last is the output."""
    words = [w for each in arguments for w in (each.split() if isinstance(each, str) else [each])]
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", "-threads", "1", *words[:-1]]
    subprocess.run([*command, "-threads", "1", words[-1]], check=True)
    return arguments[-1]


def clean(video, folder):
    folder.mkdir(parents=True, exist_ok=True)
    return ffmpeg("-r 30 -i", video, H264, folder / "clean.mp4")


def variant(clean, kind, frames=40):
    """Beside the clean video, which has so many frames."""
    path, work = clean.parent / kind, clean.with_name("work.mp4")
    path.parent.mkdir(exist_ok=True)
    if kind == "trimmed.mp4":  # between key frames, so that the first 2/3 stay in the file
        ffmpeg("-stream_loop 2 -i", clean, H264, "-g 999 -sc_threshold 0", work)
        ffmpeg(f"-ss {(2 * frames - 0.2) / 30} -i", work, "-c copy", path)
    elif kind == "cover.mkv":
        ffmpeg("-i", clean, "-frames:v 1", cover := clean.with_name("cover.jpg"))
        ffmpeg("-i", cover, "-i", clean, "-map 0 -map 1 -c copy", path)
    else:
        ffmpeg("-i", clean, (SAME_PICTURE | OTHERS)[kind], path)
    return path.parent if "%" in kind else path
