"""Repairing the timestamps of formats, such as MPEG-TS, whose clock may jump or start again."""

from av import Packet

#: The limits of the `ffmpeg` program, in seconds. Beyond them the clock is taken to have jumped.
LARGEST_GAP, LARGEST_STEP_BACK = 10, 0.1
MOST_REORDERED = 16  # frames by which showing may lag behind decoding


class StreamClock:
    """Shifts a stream's timestamps so that they stay continuous when the file's clock jumps.

    Use it only for formats that allow such jumps. In any other format, a gap between timestamps
    is time in which nothing was recorded.

    Attributes:
        jumped: whether a jump has been mended so far.
    """

    def __init__(self) -> None:
        self.jumped = False
        # These three count in the stream's time base.
        self._offset, self._interval = 0, 0
        self._previous: int | None = None

    def mend(self, packet: Packet) -> None:
        """Shift the timestamps of the stream's next packet, in place."""
        if packet.dts is not None:
            step = 0 if self._previous is None else packet.dts + self._offset - self._previous
            unit = packet.time_base
            if (step - self._interval) * unit > LARGEST_GAP or step * unit < -LARGEST_STEP_BACK:
                self._offset -= step - self._interval
                self.jumped, step = True, self._interval
            packet.dts = self._previous = packet.dts + self._offset
            self._interval = packet.duration or max(step, 0)
        if packet.pts is not None:
            packet.pts += self._offset
            # Just before a jump, FFmpeg may guess a packet's pts from the clock after the jump.
            delay = 0 if packet.dts is None else abs(packet.pts - packet.dts)
            if (delay - MOST_REORDERED * self._interval) * packet.time_base > LARGEST_GAP:
                packet.pts = None
