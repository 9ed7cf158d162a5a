"""From a recording to its lines, inside the worker."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from nagori.domain.i18n import N_
from nagori.providers.builtin.jobs import Advance, Advanced
from nagori.senses.hearing.decoding import sound_of
from nagori.senses.hearing.jobs import Heard, Line, Transcribe
from nagori.senses.hearing.phrases import Phrase, Phraser, VoiceDetector
from nagori.senses.hearing.recogniser import Recogniser, Word, recogniser_for
from nagori.senses.hearing.sound import RATE, Samples, to_pcm
from nagori.senses.hearing.voiceprints import SpeakerModel

_TURN = 11
"""The frames of silence after which someone else may be speaking."""
_BATCH_SECONDS = 28
_SHORTEST_SENTENCE = 1.5
"""Seconds. A shorter one stays with its neighbour, since it says little about a voice."""
_LONGEST_LINE = 10
_SENTENCE_ENDS = tuple(".?!。？！")


def transcribe(job: Transcribe, advance: Advance) -> Heard:
    label = N_("Transcribing with {name}")
    lines: list[Line] = []
    with (
        sound_of(Path(job.path)) as (seconds, sound),
        Path(job.copy or os.devnull).open("wb") as copy,
    ):
        advance(Advanced(label, 0, round(seconds)))
        speakers, fault = _speaker_model(job.speaker_model)
        length = 0

        def passed(samples: Samples) -> None:
            nonlocal length
            length += len(samples)
            copy.write(to_pcm(samples))

        for batch in _batches(_phrases(sound, passed)):
            lines += _lines(batch, recogniser_for(job.ears, advance), speakers)
            advance(Advanced(label, min(length // RATE, round(seconds)), round(seconds)))
    return Heard(lines, speakers.same_voice if speakers else 0, fault)


def _speaker_model(path: str) -> tuple[SpeakerModel | None, str]:
    try:
        return SpeakerModel(Path(path)) if path else None, ""
    # onnxruntime's errors share no other base.
    except Exception as error:
        return None, str(error)


def _phrases(sound: Iterable[Samples], passed: Callable[[Samples], None]) -> Iterator[Phrase]:
    phraser = Phraser(VoiceDetector(), _TURN)
    for samples in sound:
        passed(samples)
        yield from (phrase for phrase in phraser.feed(samples) if phrase.is_over)
    yield from phraser.finish()


def _batches(phrases: Iterable[Phrase]) -> Iterator[list[Phrase]]:
    """Whisper takes as long over a word as over half a minute, so phrases go in together."""
    batch: list[Phrase] = []
    for phrase in phrases:
        if sum(each.seconds for each in batch) + phrase.seconds > _BATCH_SECONDS:
            yield batch
            batch = []
        batch.append(phrase)
    if batch:
        yield batch


def _lines(
    batch: list[Phrase], recogniser: Recogniser, speakers: SpeakerModel | None
) -> Iterator[Line]:
    starts = np.cumsum([0, *(phrase.seconds for phrase in batch[:-1])])

    def place(word: Word) -> int:
        # Whisper lets a phrase's first word begin in the silence before, so its end says more.
        return max(0, int(np.searchsorted(starts, max(word.start, word.end - 0.15))) - 1)

    words = recogniser.words(np.concatenate([phrase.samples for phrase in batch]))
    for at, said in groupby(words, place):
        phrase = batch[at]
        for start, end, text in _sentences(list(said), float(starts[at]), phrase.seconds):
            if text := recogniser.spelled(text):
                sound = phrase.samples[int(start * RATE) : int(end * RATE)]
                times = (round(phrase.start + start, 2), round(phrase.start + end, 2))
                yield Line(*times, text, speakers.voiceprint(sound) if speakers else b"")


def _sentences(
    words: list[Word], offset: float, seconds: float
) -> Iterator[tuple[float, float, str]]:
    """Split one phrase, since an answer can come with no pause before it."""
    start, text = 0.0, ""
    for word, following in pairwise(words):
        text += word.text
        cut = (word.end + following.start) / 2 - offset
        is_end = text.endswith(_SENTENCE_ENDS) or cut - start > _LONGEST_LINE
        if is_end and min(cut - start, seconds - cut) >= _SHORTEST_SENTENCE:
            yield start, cut, text
            start, text = cut, ""
    yield start, seconds, text + words[-1].text
