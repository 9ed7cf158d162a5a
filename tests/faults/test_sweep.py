"""A fault at each write of a whole life."""

import random

import pytest

from tests.faults.life import STEPS
from tests.faults.trial import injections

SAMPLE = 4
each_step = pytest.mark.parametrize("name", [step.name for step in STEPS])


async def tried(bench, stage, chosen):
    """The complaints, and how many of the faults struck."""
    verdicts = [await bench.complaints(stage, fault, write) for fault, write in chosen]
    struck = [it for it in verdicts if it is not None]
    return [complaint for it in struck for complaint in it], len(struck)


async def test_a_sample_of_faults_in_every_step(bench):
    complaints, count = [], 0
    for name, stage in bench.stages.items():
        chosen = random.Random(name).sample(injections(stage), SAMPLE)
        found, struck = await tried(bench, stage, chosen)
        complaints, count = complaints + found, count + struck
    assert complaints == []
    assert count > 0.9 * SAMPLE * len(STEPS)


@pytest.mark.slow
@pytest.mark.timeout(1800)
@each_step
async def test_faults_at_every_write(bench, name):
    """With `-s` it prints its counts."""
    stage = bench.stages[name]
    complaints, struck = await tried(bench, stage, chosen := injections(stage))
    print(f"{name}: {len(stage.disk.writes)} writes, {struck} of {len(chosen)} faults struck")
    assert not complaints, "\n".join(complaints)
    # Ids are random, so that a folder of pieces or objects is not made in every run.
    assert struck > 0.8 * len(chosen)
