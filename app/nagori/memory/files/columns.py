"""Which of a table's columns a name stands for."""

from collections.abc import Mapping, Sequence

from nagori.memory.files.values import digest_of

# always-accompany's stock columns, by the keys that Nagori's have.
_STOCK = {
    "date": ("日期",),
    "time": ("时间",),
    "place": ("地点", "地点（当前描写）"),
    "present": ("此地角色",),
    "name": ("角色名", "物品名"),
    "looks": ("身体特征",),
    "personality": ("性格",),
    "job": ("职业",),
    "hobbies": ("爱好",),
    "likes": ("喜欢的事物",),
    "home": ("住所",),
    "other": ("其他重要信息",),
    "relation": ("对{{user}}关系",),
    "attitude": ("对{{user}}态度",),
    "affection": ("对{{user}}的好感度",),
    "who": ("角色",),
    "task": ("任务",),
    "duration": ("持续时间",),
    "event": ("事件简述", "事件"),
    "emotion": ("情绪",),
    "owner": ("拥有人",),
    "description": ("物品描述",),
    "why": ("重要原因",),
    "outline": ("事件概述",),
    "thing": ("想要记住的事情",),
    "reason": ("原因",),
    "summary": ("当日总结",),
}


def known_keys(names: Sequence[str], columns: Mapping[str, str]) -> list[str]:
    """For each name the key of the column that it means, or nothing."""
    free, keys = dict(columns), []
    for name in names:
        same = [key for key, known in free.items() if known == name]
        meant = (it for it in free if name.lower() == it or name in _STOCK.get(it, ()))
        keys.append(key := same[0] if same else next(meant, ""))
        free.pop(key, None)
    return keys


def keyed(names: Sequence[str], columns: Mapping[str, str], *, renamed: bool) -> dict[str, str]:
    """These columns by key. With `renamed`, a new name where an old one stood is that column."""
    keys, old = known_keys(names, columns), list(columns)
    for at, name in enumerate(names):
        if renamed and not keys[at]:
            after = old.index(keys[at - 1]) + 1 if at and keys[at - 1] in old else at
            keys[at] = next((key for key in old[after : after + 1] if key not in keys), "")
        fresh = (digest_of([name, attempt], 4) for attempt in range(len(keys) + len(old) + 1))
        keys[at] = keys[at] or next(key for key in fresh if key not in keys and key not in old)
    return dict(zip(keys, names, strict=True))
