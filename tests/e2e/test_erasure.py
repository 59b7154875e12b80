"""After `erase`, the name is nowhere in the store, and all else still holds."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from cli import FOOLS_MATE, Cli, chess, run
from client import AUDITOR, Client, act, move

NAME = "Zenobia-Quill"
FIDE_ID = "fide-98765432"

PGN = f"""[Event "Club night"]
[Site "https://example.com/games/17"]
[Table "by the window"]
[White "{NAME}"]
[Black "bo"]
[WhiteFideId "{FIDE_ID}"]
[BlackElo "1500"]
[Termination "{NAME.upper()} lost on time"]

1. e4 e5 0-1

[Event "Club night"]
[White "bo"]
[Black "cy"]
[WhiteElo "1500"]
[Annotator "{NAME}"]

1. d4 d5 1-0
"""


def contents(path):
    """A file's bytes and, for a table, each key and value in it, even those deleted or replaced."""
    found = path.read_bytes()
    if path.suffix == ".sst":
        scan = ["sst_dump", f"--file={path}", "--command=scan", "--output_hex"]
        entries = re.findall(
            r"^'(\w*)' seq.* => (\w*)$", subprocess.getoutput(" ".join(scan)), re.M
        )
        assert entries
        found += b"\n".join(bytes.fromhex(part) for entry in entries for part in entry)
    return found.lower()


def files_holding(text, folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.suffix or path.name for path in files if text.lower().encode() in contents(path)}


@pytest.fixture
def studio(tmp_path):
    """A store with the two games, whose file is games.pgn."""
    (tmp_path / "games.pgn").write_text(PGN)
    cli = Cli("--data", tmp_path / "data")
    cli("import", tmp_path / "games.pgn")
    return cli


def test_the_name_leaves_every_file_of_a_running_server(server, client, tmp_path):
    # In tables, as a value and as the last key, which the manifest quotes; and then in the log.
    cli = Cli("--server", server.address)
    cli.store(*(chess(f"m{n}", [], players=[NAME if n % 100 == 7 else "bo"]) for n in range(1100)))
    client.SaveProfile(owner=NAME, name="mine", game="chess")
    cli("compact")
    client.create("live", players=["bo", NAME], labels={"seat1.fide": FIDE_ID, NAME: "vip"})
    client.OpenDispute(match="m7", ticket="T-1", note=f"{NAME} says the game ate a move")
    refused = chess("bad", ["e5"], players=[NAME])
    cli.store(refused, status=1)
    assert {".sst", ".log"} <= files_holding(NAME, server.data)

    assert cli.json("erase", NAME)[0]["matches"] == 12
    assert files_holding(NAME, server.data) == set()
    assert files_holding(FIDE_ID, server.data) == set()
    assert NAME not in server.log.read_text()
    assert "[erased] says" in str(client.GetDispute(match="m7", ticket="T-1"))
    assert cli.json("matches", "--player", NAME) == []

    client.append("live", move(0, 1, "e4"))
    server.restart()
    assert Cli("--server", server.address).json("verify", "--all")[-1]["matches"] == 1101
    assert Client(server.channel).GetMatch(match="live").match.players == ["bo", ""]


def test_a_name_in_a_key_leaves_the_manifest(server, client):
    client.SaveProfile(owner=NAME, name="mine", game="chess")
    client.Compact()
    assert any(name.startswith("MANIFEST") for name in files_holding(NAME, server.data))
    client.ErasePlayer(player=NAME)
    assert files_holding(NAME, server.data) == set()


def test_only_the_labels_about_the_player_go(studio):
    (preview,) = studio.json("erase", NAME, "--label", "Table", "--dry-run")
    assert len(studio.json("matches", "--player", NAME)) == 1
    assert studio.json("erase", NAME, "--label", "Table") == [preview]
    assert (preview["matches"], preview["labels"]) == (2, 5)
    theirs, annotated = studio.json("matches")
    assert theirs["players"] == ["", "bo"]
    assert theirs["labels"] == {"Event": "Club night", "BlackElo": "1500"}
    assert annotated["labels"] == {"Event": "Club night", "WhiteElo": "1500"}


def test_a_link_to_the_game_goes_with_the_player(studio):
    links = {"Link": "see https://example.com/g/1", "GameId": "1"}
    kept = {"Site": "https://example.com/", "Event": "Paris/Lyon"}
    studio.store(chess("m", [], players=[NAME, "bo"], labels=links | kept))
    studio("erase", NAME)
    theirs, _, other = studio.json("matches")
    assert ("Site" in theirs["labels"], other["labels"]) == (False, kept)


