"""A scan without the index: every pass tries every key of every entry on the whole text."""

import re
from functools import cache

from nagori.prompt.world.reader import Hit, Passage
from nagori.prompt.world.scan import Scan
from nagori.scripting.js_regex import parse_literal


@cache
def _whole_word(key):
    return re.compile(rf"(?:^|\W){re.escape(key)}(?:\Z|\W)", re.ASCII)


class NaiveReader:
    def __init__(self, indexes, settings, scene):
        self.depth, self.recursed = settings.depth, []
        self.settings, self.scene = settings, scene

    def begin_pass(self, *, reads_entries):
        self.reads_entries, self.texts = reads_entries, {}
        return []

    def add_entries(self, contents):
        if text := "\n".join(content for _title, content in contents):
            self.recursed.append(text)

    def text(self, candidate):
        own = candidate.entry.scan_depth
        depth = min(self.depth if own is None else own, 1000)
        if depth <= 0:
            return "", ""
        if (view := (depth, candidate.fields)) not in self.texts:
            named = self.settings.include_names
            lines = [
                f"{name}: {text}" if named else text for name, text in self.scene.messages(depth)
            ]
            text = "\x01" + "\n\x01".join(line.strip() for line in lines)
            extras = [self.scene.fields.get(name) for name in candidate.fields]
            for extra in filter(None, extras + (self.recursed if self.reads_entries else [])):
                text += "\n\x01" + extra
            self.texts[view] = text, text.lower()
        return self.texts[view]

    def find(self, key, candidate):
        if not (expanded := self.scene.expand(key.text)):
            return None
        found = self.matches(expanded.strip(), candidate)
        return Hit(key.text, Passage("all", "", "", "")) if found else None

    def matches(self, key, candidate):
        entry, (text, lower) = candidate.entry, self.text(candidate)
        if pattern := parse_literal(key):
            return pattern.test(text)
        exact, whole = entry.case_sensitive, entry.match_whole_words
        if not (self.settings.case_sensitive if exact is None else exact):
            key, text = key.lower(), lower
        if key not in text:
            return False
        if (self.settings.match_whole_words if whole is None else whole) and len(key.split()) < 2:
            return bool(_whole_word(key).search(text))
        return True


def naive_scan(books, settings, scene):
    scan = Scan(books, settings, scene, NaiveReader)
    scan.wake_all()
    return scan.run()
