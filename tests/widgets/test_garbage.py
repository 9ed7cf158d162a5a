import gc
import weakref

import pytest

from nagori.widgets import garbage


class Ring:
    def __init__(self):
        self.itself = self


@pytest.fixture
def collector():
    was_on = gc.isenabled()
    gc.disable()
    gc.freeze()
    yield garbage.Collector()
    gc.unfreeze()
    if was_on:
        gc.enable()


def rings(count):
    return [Ring() for _ring in range(count)]


def test_everyday_garbage_goes_at_once(collector):
    first = weakref.ref(rings(3000)[0])
    collector.tend(is_in_use=True)
    assert first() is None


def test_what_came_in_bulk_goes_once_the_heap_has_grown_and_the_user_is_away(
    collector, monkeypatch
):
    first = weakref.ref(rings(2 * garbage.MOST_AT_ONCE)[0])
    collector.tend(is_in_use=True)
    monkeypatch.setattr(garbage, "GROWTH_WHILE_AWAY", 0.5)
    rings(3000)
    collector.tend(is_in_use=True)
    assert first() is not None
    rings(3000)
    collector.tend(is_in_use=False)
    assert first() is None
