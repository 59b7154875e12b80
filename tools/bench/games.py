"""The games that the benchmark imports and plays."""

import itertools
import os
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

PGN_EXTRACT = "/usr/games/pgn-extract"
ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("TEST_DATA_DIR", ROOT.parent / "shared/data")) / "pgn"
TOURNAMENTS = [DATA / "twic_232games.pgn", DATA / "otb_club_cup_2018.pgn"]


def simulated(program: Path, folder: Path, game: str, count: int, *export: str) -> str:
    data = ["--data", str(folder / f"bots-{game}")]
    play = [str(program), "simulate", game, f"--matches={count}", "--seed=bench", *data]
    subprocess.run(play, check=True, stdout=subprocess.DEVNULL)
    return subprocess.check_output([str(program), "export", "--all", *export, *data], text=True)


def tidy(pgn: str, *options: str) -> list[str]:
    """Each game, without its comments and variations."""
    command = [PGN_EXTRACT, "-s", "--quiet", "-C", "-N", "-V", *options]
    games = subprocess.check_output(command, input=pgn, text=True)
    return re.split(r"\n\n(?=\[Event )", games.strip())


def bot_games(program: Path, folder: Path) -> Iterator[str]:
    """Cut to about the lengths of tournament games, and given as many tags."""
    dice = random.Random(1)
    for number, game in enumerate(tidy(simulated(program, folder, "chess", 1000, "--format=pgn"))):
        moves = game.split("\n\n")[1].rsplit(maxsplit=1)[0]
        cut = re.split(rf"\s{dice.randrange(20, 70)}\.", moves)[0]
        tags = {"Event": f"Open {number // 250}", "Site": "Town hall", "Date": "2026.03.01"}
        tags |= {"Round": f"{number // 50}.{number % 50}", "Result": "1/2-1/2"}
        tags |= {"ECO": f"B{dice.randrange(100):02}", "EventDate": "2026.03.01"}
        for side in "White", "Black":
            bot = dice.randrange(100)
            tags |= {side: f"Bot {bot}", f"{side}Elo": str(2000 + 7 * bot)}
            tags |= {f"{side}Title": "BOT", f"{side}Team": f"Club {bot // 6}"}
        lines = [f'[{name} "{value}"]' for name, value in tags.items()]
        yield "\n".join([*lines, "", f"{cut} 1/2-1/2"])


def chess_games(program: Path, folder: Path, count: int | None = None) -> Path:
    """Tournament games if they are there. To make `count`, they recur under other names."""
    if all(path.exists() for path in TOURNAMENTS):
        games = tidy("\n".join(path.read_text() for path in TOURNAMENTS), "-pl1")
    else:
        games = list(bot_games(program, folder))
    names = re.compile(r'^(\[(?:Event|White|Black) ".*)"\]$', re.MULTILINE)
    path = folder / f"games-{count}.pgn"
    with path.open("w") as file:
        for number, game in zip(range(count or len(games)), itertools.cycle(games)):
            file.write(names.sub(rf'\1 {number // len(games)}"]', game) + "\n\n")
    return path
