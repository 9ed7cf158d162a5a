"""The features that ship with Nagori, each given the parts that it needs.

A lambda defers a part that is made later, or loaded only when it is first used.
"""

from typing import TYPE_CHECKING

from nagori.companion.pictures.sending import Sending
from nagori.companion.preset_switch import PresetSwitch
from nagori.domain.features import Feature
from nagori.features.archiving import Archiving
from nagori.features.context import SelfCleaning, Summarising
from nagori.features.files.feature import Files
from nagori.features.groups import GroupContext
from nagori.features.handoffs import Bounding, HandingOff
from nagori.features.layers import Layers, Tables
from nagori.features.mcp import Mcp
from nagori.features.modes import Delegating, Steering
from nagori.features.musing import IdleWork, musing_features
from nagori.features.pictures import KnowsPictures
from nagori.features.recall import Recall
from nagori.features.scenes import SceneBriefing
from nagori.features.schedules.feature import Occasions, Scheduling
from nagori.features.screen import Screen
from nagori.features.slides.feature import Slides
from nagori.features.story import RegexScripts, Variables, WorldBooks
from nagori.features.system_info import SystemInfo
from nagori.features.traits import Traits
from nagori.features.web.feature import Browsing, Web

if TYPE_CHECKING:
    from nagori.companion.companion import Companion


def switchable_features(companion: "Companion", switch: PresetSwitch) -> list[Feature]:
    """Those that the user can switch on and off."""
    home, memories, projects = companion.home, companion.memories, companion.projects
    injections = companion.memory_presets.injections
    return [
        Layers(memories, injections, switch.listing),
        Files(projects, memories, lambda: [it.key_env for it in companion.sources.all]),
        Tables(),
        GroupContext(memories, injections),
        Recall(memories),
        Archiving(companion.tending.after_reply),
        *companion.facts.features(),
        *musing_features(memories, injections),
        Traits(memories, injections),
        IdleWork(lambda *reply: companion.musing.idle.note(*reply)),
        SystemInfo(),
        WorldBooks(),
        RegexScripts(),
        Variables(),
        Mcp(home.mcp_servers, lambda: companion.mcp, projects),
        Web(companion.web),
        Browsing(companion.web),
        Slides(home, projects),
        HandingOff(home, lambda: companion.handoffs.recorder),
        Delegating(lambda: companion.modes.delegator),
        Summarising(),
        SelfCleaning(),
        Scheduling(lambda: companion.schedules.clerk),
        companion.cues,
        Screen(),
        KnowsPictures(lambda: Sending(companion)),
        companion.selfies,
        companion.plugin_texts,
    ]


def standing_features(companion: "Companion") -> list[Feature]:
    """Those that have no switch."""
    return [
        Bounding(companion.projects),
        SceneBriefing(companion.characters.get),
        Occasions(lambda: companion.schedules.clerk),
        Steering(lambda: companion.modes.steerer),
    ]
