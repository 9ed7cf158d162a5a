"""Revoking as the security centre does, and reading its logs."""

from nagori.domain.audit import Approval, Sent


async def titles(find, companion, *more):
    return [it.title for it in await find(companion, *more) if it.end]


async def revoke(find, companion, title, *more):
    await next(it for it in await find(companion, *more) if it.title == title).revoke()


async def approvals(companion):
    return [(it.asked, it.answer, it.by, it.rule) for it in await companion.audit.read(Approval)][
        ::-1
    ]


async def sent(companion):
    return (await companion.audit.read(Sent))[::-1]


def logged_bytes(home):
    return b"".join(it.read_bytes() for it in (home.root / "logs").glob("*.jsonl"))
