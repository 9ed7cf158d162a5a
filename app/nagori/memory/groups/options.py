"""The settings of group context."""

from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

GROUP_CONTEXT = Setting(
    "features.groups",
    N_("Group context"),
    False,
    N_("Bots keep all that is said in their channels, and a model reads it. Tell the members."),
)
MEMBERS = Setting("groups.members", N_("Learn about members"), True)
TOPICS = Setting("groups.topics", N_("Learn topics"), True)
RELATIONS = Setting("groups.relations", N_("Learn relations"), True)
DIRECT = Setting(
    "groups.direct",
    N_("Learn from direct messages"),
    True,
    N_("What a person says there stays in their own memory, and never reaches a group."),
)
MINUTES = Setting("groups.minutes", N_("Minutes between rounds of learning"), 10, bounds=(1, 720))
GATHERED = Setting("groups.gathered", N_("Messages to gather in a group"), 20, bounds=(1, 500))
GATHERED_DIRECT = Setting(
    "groups.gathered_direct", N_("Direct messages to gather"), 5, bounds=(1, 100)
)
MOST_FACTS = Setting(
    "groups.most_facts",
    N_("Most facts about one person"),
    50,
    N_("A new fact takes the place of the weakest. What you wrote stays."),
    bounds=(1, 500),
)
TOKENS = Setting(
    "groups.tokens", N_("Tokens of group context in a prompt"), 600, bounds=(100, 4000), step=50
)
DIGEST = Setting(
    "groups.digest",
    N_("Post a daily digest"),
    True,
    N_("Topics, active members and highlights, in each channel where somebody spoke."),
)
_TIMES = [f"{hour:02}:{minute:02}" for hour in range(24) for minute in (0, 30)]
DIGEST_TIME = Setting(
    "groups.digest_time", N_("Time of the digest"), "22:00", choices={it: it for it in _TIMES}
)
DIGEST_MESSAGES = Setting(
    "groups.digest_messages", N_("Most messages for a digest"), 300, bounds=(10, 2000), step=10
)
