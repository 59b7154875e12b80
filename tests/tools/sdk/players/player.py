"""The blocking Python client's part in tests/e2e/test_clients.py, which describes it."""

import json
import os
import sys
import threading
from pathlib import Path

from scoresheet import Client, ScoresheetError


def say(line):
    os.write(1, f"{line}\n".encode())


def token():
    say("token")
    return Path(sys.argv[2]).read_text()


def watch(seat):
    for update in seat.watch(from_start=True):
        if update.event:
            say(f"saw {update.event.sequence} {update.view['total']}")


with Client(sys.argv[1], token) as client:
    seat = client.join("m", 0)
    watcher = threading.Thread(target=watch, args=[seat])
    watcher.start()
    for line in sys.stdin:
        try:
            say(f"stored {seat.act(json.loads(line)).events}")
        except ScoresheetError as error:
            say(f"refused {error.reason}")
    watcher.join()
