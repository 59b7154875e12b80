"""The command line through restarts, kills and dropped connections."""

import signal
import threading
from contextlib import suppress

import pytest
from cli import DUEL, FOOLS_MATE, Cli, Running, chess, jsonl

SOURCE_MATCHES = 200_000  # Far more than are sent before the kill.
KILL_AFTER = 2_000


def remote(server):
    return Cli("--server", server.address)


def serve_again(server):
    """On the same port, where a follower looks for it."""
    return Running(["serve", "--data", server.data, "--listen", server.address, "--http", "off"])


def feed(importing):
    """Writes matches to an import for as long as it takes them."""

    def write():
        with suppress(BrokenPipeError), importing.process.stdin as pipe:
            for i in range(SOURCE_MATCHES):
                pipe.write(jsonl(chess(f"m{i}", FOOLS_MATE)))

    threading.Thread(target=write, daemon=True).start()


def import_until_killed(cli, kill):
    """Returns the matches that were acknowledged, the exit status and the messages."""
    with cli.start("import", "-", "--patience", 0) as importing:
        feed(importing)
        acknowledged = [importing.next() for _ in range(KILL_AFTER)]
        kill(importing)
        acknowledged += importing.rest()
        assert len(acknowledged) < SOURCE_MATCHES
        return acknowledged, importing.status(), importing.process.stderr.read()


def assert_all_there_and_sound(cli, acknowledged):
    stored = {line["match"]: line["turns"] for line in cli.json("matches")}
    assert stored.keys() >= {line["match"] for line in acknowledged}
    assert set(stored.values()) == {len(FOOLS_MATE)}, "a match is stored whole or not at all"
    assert cli.json("verify", "--all")[-1]["matches"] == len(stored)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_matches_outlive_a_clean_stop(server, how):
    acknowledged = remote(server).store(chess("a", FOOLS_MATE), chess("b", FOOLS_MATE))
    assert server.stop(how) == 0
    server.start()
    assert_all_there_and_sound(remote(server), acknowledged)


def test_acknowledged_matches_outlive_a_kill_of_the_server(server):
    acknowledged, status, messages = import_until_killed(remote(server), lambda _: server.kill())
    assert status == 2
    assert "Run it again" in messages
    server.start()
    assert_all_there_and_sound(remote(server), acknowledged)


def test_an_import_goes_on_when_the_server_comes_back(server):
    names = [f"m{i}" for i in range(200)]
    matches = [jsonl(chess(name, FOOLS_MATE)) + " " * 1000 + "\n" for name in names]
    with remote(server).start("import", "-", "--patience", 60) as importing:
        with importing.process.stdin as pipe:
            pipe.writelines(matches[:100])
            pipe.flush()
            acknowledged = [importing.next()]
            server.kill()
            pipe.writelines(matches[100:])
        assert "Trying again" in importing.process.stderr.readline()
        server.start(server.address)
        acknowledged += importing.rest()
        assert importing.status() == 0
    assert [line["match"] for line in acknowledged] == names
    assert_all_there_and_sound(remote(server), acknowledged)


def test_health_tells_a_server_from_none(server):
    assert remote(server).json("health") == [{"serving": True, "error": ""}]
    server.process.send_signal(signal.SIGSTOP)
    assert not remote(server).json("health", "--timeout", 1, status=1)[0]["serving"]


def test_acknowledged_matches_outlive_a_kill_of_the_import_itself(tmp_path):
    cli = Cli("--data", tmp_path / "store")
    acknowledged, _, _ = import_until_killed(cli, lambda importing: importing.process.kill())
    assert_all_there_and_sound(cli, acknowledged)


@pytest.mark.parametrize("command", ["matches", "serve --listen 127.0.0.1:0"])
def test_a_folder_in_use_is_refused_and_its_server_goes_on(server, command):
    assert "in use" in Cli("--data", server.data)(*command.split(), status=2).stderr
    assert remote(server).store(chess("m", []))[0]["match"] == "m"


def test_a_port_in_use_is_refused(server, tmp_path):
    second = Cli("--data", tmp_path / "second")
    assert server.address in second("serve", "--listen", server.address, status=2).stderr


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_follower_resumes_with_no_gap_and_no_repeat(server, how):
    cli = remote(server)
    cli.store(chess("m", FOOLS_MATE[:2]))
    with cli.start("replay", "m", "--follow") as follower:
        seen = [follower.next(), follower.next()]
        server.stop(how)
        Cli("--data", server.data).store(chess("m", FOOLS_MATE[:3]))
        with serve_again(server):
            seen.append(follower.next())
            cli.store(chess("m", FOOLS_MATE))
            seen += follower.rest()
        assert [event["sequence"] for event in seen] == [1, 2, 3, 4]
        assert follower.status() == 0


def test_followed_effects_resume_after_a_kill(server):
    cli = remote(server)
    cli.store(DUEL)
    with cli.start("effects", "--kind", "relic_effect", "--follow") as follower:
        assert follower.next()["match"] == "duel"
        server.kill()
        Cli("--data", server.data).store([{**DUEL[0], "match": "rematch"}, *DUEL[1:]])
        with serve_again(server):
            assert follower.next()["match"] == "rematch"
