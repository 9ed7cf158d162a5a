"""`nagori doctor`. It opens no companion, so it also works on a home that is damaged or in use."""

import asyncio
from argparse import Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from nagori.cli.console import Console
from nagori.domain.audit import Sent
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.audit import AuditLog
from nagori.store.files import json_line
from nagori.store.home import Home
from nagori.store.ring import catch_everything

if TYPE_CHECKING:
    from nagori.companion.doctor.finding import Finding

_MARKS = {"ok": "✓", "warning": "!", "fault": "✗"}


def doctor(flags: Namespace, console: Console) -> int:
    findings = asyncio.run(_examine(Home.default(), flags, console))
    return int(any(it.state == "fault" for it in findings))


async def _examine(home: Home, flags: Namespace, console: Console) -> "list[Finding]":
    from nagori.companion.doctor.examining import examine
    from nagori.companion.doctor.report import pack_report

    catch_everything()
    audit, sent = AuditLog(home), list[Sent]()
    audit.open()
    try:
        findings = await examine(home)
        console.out(json_line(findings).decode() if flags.json else _spelled(findings))
        if flags.report:
            with suppress(NagoriError, OSError):
                sent = await audit.read(Sent)
            await asyncio.to_thread(pack_report, flags.report, home, findings, sent)
            console.err(_("The report is in {file}.").format(file=flags.report))
    finally:
        await audit.close()
    return findings


def _spelled(findings: "list[Finding]") -> str:
    from nagori.companion.doctor.finding import AREAS

    lines = []
    for area, title in AREAS.items():
        lines.append(_(title))
        for it in (it for it in findings if it.area == area):
            lines += [f"  {_MARKS[it.state]} {it.text}", *[f"    → {it.mend}"] * bool(it.mend)]
    return "".join(f"{line}\n" for line in lines)
