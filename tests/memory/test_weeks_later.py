"""What the model and the user are shown of a day that is long past."""

from datetime import UTC, datetime

import pytest

from nagori.domain.chat import Recalled
from nagori.memory.lookups import quoted

SATURDAY = datetime(2026, 11, 21, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("said", "gloss"),
    [
        ("My test is next Friday.", ' ("next Friday" meant on 2026-11-27)'),
        ("我明天要考试", ' ("明天" meant on 2026-11-22)'),
        ("I fell yesterday.", ' ("yesterday" meant on 2026-11-20)'),
        ("I am tired today.", ""),
        ("It was on 7 May 2023.", ""),
        ("我喜欢《后天》", ""),
    ],
)
def test_a_quote_says_which_day_its_words_meant(said, gloss):
    assert quoted(Recalled("chat", "id", "Sam", SATURDAY, said)).endswith(f'"{said}"{gloss}')
