"""Switches for the parts of the prompt engine that a card or a preset brings along."""

from nagori.domain.features import Feature
from nagori.domain.i18n import N_


class WorldBooks(Feature):
    id = "world"
    title = N_("World books")
    help = N_("Adds the entries of linked books when the chat calls for them.")


class RegexScripts(Feature):
    id = "regex"
    title = N_("Regex scripts")
    help = N_("Lets your own scripts, the preset's and the card's rewrite messages.")


class Variables(Feature):
    id = "variables"
    title = N_("Variables")
    help = N_("Lets cards and presets keep count of things. While it is off, no value changes.")
