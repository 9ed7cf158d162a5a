import socket
from fractions import Fraction

import av
import numpy as np
import pytest

from nagori.providers.builtin.jobs import JobError
from nagori.senses.hearing import decoding
from nagori.senses.hearing.sound import RATE
from tests.support.audio import write_wav

TONE = (0.5 * np.sin(2 * np.pi * 440 * np.arange(96_000) / 48_000)).astype("f4")


def sound_in(path):
    with decoding.sound_of(path) as (_seconds, pieces):
        return np.concatenate(list(pieces))


def encode(path, codec):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 48_000, layout="stereo")
        frame = av.AudioFrame.from_ndarray(np.stack([TONE, TONE]), "fltp", "stereo")
        frame.sample_rate, frame.pts = 48_000, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        *(("wav", "pcm_s24le"), ("mp3", "mp3"), ("m4a", "aac"), ("flac", "flac")),
        *(("ogg", "libopus"), ("webm", "libopus"), ("aiff", "pcm_s16be")),
    ],
)
def test_common_formats_are_read_whatever_they_are_called(tmp_path, suffix, codec):
    sound = sound_in(encode(tmp_path / f"a.{suffix}", codec).rename(tmp_path / "会议 1.WAV"))
    assert len(sound) / RATE == pytest.approx(2, abs=0.1)
    assert np.abs(np.fft.rfft(sound, RATE)).argmax() == 440


def film(path, *tracks):
    """Each track is its channels, the second at which it starts, and its language."""
    with av.open(path, "w") as container:
        streams = [container.add_stream("flac", 48_000, layout="stereo") for _track in tracks]
        for stream, (_channels, _start, language) in zip(streams, tracks, strict=True):
            stream.metadata["language"] = language
        for stream, (channels, start, _language) in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(np.stack(channels), "fltp", "stereo")
            frame.sample_rate, frame.pts = 48_000, start * 48_000
            frame.time_base = Fraction(1, 48_000)
            container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize("start", [0, 5, 70])
def test_tracks_in_one_language_are_mixed_each_at_its_time(tmp_path, start):
    tracks = ([TONE * 0] * 2, 0, "eng"), ([TONE] * 2, start, "eng"), ([TONE] * 2, 3, "jpn")
    heard = np.flatnonzero(np.abs(sound_in(film(tmp_path / "a.mkv", *tracks))) > 0.1) / RATE
    assert (heard[0], heard[-1]) == pytest.approx((start, start + 2), abs=0.02)


def test_an_inverted_channel_does_not_cancel_the_other(tmp_path):
    sound = sound_in(film(tmp_path / "a.mkv", ([TONE, -TONE], 0, "eng")))
    assert sound.std() == pytest.approx(TONE.std(), rel=0.05)


def test_a_recording_that_was_cut_off_gives_what_it_has(tmp_path):
    path = encode(tmp_path / "a.mp3", "mp3")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert len(sound_in(path)) / RATE == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("data", [b"", b"Dear diary", b"RIFF\0\0\0\0WAVE", bytes(range(256)) * 99])
@pytest.mark.parametrize("name", ["a.wav", "a.mp3"])
def test_what_is_no_recording_is_refused(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(JobError, match="is not a recording"):
        sound_in(tmp_path / name)


def test_a_playlist_reads_neither_other_files_nor_the_network(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wav(tmp_path / "private.wav", TONE)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        for name, text in {
            "a.wav": "ffconcat version 1.0\nfile private.wav\n",
            "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{address}\n#EXT-X-ENDLIST\n",
        }.items():
            (tmp_path / name).write_text(text)
            with pytest.raises(JobError, match="is not a recording"):
                sound_in(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_recording_past_the_limit_is_refused_before_it_is_heard(tmp_path):
    path = write_wav(tmp_path / "long.wav", np.zeros(100 * 3600 * 5), rate=100)
    with pytest.raises(JobError, match="is longer than"), decoding.sound_of(path):
        pass