def test_a_numeric_id_takes_nothing_from_other_peoples_matches(studio):
    studio.store(chess("1500-v-bo", [], players=["1500", "bo"]))
    done = studio("erase", "1500")
    assert "from 1 match," in done.stdout
    assert "stays in the id of 1 match" in done.stderr
    assert len(studio.json("matches", "--label", "BlackElo=1500")) == 1


def test_importing_again_neither_fails_nor_brings_the_name_back(studio, tmp_path):
    named = chess("m", FOOLS_MATE, players=[NAME, "bo"], labels={f"by {NAME}": "x", "a": "b"})
    studio.store(named[:3])
    studio("erase", NAME)
    assert [line["duplicate"] for line in studio.json("import", tmp_path / "games.pgn")] == [
        True
    ] * 2
    assert studio.store(named)[0]["turns"] == 4
    studio("import", "-", input=studio("export", "--all").stdout)
    assert len(studio.json("matches")) == 3
    assert files_holding(NAME, tmp_path / "data") == set()

    # A wrong guess at the name is answered as the right one is, and what remains is still compared.
    studio.store([{**named[0], "players": ["eve", "bo"]}])
    (line,) = studio.store([{**named[0], "players": [NAME, "eve"]}], status=1)
    assert "other players" in str(line["error"])


def test_proofs_from_before_and_after_both_hold(studio, tmp_path):
    match = studio.json("matches", "--player", NAME)[0]["match"]
    receipt, case, key = tmp_path / "receipt", tmp_path / "case", tmp_path / "key"
    receipt.write_text(studio("receipt", "sign", match).stdout)
    key.write_text(studio("key").stdout)
    effects = studio.json("effects")
    studio("erase", NAME)

    studio("receipt", "check", receipt)
    studio("verify", "--all")
    assert studio.json("effects") == effects
    studio("case", "export", match, "-o", case)
    assert NAME not in case.read_text()
    run("case", "verify", case, "--key", key, "--receipt", receipt)


def test_a_repeat_finishes_an_erasure_that_a_crash_cut_short(server, client):
    client.create("m", players=[NAME])
    client.ErasePlayer(player=NAME, skip_compaction=True)
    server.kill()
    assert files_holding(NAME, server.data) != set()
    assert Cli("--data", server.data).json("erase", NAME, status=1)[0]["matches"] == 0
    assert files_holding(NAME, server.data) == set()


@pytest.mark.parametrize("word", ["night", "Event", "club"])
def test_an_id_that_is_an_ordinary_word_takes_nothing_from_strangers(studio, word):
    before = studio.json("matches")
    studio.store(chess("own", [], players=[word, "bo"]))
    assert studio.json("erase", word)[0]["matches"] == 1
    assert studio.json("matches")[:2] == before


@pytest.mark.parametrize("spec", [{"game": "runes"}, {"game": "chess", "solo": True}])
def test_a_match_played_alone_loses_all_but_its_public_labels(client, spec):
    labels = {"email": "zq@example.com", "ip": "192.0.2.7", "mode": "daily", "title": f"by {NAME}"}
    client.create("m", players=[NAME], labels=labels, public_labels=["mode", "title"], **spec)
    assert client.ErasePlayer(player=NAME).labels == 3
    assert client.ListMatches().matches[0].labels == {"mode": "daily"}


def test_a_word_that_is_nobodys_id_leaves_notes_alone_unless_forced(studio):
    studio.store(chess("m", [], players=["ann", "bo"]))
    studio("dispute", "open", "m", "T-1", "--note", "She will appeal")
    assert "--force" in studio("erase", "will", status=1).stderr
    studio("profile", "save", "chess", "-", "--name", "mine", "--owner", "will", input="{}")
    assert "--force" in studio("erase", "will", status=1).stderr
    assert "She will appeal" in studio("dispute", "show", "m", "T-1").stdout
    studio("erase", "will", "--force")
    assert "She [erased] appeal" in studio("dispute", "show", "m", "T-1").stdout


def test_a_seated_players_id_may_be_a_word_in_strangers_notes(studio):
    studio.store(chess("m", [], players=["ann", "bo"]), chess("own", [], players=["will"]))
    studio("dispute", "open", "m", "T-1", "--note", f"She will appeal, says {NAME}")
    studio("dispute", "open", "own", "T-2", "--note", "Will rang")
    assert "--keep-mentions" in studio("erase", "will", status=1).stderr
    assert studio.json("erase", "will", "--keep-mentions")[0]["matches"] == 1
    assert "[erased] rang" in studio("dispute", "show", "own", "T-2").stdout
    studio("erase", NAME)
    assert "She will appeal, says [erased]" in studio("dispute", "show", "m", "T-1").stdout


