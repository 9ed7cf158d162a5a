"""What a boundary will catch, in words for its owner."""

from collections.abc import Iterator, Sequence

from nagori.domain.handoffs import Boundary
from nagori.domain.i18n import _
from nagori.workspace.boundaries.checks import subjects_for, watched
from nagori.workspace.boundaries.families import Family
from nagori.workspace.boundaries.wording import Wording, wording_of

MOST_EXAMPLES = 5


def catches(boundary: Boundary) -> list[str]:
    """Empty if no command or file can be told from its words."""
    wording, lines = wording_of(boundary.never), list[str]()
    for family in wording.families:
        examples = f" ({_listed(family.commands, MOST_EXAMPLES)})" * bool(family.commands)
        lines += _of_deed(wording, family, _(family.title) + examples)
    if wording.commands:
        lines += _of_deed(wording, None, _listed(wording.commands))
    if wording.spared:
        lines.append(_("Left free: {names}").format(names=_listed(wording.spared)))
    if boundary.commands:
        lines.append(_("Refused: {what}").format(what=_listed(boundary.commands)))
    if boundary.paths:
        lines.append(_("Refused: any change to {names}").format(names=_listed(boundary.paths)))
    if names := watched(boundary):
        lines.append(
            _("You are asked: any command that names {names}").format(names=_listed(names))
        )
    return lines


def _of_deed(wording: Wording, family: Family | None, deed: str) -> Iterator[str]:
    subjects = subjects_for(wording, family)
    is_for_files = family is not None and not family.commands
    values = {"what": deed, "names": _listed(subjects)}
    if not subjects and not wording.is_conditional:
        yield _("Refused: {what}").format(**values)
    elif wording.is_conditional and not (is_for_files and subjects):
        yield _("You are asked: {what}").format(**values)
    elif not is_for_files:
        yield _("{what}: refused for {names}, and otherwise you are asked").format(**values)
    elif wording.is_conditional or (not wording.paths and len(subjects) > 1):
        yield _("{what}: you are asked for {names}").format(**values)
    else:
        values["names"] = _listed(wording.paths or subjects)
        yield _("{what}: refused for {names}").format(**values)


def _listed(rules: Sequence[str], most: int = 100) -> str:
    shown = [rule.replace(" * ", " … ") for rule in rules[:most]]
    return ", ".join(shown + ["…"] * (len(rules) > most))
