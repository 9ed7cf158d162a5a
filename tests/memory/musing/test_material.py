import pytest

from nagori.domain.chat import Message, now
from nagori.memory.musing.material import Material
from nagori.memory.sheets import Names


@pytest.mark.parametrize(
    ("turns", "tokens", "fewest"), [(72, 4000, 72), (400, 4000, 140), (400, 800, 30)]
)
def test_a_busy_day_shows_what_is_new_and_as_much_else_as_fits(turns, tokens, fewest):
    told = [f"Chatter {number}" for number in range(turns)]
    told[1], told[-2] = "My sister is Noor.", "我的猫叫团子。"
    lines = [line for text in told for line in (("user", text), ("assistant", "Yes."))]
    said = [
        ("chat", Message(id=str(at), role=role, speaker=role, at=now(), text=text))
        for at, (role, text) in enumerate(lines)
    ]
    shown = Material(said, Names("Mira", "Sam")).spell(tokens, numbered=True)
    assert "Noor" in shown and "团子" in shown and shown.count("user: ") >= fewest
