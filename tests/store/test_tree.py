import random
from dataclasses import dataclass, field

import pytest

from nagori.store import chat_log
from tests.support.homes import message, texts


@dataclass(eq=False)
class Node:
    """The obvious way to keep a chat, to compare the real one with."""

    id: str | None
    parent: "Node | None" = None
    text: str = ""
    deleted: bool = False
    children: list = field(default_factory=list)
    chosen: "Node | None" = None

    def path(self):
        return [self, *(self.chosen.path() if self.chosen else ())]

    def kept(self):
        return [node for node in self.path()[1:] if not node.deleted]

    def alternatives(self):
        return [node.id for node in self.parent.children if not node.deleted]


async def change(chat, nodes, rng, step):
    root, kind = nodes[0], rng.choice(["add"] * 3 + ["again", "edit", "swipe", "delete", "restore"])
    # Mostly a kept message, but an undo or a late reply can name any other.
    node = rng.choice(rng.choice([root.kept(), root.kept(), nodes[1:]]) or [root])
    if kind in ("add", "again") or node is root:
        parent = node.parent if kind == "again" and node.parent else root.path()[-1]
        parent.chosen = new = Node(f"m{step}", parent, f"text {step}")
        parent.children.append(new)
        nodes.append(new)
        await chat.put(message(new.id, parent.id, new.text))
    elif kind == "edit":
        node.text = f"edited {step}"
        await chat.put(message(node.id, node.parent.id, node.text, revision=step))
    elif kind == "swipe":
        node.parent.chosen = rng.choice(node.parent.children)
        await chat.select(node.parent.chosen.id)
    else:
        if kind == "restore":
            node = rng.choice([each for each in nodes if each.deleted] or [node])
        node.deleted = kind == "delete"
        await getattr(chat, kind)(node.id)


@pytest.mark.parametrize("checkpoints", [False, True])
@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 150))]
)
async def test_a_chat_agrees_with_a_naive_tree(seed, checkpoints, reopen, tmp_path, monkeypatch):
    if checkpoints:
        monkeypatch.setattr(chat_log, "CHECKPOINT_BYTES", 1500)
    rng, chat, nodes = random.Random(seed), reopen(), [Node(None)]
    for step in range(120):
        await change(chat, nodes, rng, step)
        if rng.random() < 0.2:
            before, chat = chat, reopen()
            assert chat.transcript() == before.transcript()
        kept = nodes[0].kept()
        assert texts(chat) == [node.text for node in kept]
        assert (chat.tip, chat.records) == (nodes[0].path()[-1].id, step + 2)
        assert [[each.id for each in line.messages] for line in chat.swipes()] == [
            node.alternatives() for node in kept
        ]
        for node in nodes[1:]:
            assert chat.position(node.id) == (kept.index(node) if node in kept else None)
    assert (tmp_path / "checkpoint").exists() == checkpoints