@pytest.mark.parametrize(
    ("player", "other"),
    [("ann", "ann_2"), ("ann@x.com", "jo.ann@x.com"), ("Ann", "Lee, Ann"), ("bob_90", "bob_90_b")],
)
def test_a_longer_id_is_somebody_else(server, player, other):
    cli = Cli("--server", server.address)
    kept = {"seat1.name": other, "host": other}
    cli.store(
        chess("m", [], players=[player, other], labels=kept | {"seat1.note": f"beat {player}"})
    )
    cli("dispute", "open", "m", "T-1", "--note", f"{other} saw {player}_replay.png")
    cli.store(chess("bad", ["e5"], players=[f"{other}_c"]), status=1)
    cli("erase", player)
    assert cli.json("matches")[0]["labels"] == kept
    assert f"{other} saw [erased]_replay.png" in cli("dispute", "show", "m", "T-1").stdout
    assert f"{other}_c" in cli("attempts", "--player", f"{other}_c", "--export").stdout


@pytest.mark.parametrize("player", ["ann", "ann@x.com"])
def test_an_opponent_keeps_an_address_that_holds_the_id(client, player):
    kept = {"seat1.email": "christina.ann@x.com"}
    gone = {"seat1.invited_by": "ann@x.com", "seat1.party": f"{player},bo", "cc": "to.ann@x.com"}
    client.create("m", players=[player, "u2"], labels=kept | gone)
    client.ErasePlayer(player=player)
    assert client.GetMatch(match="m").match.labels == kept


def test_private_labels_go_with_the_last_of_a_matchs_players(client):
    labels = {"email": "zq@example.com", "whitelist": "yes"}
    client.create("m", players=["ivy", "jon"], labels=labels)
    assert [client.ErasePlayer(player=player).labels for player in ("ivy", "jon")] == [0, 2]


@pytest.mark.parametrize("players", [["ivy"], ["ivy", ""], ["", "ivy"]])
def test_an_anonymous_opponent_keeps_no_private_label(client, players):
    client.create("m", players=players, labels={"email": "zq@example.com"})
    client.ErasePlayer(player="ivy")
    assert not client.GetMatch(match="m").match.labels


def test_finding_nobody_is_a_finding(studio):
    for options in ([], ["--dry-run"]):
        done = studio("erase", NAME[:-1], *options, status=1)
        assert (done.stdout, "No player in the store" in done.stderr) == ("", True)
    studio("profile", "save", "chess", "-", "--name", "mine", "--owner", "eve", input="{}")
    assert studio.json("erase", "eve")[0]["other_records"] == 1


def test_a_fork_that_races_the_erasure_keeps_no_name(server, client):
    # Enough to keep the survey busy; the parent sorts last, and its forks first.
    strangers = [
        {"spec": {"game": "chess", "match": f"m{n}", "players": ["bo"]}} for n in range(1500)
    ]
    list(client.ImportMatches([{"matches": strangers}]))
    for attempt in range(5):
        client.create(f"z{attempt}", players=[NAME])
        with ThreadPoolExecutor() as pool:
            erasure = pool.submit(client.ErasePlayer, player=NAME, skip_compaction=True)
            for n in range(1000):
                client.ForkMatch(match=f"z{attempt}", fork=f"a{attempt}-{n}")
                if erasure.done():
                    break
            erasure.result()
        assert not client.ListMatches(filter={"player": NAME}).matches


@pytest.mark.parametrize(
    ("player", "written"),
    [(NAME, f"hello\n{NAME}"), ('Zenobia "Z\\Q"', 'Zenobia "Z\\Q"'), ("Zenobiä", "ZENOBIÄ")],
)
def test_the_name_leaves_refused_attempts_and_reports_however_it_is_written(
    server, client, player, written
):
    client.create("m", "log-only", seats=2, players=[player])
    view = json.dumps({"chat": written})
    client.ReportViews(match="m", reports=[{"seat": seat, "view": view} for seat in (0, 1)])
    client.create("chess", players=[player])
    for action in ({"move": written}, {written: 1}):
        with pytest.raises(grpc.RpcError):
            client.append("chess", act(0, 1, action))
    assert "zenobi" in str(client.ListAttempts(match="chess")).lower()

    assert client.ErasePlayer(player=player).other_records == 4
    assert files_holding("Zenobi", server.data) == set()
    found = client.FindDesync(match="m", viewer=AUDITOR)
    assert (found.compared, len(found.desyncs)) == (2, 0)


def test_a_redacted_note_leaves_the_files(server, client):
    client.create("m")
    client.OpenDispute(match="m", ticket="T-1", note=f"Her real name is {NAME}")
    assert files_holding(NAME, server.data) != set()
    client.RedactDisputeNote(match="m", ticket="T-1", entry=1)
    assert files_holding(NAME, server.data) == set()
