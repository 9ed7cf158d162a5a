"""The sound of a recording, piece by piece, so that its length costs no memory."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from nagori.domain.i18n import N_
from nagori.providers.builtin.jobs import JobError
from nagori.senses.hearing.jobs import LONGEST_HOURS
from nagori.senses.hearing.sound import RATE, Samples

# A playlist is told by its content, whatever its name, and would have other files or hosts read.
_ONLY_THIS_FILE = {
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpeg,"
    "mpegts,ogg,w64,wav,wv",
    "protocol_whitelist": "none",
}
_MOST_TRACKS = 8
_LAG_SECONDS = 30
"""How far apart a file may keep its tracks' sound of the same moment."""
_GAP_SECONDS = 0.25
"""Less than this between a frame and the last is the rounding of their times."""


@contextmanager
def sound_of(path: Path) -> Iterator[tuple[float, Iterator[Samples]]]:
    """Its length in seconds, or 0 if it does not say, and its sound."""
    try:
        stream = path.open("rb")
    except OSError as error:
        message = N_("The recording {file} could not be opened: {cause}.")
        raise JobError(message, file=path.name, cause=str(error.strerror)) from error
    with stream:
        try:
            container = av.open(stream, "r", options=_ONLY_THIS_FILE, metadata_errors="ignore")
        except (av.FFmpegError, OSError) as error:
            raise _unreadable(path) from error
        with container:
            if not container.streams.audio:
                raise JobError(N_("{file} has no sound in it."), file=path.name)
            seconds = (container.duration or 0) / av.time_base
            _check_length(path, seconds)
            yield seconds, _counted(path, _mixed(container, seconds))


def _unreadable(path: Path) -> JobError:
    message = N_(
        "{file} is damaged, or is not a recording. WAV, MP3, M4A, FLAC, Ogg and most videos work."
    )
    return JobError(message, file=path.name)


def _check_length(path: Path, seconds: float) -> None:
    if seconds > LONGEST_HOURS * 3600:
        message = N_("{file} is longer than {hours} hours. Please split it.")
        raise JobError(message, file=path.name, hours=str(LONGEST_HOURS))


def _counted(path: Path, pieces: Iterator[Samples]) -> Iterator[Samples]:
    length = 0
    try:
        for piece in pieces:
            length += len(piece)
            _check_length(path, length / RATE)
            yield piece
    except av.FFmpegError as error:
        raise _unreadable(path) from error
    if not length:
        raise _unreadable(path)


def _mixed(container: InputContainer, seconds: float) -> Iterator[Samples]:
    """A second at a time. Screen recorders keep the microphone on a track of its own."""
    streams = _streams(container)
    origin = (container.start_time or 0) / av.time_base
    tracks = {stream.index: _Track(origin, seconds) for stream in streams}
    mix: defaultdict[int, Samples] = defaultdict(lambda: np.zeros(RATE, np.float32))
    given = 0
    for index, frame in _frames(container, streams):
        for at, piece in tracks[index].placed(frame):
            while given < at // RATE - _LAG_SECONDS:
                yield mix[given]
                del mix[given]
                given += 1
            for second in range(max(given, at // RATE), (at + len(piece)) // RATE + 1):
                lead = at - second * RATE
                part = piece[max(0, -lead) : RATE - lead]
                mix[second][max(0, lead) :][: len(part)] += part / len(tracks)
    end = max(track.end for track in tracks.values())
    for start in range(given * RATE, end, RATE):
        yield mix[start // RATE][: end - start]


def _streams(container: InputContainer) -> list[av.AudioStream]:
    """A film's tracks in other languages would talk over the first."""
    first, *others = container.streams.audio
    alike = (it for it in others if it.codec_context and it.language == first.language)
    return [first, *alike][:_MOST_TRACKS]


def _frames(
    container: InputContainer, streams: list[av.AudioStream]
) -> Iterator[tuple[int, av.AudioFrame]]:
    """As a player does, this skips a damaged packet and ends where a file was cut off."""
    with suppress(av.InvalidDataError, EOFError):
        for packet in container.demux(streams):
            with suppress(av.InvalidDataError):
                for frame in packet.decode():
                    assert isinstance(frame, av.AudioFrame)
                    yield packet.stream.index, frame


class _Track:
    def __init__(self, origin: float, seconds: float) -> None:
        self.end = 0
        self._origin, self._seconds = origin, seconds
        self._form: object = None
        self._resampler = av.AudioResampler()

    def placed(self, frame: av.AudioFrame) -> Iterator[tuple[int, Samples]]:
        """Its sound, and the sample at which a player would play it."""
        start = (frame.time or 0) - self._origin
        # A time past the end is a broadcast's clock that was reset, and no silence.
        if self.end / RATE + _GAP_SECONDS < start < self._seconds:
            self.end = round(start * RATE)
        # Recordings that were joined can change their rate or their channels midway.
        if self._form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
            layout = "stereo" if frame.layout.nb_channels == 2 else "mono"
            self._form, self._resampler = form, av.AudioResampler("fltp", layout, RATE)
        frame.pts = None
        for piece in self._resampler.resample(frame):
            yield self.end, _mono(np.nan_to_num(piece.to_ndarray()).astype(np.float32, copy=False))
            self.end += piece.samples


def _mono(channels: Samples) -> Samples:
    """A miswired cable inverts one channel, and then their sum is silence."""
    middle, side = (channels[0] + channels[-1]) / 2, (channels[0] - channels[-1]) / 2
    mono: Samples = side if np.abs(side).sum() > 4 * np.abs(middle).sum() else middle
    return mono
