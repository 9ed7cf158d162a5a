"""An example of a plugin. It needs only Python's own library."""

import json
import os
import time
import urllib.request
from itertools import count

PAUSE_SECONDS = 30

# Nagori is on this computer, so no proxy must be asked.
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def push(**text: object) -> None:
    """Raises once Nagori has gone, which ends this program."""
    headers = {
        "Authorization": f"Bearer {os.environ['NAGORI_PLUGIN_TOKEN']}",
        "Content-Type": "application/json",
    }
    address = f"{os.environ['NAGORI_PLUGIN_URL']}/push"
    direct.open(urllib.request.Request(address, json.dumps(text).encode(), headers)).close()


print("Started")
for pauses in count():
    minutes, seconds = divmod(pauses * PAUSE_SECONDS, 60)
    push(key="time", ttl=90, content=f"The user has been here for {minutes} minutes.")
    if minutes and not minutes % 60 and not seconds:
        push(key="break", ttl=900, once=True, content="Suggest a short break, in passing.")
    time.sleep(PAUSE_SECONDS)
