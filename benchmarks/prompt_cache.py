"""How much of each prompt repeats the one before, by its text and by llama.cpp's own count.

python benchmarks/prompt_cache.py LOG [--context TOKENS] [--turns N] [--reply LINES] [--llama]
                                      [--recalled N] [--reply-room TOKENS]
                                      [--model GGUF | --stand-in]
python benchmarks/prompt_cache.py LOG --live [--turns N] [--model GGUF]

LOG is a SillyTavern log, whose lines serve as questions and as scripted replies. Memory, tables,
recall and summaries are on, and every third reply edits a table. With --llama the requests are then
sent, in order, to the built-in server. With --live the built-in model writes everything itself.
--stand-in gives the server a model that is fast at any context: see stand_in.py.
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.stand_in import write_stand_in
from nagori.companion.options import MEMORY_SOURCE, REPLY_TOKENS
from nagori.domain.model import BUILT_IN, Finished, PromptMessage, Request, Sampling, Source, Usage
from nagori.domain.privacy import NOBODY
from nagori.features.recall import MOST_LINES
from nagori.memory.facts.options import AUTOMATIC
from tests.support.homes import Household, until
from tests.support.real_model import MODEL_ID, ensure_on_disk
from tests.support.scripted import ScriptedModel

WARM_UP = 20
"""Turns that are not counted, while a prompt is mostly the card."""
SUMMARY_WORDS = 200


async def talk(house, lines, turns, reply_lines):
    """The usage of each reply. Background work gets the time that a typing user would give it."""
    chat, usages = await house.start(), []
    for turn in range(turns):
        start = (turns + 2 * turn) % len(lines)
        edit = f'<tableEdit>insertRow(4, {{1: "event {turn}"}})</tableEdit>' * (turn % 3 == 0)
        reply = " ".join(lines[start : start + reply_lines]) + edit
        await house.say(lines[turn % len(lines)], reply if reply_lines else None, chat)
        while house.companion.summaries.writing:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        usages.append(chat[-1].usage)
    await until(lambda: not house.companion.jobs.running)
    return usages


async def replay(house, requests, options):
    source = Source(name=BUILT_IN, protocol=BUILT_IN, model=options.model, context=options.context)
    connection, usages = await house.companion.sources.connect(source, whose=NOBODY), []
    for body in requests:
        messages = tuple(PromptMessage(it["role"], it["content"]) for it in body["messages"])
        async with connection.stream(Request(messages, Sampling(max_tokens=1))) as events:
            usages += [event.usage async for event in events if isinstance(event, Finished)]
        print(len(usages), usages[-1], file=sys.stderr)
    return usages


def report_text(prompts):
    pairs = zip(prompts[WARM_UP - 1 :], prompts[WARM_UP:], strict=False)
    reused = sum(len(os.path.commonprefix(pair)) for pair in pairs)  # noqa: RUF071
    print(f"By text: {reused / sum(map(len, prompts[WARM_UP:])):.1%} repeats")


def report_counts(usages):
    total = sum(usages[WARM_UP:], Usage())
    share = total.cache_read / total.input
    print(f"By llama.cpp: {total.cache_read:,} of {total.input:,} tokens cached, {share:.1%}")


async def main(options, root, model, writer):
    records = map(json.loads, options.log.read_text("utf-8-sig").splitlines())
    lines = [" ".join(it["mes"].split()) for it in records if it.get("mes")]
    summary = " ".join(" ".join(lines).split()[:SUMMARY_WORDS])
    writer.default = lambda prompt: (
        f"{len(writer.requests)}. {summary}" if "Summary so far" in prompt else "NONE"
    )
    house = Household(root, model)
    await house.open()
    sources, preferences = house.companion.sources, house.companion.preferences
    preferences.set(MOST_LINES, options.recalled)
    preferences.set(REPLY_TOKENS, options.reply_room)
    try:
        if options.live:
            sources.choose(Source(name=BUILT_IN, protocol=BUILT_IN, model=options.model))
            preferences.set(REPLY_TOKENS, 64)
            preferences.set(AUTOMATIC, False)
            report_counts(await talk(house, lines, options.turns, 0))
            return
        sources.choose(house.source(context=options.context))
        sources.update(Source(name="memory", protocol="openai", url=writer.url, model="scripted"))
        preferences.set(MEMORY_SOURCE, "memory")
        await talk(house, lines, options.turns, options.reply)
        report_text([model.prompt(at) for at in range(options.turns)])
        if options.llama:
            report_counts(await replay(house, model.requests, options))
    finally:
        await house.companion.close(5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--context", type=int, default=8000)
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--reply", type=int, default=2, help="lines of the log in each reply")
    parser.add_argument("--recalled", type=int, default=MOST_LINES.default)
    parser.add_argument("--reply-room", type=int, default=REPLY_TOKENS.default)
    parser.add_argument("--model", default=MODEL_ID)
    parser.add_argument("--llama", action="store_true")
    parser.add_argument("--live", action="store_true")
    parser.add_argument("--stand-in", action="store_true")
    options = parser.parse_args()
    if (options.llama or options.live) and options.model == MODEL_ID:
        ensure_on_disk()
    with tempfile.TemporaryDirectory() as root, ScriptedModel() as model, ScriptedModel() as writer:
        if options.stand_in:
            target = Path(root) / "stand-in.gguf"
            options.model = str(write_stand_in(ensure_on_disk(), target, options.context))
        asyncio.run(main(options, Path(root), model, writer))
