"""`nagori brain review`. It needs no home."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from nagori.cli.console import Console
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.files import reading, replace_file

if TYPE_CHECKING:
    from nagori.cli.arguments import Commands

EXIT_CODES = {"clean": 0, "rejected": 1, "owner": 3}
USAGE = 2
USUAL_BASELINE = "handoff/CURRENT.md"


def add_review(verbs: "Commands", path: Callable[[str], Path]) -> None:
    command = verbs.add_parser("review", help=_("review a hand-off that another AI returned"))
    command.set_defaults(run_alone=review_files)
    command.add_argument("candidate", metavar="CANDIDATE", type=path)
    command.add_argument("--baseline", metavar="FILE", type=path, default=USUAL_BASELINE)
    for flag, about in (
        ("--overlay", _("it holds only the blocks that changed")),
        ("--pasted", _("first take bullets and full-width marks off its blocks")),
    ):
        command.add_argument(flag, action="store_true", help=about)
    command.add_argument("--out", metavar="FILE", type=path, help=_("write what was reviewed"))


def review_files(flags: Namespace, console: Console) -> int:
    from nagori.formats.brain.paste import read_answer, tidied
    from nagori.formats.brain.review import lost_lines, overlaid, review, verdict_of

    with reading(flags.baseline):
        baseline = read_answer(flags.baseline)
    with reading(flags.candidate):
        candidate = read_answer(flags.candidate)
    if flags.candidate.samefile(flags.baseline):
        raise NagoriError(_("The candidate and the baseline are the same file."))
    if flags.out and flags.out.exists() and flags.out.samefile(flags.baseline):
        console.err(_("A review never changes its baseline. Give --out another file."))
        return USAGE
    candidate = tidied(candidate) if flags.pasted else candidate
    for line in lost_lines(candidate):
        console.err(_("Line {line} is no well-formed block, so it was skipped.").format(line=line))
    candidate = overlaid(baseline, candidate) if flags.overlay else candidate
    if flags.out:
        replace_file(flags.out, candidate.encode())
    findings = review(baseline, candidate)
    verdict = verdict_of(findings)
    console.out("".join(f"{it.level}: {it.text}\n" for it in findings) + f"verdict: {verdict}\n")
    return EXIT_CODES[verdict]
