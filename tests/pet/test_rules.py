from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QRect, QSize

from nagori.domain.cues import cues_in
from nagori.domain.pet import Reaction
from nagori.pet import placing
from nagori.pet.reactions import Repertoire

SCREENS = [QRect(0, 0, 1920, 1040), QRect(-1280, 200, 1280, 720)]


def test_common_names_are_matched_and_the_rest_are_offered_as_they_are():
    faces = ["unhappy", "exp_Happy02", "生气", "sadness", "Wink", "exp_07", "Default"]
    repertoire = Repertoire(faces, ["idle", "mtn_nod"], {})
    assert repertoire.offered == [
        "smile",
        "laugh",
        "sad",
        "angry",
        "neutral",
        "nod",
        "unhappy",
        "wink",
    ]
    assert repertoire.reaction_to("smile") == Reaction("exp_Happy02")
    assert repertoire.reaction_to("angry") == Reaction("生气")
    assert repertoire.reaction_to("nod") == Reaction(motion="mtn_nod")
    assert repertoire.reaction_to("crying") == Reaction("sadness")
    assert repertoire.reaction_to("moonwalk") is None


def test_a_choice_wins_while_the_look_has_what_it_names():
    chosen = {"smile": Reaction("wink"), "sad": Reaction()}
    assert Repertoire(["smile", "wink", "sad"], [], chosen).offered == ["smile", "wink", "neutral"]
    assert Repertoire(["smile"], [], chosen).reaction_to("smile") == Reaction("smile")


@given(st.lists(st.text(max_size=60), max_size=6))
def test_every_offered_cue_can_be_written_and_is_understood(faces):
    repertoire = Repertoire(faces, [], {})
    for cue in repertoire.offered:
        assert cues_in(f"<|ACT:{cue}|>") == [cue]
        assert repertoire.reaction_to(cue) is not None


@given(st.integers(-5000, 5000), st.integers(-5000, 5000), st.integers(100, 600))
def test_wherever_it_was_left_all_of_it_is_on_one_screen(x, y, height):
    area = placing.area_near(QPoint(x, y), SCREENS)
    body = placing.inside(placing.standing_at(QPoint(x, y), QSize(200, height)), area)
    assert area.contains(body)
    assert area.contains(placing.card_place(body, QSize(288, 40), area))
    bubble = placing.bubble_place(body, QSize(330, 240), area)
    assert area.contains(bubble)
    assert not bubble.contains(body.center())
    assert area.contains(x, y) == any(screen.contains(x, y) for screen in SCREENS)


def test_a_pet_that_was_never_placed_keeps_off_the_windows_right_side():
    area, size = SCREENS[0], QSize(240, 300)
    assert placing.first_place(area, size, QRect(100, 100, 1200, 800)).x() > 1600
    for window in (area, QRect(600, 200, 1200, 800)):
        assert placing.first_place(area, size, window).x() < 300
