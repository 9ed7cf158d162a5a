"""Damage to each line of each log, and to each JSON file, of a home that has been lived in."""

import json

import pytest

from nagori.domain.errors import NagoriError
from tests.faults.life import MOON, seen

ADVICE = ("enter them again", "restore a backup", "was moved to", "Memory itself is unharmed")


def stored(bench, pattern):
    home = bench.stages["erase_for_good"].saved / "home"
    names = (it.relative_to(home) for it in home.rglob(pattern))
    return sorted(it for it in names if it.parts[0] not in ("backups", "cache", "logs", "trash"))


async def lived_on(bench, name, damaged):
    """What is seen and told on opening and in one more turn, and whether the bytes are kept."""
    bench.reset(bench.stages["erase_for_good"].saved)
    house, things, said = bench.house(), {}, set()
    (path := house.home.root / name).write_bytes(damaged)
    try:
        await house.open()
        try:
            shelf = await house.companion.library.shelf("mira")
            for id in list(shelf.summaries):
                chat = await house.companion.library.find(id)
                if chat.path == path:
                    said = {it["id"] for it in whole_messages(damaged) if chat.find(it["id"])}
            things = await seen(house)
            await house.say("Are you there?", universe=MOON.universe)
        finally:
            await house.companion.close()
    except NagoriError as error:
        house.faults.append(str(error))
    places = [path, *house.home.trash.glob(f"*/{name}")]
    is_kept = any(it.exists() and it.read_bytes().startswith(damaged) for it in places)
    told = [it for it in house.faults if name.name in it and any(map(it.__contains__, ADVICE))]
    return things, said, told, is_kept


def whole_messages(log):
    lines = (it for it in log.splitlines() if it.startswith(b'{"op":"message"') and b"\0" not in it)
    return list(map(json.loads, lines))


@pytest.mark.parametrize("pattern", ["chats/*.jsonl", "ledger/*.jsonl"])
async def test_a_damaged_line_is_told_of_left_in_place_and_costs_only_itself(bench, pattern):
    stage, count = bench.stages["erase_for_good"], 0
    for name in stored(bench, pattern):
        lines = (stage.saved / "home" / name).read_bytes().splitlines(keepends=True)
        for at, line in enumerate(lines):
            # As a power cut or a bad sector leaves it.
            holed = line[:5] + b"\0" * (len(line) - 6) + b"\n"
            damaged = b"".join([*lines[:at], holed, *lines[at + 1 :]])
            things, said, told, is_kept = await lived_on(bench, name, damaged)
            assert things and told and is_kept, (name, at)
            if b'{"op":"chat"' in damaged:
                assert said == {it["id"] for it in whole_messages(damaged)}, (name, at)
            others = {key for key in stage.before if key[0] not in ("chat", "memory", "universe")}
            assert all(things[key] == stage.before[key] for key in others), (name, at)
            count += 1
    assert count > 10


async def test_a_damaged_file_is_never_taken_for_empty_or_written_over(bench):
    stage, complaints = bench.stages["erase_for_good"], []
    # Each universe has the same kinds of file.
    names = [it for it in stored(bench, "*.json") if "memory" not in it.parts or "moon" in str(it)]
    for name in names:
        whole = (stage.saved / "home" / name).read_bytes()
        things, _said, told, is_kept = await lived_on(bench, name, whole[: len(whole) // 2])
        complaints += [f"{name} was written over"] * (not is_kept)
        complaints += [f"{name} was lost in silence"] * (things != stage.before and not told)
    assert complaints == [] and len(names) > 25
