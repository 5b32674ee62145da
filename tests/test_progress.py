"""What a user is told while a recording is worked on."""

from types import SimpleNamespace

from actionwords.commands import common


def test_the_time_left_does_not_count_the_part_before(monkeypatch, capsys):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(common, "time", clock)
    meter = common.Meter("day.mp4")
    meter("checking the video", 0, 1)
    clock.now = 3000
    meter("finding features", 0, 1000)
    clock.now = 3100
    meter("finding features", 250, 1000)
    assert capsys.readouterr().err.splitlines() == [
        "day.mp4: finding features",
        "day.mp4: finding features, 25%, about 5 min left",
    ]
