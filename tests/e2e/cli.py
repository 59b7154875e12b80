"""Runs the program's commands, and holds the matches that their tests share."""

import json
import queue
import subprocess
import threading

from harness import PATIENCE_S, PROGRAM

FOOLS_MATE = ["f3", "e5", "g4", "Qh4#"]
FOOLS_MATE_BOARD = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR"

# The worked case in docs/reference/games/relics.md. The Prism fires on the match's turn 5.
DUEL = [
    {
        "game": "relics",
        "match": "duel",
        "setup": {
            "party": [{"id": "ada", "max_hp": 1000, "atk": 100}],
            "relics": {"safeguard_prism": 1},
            "battles": [{"foes": [{"id": "ogre", "max_hp": 5000, "atk": 250}]}],
        },
    },
    {"action": {"start_battle": {}}},
    *[{"action": {"step": {}}}] * 4,
]


def chess(match, moves, **header):
    """The lines of a match file."""
    events = [{"seat": i % 2, "action": {"move": move}} for i, move in enumerate(moves)]
    return [{"game": "chess", "match": match, **header}, *events]


def jsonl(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def run(*arguments, status=0, **options):
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=False,
        **options,
    )
    allowed = status if isinstance(status, tuple) else (status,)
    assert done.returncode in allowed, done.stdout + done.stderr
    return done


class Cli:
    """Commands on one store: `Cli("--data", folder)` or `Cli("--server", address)`."""

    def __init__(self, *where):
        self.where = where

    def __call__(self, *arguments, **options):
        return run(*arguments, *self.where, **options)

    def json(self, *arguments, **options):
        output = self(*arguments, "--json", **options).stdout
        return [json.loads(line) for line in output.splitlines()]

    def store(self, *matches, status=0):
        text = "".join(map(jsonl, matches))
        return self.json("import", "-", input=text, status=status)

    def start(self, *arguments):
        return Running([*arguments, "--json", *self.where])


class Running:
    """A command that goes on while the test does other things."""

    def __init__(self, arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen([PROGRAM, *map(str, arguments)], text=True, **pipes)
        self.lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _read(self):
        for line in self.process.stdout:
            if line.endswith("\n"):  # A kill may cut the last one short.
                self.lines.put(json.loads(line))
        self.lines.put(None)

    def next(self):
        """The next line of output, or None at its end."""
        return self.lines.get(timeout=PATIENCE_S)

    def rest(self):
        return list(iter(self.next, None))

    def status(self):
        return self.process.wait(PATIENCE_S)
