"""Tidy conversations made messier: "I" and "you" for names, bursts, changes of subject."""

import re
from datetime import timedelta
from random import Random
from typing import Any

from msgspec.structs import replace

from nagori.domain.chat import Message
from nagori.recall.words import fold, runs_of, terms_of

Conversation = tuple[list[Message], list[dict[str, Any]]]

_SENTENCE_END = re.compile(r"(?<=[.!?]) +")


def in_first_person(conversation: Conversation) -> Conversation:
    """The user asks the character. Verbs are left as they stand."""
    messages, questions = conversation
    names = {message.speaker: message.role == "user" for message in messages}

    def reworded(question: str) -> str:
        for name, is_user in names.items():
            question = re.sub(rf"\b{name}['’]s?(?!\w)", "my" if is_user else "your", question)
            question = re.sub(rf"\b{name}\b", "I" if is_user else "you", question)
        return question

    return messages, [each | {"question": reworded(each["question"])} for each in questions]


def in_bursts(conversation: Conversation) -> Conversation:
    """Each sentence is a message, often without capitals or its last mark.

    Of an evidence message, the sentence with most words of the question and its answer is kept.
    """
    (messages, questions), chance = conversation, Random(0)
    split: list[Message] = []
    places = []
    for message in messages:
        sentences = _SENTENCE_END.split(message.text)
        places.append(range(len(split), len(split) + len(sentences)))
        for number, text in enumerate(sentences):
            text = text.lower().rstrip(".!?") if chance.random() < 0.4 else text
            at = message.at + timedelta(seconds=number)
            split.append(replace(message, id=str(len(split)), text=text, at=at))

    def telling(position: int, question: dict[str, Any]) -> int:
        asked, answer = _terms(question["question"]), _terms(question["answer"])

        def fit(at: int) -> tuple[int, int]:
            terms = _terms(split[at].text)
            return 2 * len(terms & answer) + len(terms & asked), len(terms)

        return max(places[position], key=fit)

    return split, [
        it | {"evidence": [telling(at, it) for at in it["evidence"]]} for it in questions
    ]


def after_other_talk(conversation: Conversation, other: Conversation) -> Conversation:
    """Three messages from another conversation come before each question."""
    texts, chance = [" ".join(message.text.split()) for message in other[0]], Random(1)

    def preceded(question: str) -> str:
        return "\n".join([*texts[chance.randrange(len(texts)) :][:3], question])

    return conversation[0], [it | {"question": preceded(it["question"])} for it in conversation[1]]


def variants(conversations: list[Conversation]) -> dict[str, list[Conversation]]:
    following = conversations[1:] + conversations[:1]
    return {
        "as written": conversations,
        "I and you": list(map(in_first_person, conversations)),
        "bursts": [in_first_person(in_bursts(each)) for each in conversations],
        "new subject": list(map(after_other_talk, conversations, following)),
    }


def _terms(text: str) -> set[str]:
    return set(terms_of(runs_of(fold(text))))
