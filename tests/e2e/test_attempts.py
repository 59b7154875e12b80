"""Refused attempts: "the game ate my move"."""

import grpc
import pytest
from cli import Cli, chess
from client import Client, move, refusal, resign
from harness import Server
from scoresheet.v1.error_pb2 import Reason
from scoresheet.v1.role_pb2 import Role
from tokens import KeyedServer


def refused(client, match, *events, **fields):
    with pytest.raises(grpc.RpcError) as caught:
        client.append(match, *events, **fields)
    return caught.value.details()


def flood(client, match, events):
    appends = [{"match": match, "events": [event]} for event in events]
    (response,) = client.AppendStream([{"appends": appends}])
    assert all(result.HasField("error") for result in response.results)


def test_an_attempt_says_who_when_what_and_why(client):
    client.create("m")
    played = client.append("m", move(0, 1, "e4")).receipt
    told = refused(client, "m", move(1, 1, "e5"), move(0, 2, "Ke3"))
    client.append("m", move(1, 1, "e5"))

    (attempt,) = client.ListAttempts(match="m").attempts
    assert (attempt.seat, attempt.game, attempt.events, attempt.turn) == (0, "chess", 1, 1)
    event = attempt.event
    assert (event.number, event.kind, event.body) == (2, "action", '{"move": "Ke3"}')
    assert (attempt.error.message, attempt.error.event_index) == (told, 1)
    assert 0 <= attempt.at.ToMilliseconds() - played.at.ToMilliseconds() < 60_000
    assert len(client.events("m")) == 2


def test_every_kind_of_refusal_is_kept_and_a_retry_is_none(client):
    client.create("m")
    for _ in range(2):
        client.append("m", move(0, 1, "e4"))
    refused(client, "m", move(0, 1, "d4"))
    refused(client, "m", move(0, 7, "d4"))
    refused(client, "m", move(0, 2, "d4"), expected_events=0)
    refused(client, "m", {"number": 2})
    client.append("m", resign(1, 1))
    refused(client, "m", resign(0, 2))
    refused(client, "m")
    refused(client, "other", move(0, 1, "e4"))

    attempts = client.ListAttempts(match="m").attempts
    assert [(Reason.Name(a.error.reason)[7:], a.event.kind) for a in attempts] == [
        ("NUMBER_CONFLICT", "action"),
        ("NUMBER_GAP", "action"),
        ("STALE_STATE", "action"),
        ("INVALID_REQUEST", ""),
        ("MATCH_FINISHED", "end"),
        ("INVALID_REQUEST", ""),
    ]
    refusal("NOT_FOUND", "UNKNOWN_MATCH", lambda: client.ListAttempts(match="other"))
    refusal("INVALID_ARGUMENT", "INVALID_REQUEST", client.ListAttempts)


def test_a_flood_pushes_out_only_its_own_seats_attempts(server, client):
    client.create("m")
    refused(client, "m", move(1, 1, "e5"))
    refused(client, "m", {**resign(0, 9), "sender": "SENDER_REFEREE"})
    for start in (0, 170):
        flood(client, "m", [move(0, 1, f"bad{i}") for i in range(start, start + 170)])
        client.ListAttempts(match="m")

    *own, other, referee = client.ListAttempts(match="m").attempts
    assert [(a.ordinal, a.event.body) for a in own] == [
        (i + 1, f'{{"move": "bad{i}"}}') for i in range(290, 340)
    ]
    assert (other.seat, referee.HasField("seat"), referee.event.kind) == (1, False, "end")
    assert list(client.ListAttempts(match="m", seat=1).attempts) == [other]
    printed = Cli("--server", server.address)("attempts", "m").stdout
    assert printed.endswith("342 refused attempts, of which 52 are kept.\n")


def test_any_payload_is_kept_as_bounded_text(server, client):
    client.create("m")
    client.append("m", move(0, 1, "e4"))
    (played,) = client.events("m", form="PAYLOAD_FORM_PROTO")
    broken = '{"move":\n\x1b[2J'
    for action in [
        {"json": broken},
        {"json": "x" + "é" * 100_000},
        {"proto": b"\xff\xff"},
        {"proto": played.action.proto},
    ]:
        refused(client, "m", {"number": 2, "action": action})

    cli = Cli("--server", server.address)
    bodies = [row["event"]["body"] for row in cli.json("attempts", "m")]
    assert bodies[:3] == [broken, "x" + "é" * 511 + "…", "(2 bytes that do not decode)"]
    assert "e2e4" in bodies[3]
    assert "\x1b" not in cli("attempts", "m").stdout


def test_unknown_values_and_a_scripts_raw_bytes_can_be_listed(server, client, tmp_path):
    cli = Cli("--server", server.address)
    script = tmp_path / "rude.lua"
    script.write_text("""return {
      name = "rude",
      init = function() return {} end,
      apply = function(state, seat, action, ctx) ctx.reject("no \\xff") end,
    }""")
    cli("rules", "add", script)
    client.create("m", game="rude")
    refused(client, "m", move(0, 1, "e4"))
    refused(client, "m", {**move(0, 1, "e4"), "sender": 99})
    refused(client, "m", {"number": 1, "end": {"reason": 99}})
    refused(client, "m", {"number": 1, "end": {"winners": [0] * 90_000}})
    refused(client, "m", move(2**32 - 1, 1, "e4"))
    rows = cli.json("attempts", "m")
    assert [row.get("seat") for row in rows] == [0, 0, 0, 0, None]
    assert [row["event"]["body"] for row in rows[2:4]] == ['{"reason":99}', "(90000 winners)"]
    assert cli("attempts", "m").stdout.endswith("5 refused attempts.\n")


def test_many_full_rings_come_in_pages(server, client):
    client.create("m")
    flood(client, "m", [move(seat, 1, "x" * 1100) for seat in range(12) for _ in range(50)])
    assert client.ListAttempts(match="m").next_cursor
    rows = Cli("--server", server.address).json("attempts", "m")
    expected = [(seat, ordinal) for seat in range(12) for ordinal in range(1, 51)]
    assert [(row["seat"], row["ordinal"]) for row in rows] == expected


def test_a_shutdown_keeps_what_was_just_refused(tmp_path):
    with Server(tmp_path) as server:
        client = Client(server.channel)
        client.create("m")
        refused(client, "m", move(0, 1, "e5"))
        assert server.stop() == 0
    assert len(Cli("--data", server.data).json("attempts", "m")) == 1


def test_a_refused_upload_is_found_by_each_of_its_players(tmp_path):
    cli = Cli("--data", tmp_path / "store")
    cli.store(
        chess("cheat", ["e4", "e5", "Qh8"], players=["ann", "bo"]),
        chess("fair", ["e4"], players=["ann", "cy"]),
        chess("nameless", ["e5"]),
        status=1,
    )
    (upload,) = cli.json("attempts", "--player", "ann")
    assert (upload["upload"], upload["match"], upload["turn"]) == (True, "cheat", 2)
    assert "Qh8" in upload["event"]["body"]
    assert upload["error"]["reason"] == "REASON_ILLEGAL_EVENT"
    assert cli.json("attempts", "--player", "bo") == [upload]
    assert cli.json("attempts", "--player", "cy") == []
    assert [row["match"] for row in cli.json("attempts", "--anonymous")] == ["nameless"]


def test_erasure_takes_a_players_uploads_and_name(tmp_path):
    cli = Cli("--data", tmp_path / "store")
    cli.store(chess("zelda-1", ["Zelda"], players=["zelda", "bo"]), status=1)
    assert "Zelda" in cli("attempts", "--player", "bo").stdout
    cli("erase", "zelda")
    assert cli.json("attempts", "--player", "zelda") == []
    left = cli("attempts", "--player", "bo", "--json").stdout
    assert "[erased]-1" in left
    assert "zelda" not in left.lower()


def test_acting_for_another_seat_is_kept_under_the_tokens_own(tmp_path):
    with KeyedServer(tmp_path) as server:
        for match in ("m", "other"):
            server.as_("backend").create(match)
        player = server.as_("player")
        refused(player, "m", resign(1, 1))
        refused(player, "other", move(0, 1, "e4"))
        refused(server.as_("spectator"), "m", move(0, 1, "e4"))

        support = server.as_("support")
        (attempt,) = support.ListAttempts(match="m").attempts
        assert (attempt.seat, attempt.event.seat, attempt.role) == (0, 1, Role.ROLE_PLAYER)
        assert attempt.error.reason == Reason.REASON_NOT_ALLOWED
        assert not support.ListAttempts(match="other").attempts


def test_a_players_attempts_include_their_live_moves(server, client):
    cli = Cli("--server", server.address)
    cli.store(chess("upload", ["e5"], players=["ann", "bo"]), status=1)
    for match, players in [("one", ["ann", "bo"]), ("two", ["bo", "ann"])]:
        client.create(match, players=players)
        refused(client, match, move(0, 1, "e5"))
    assert [row["match"] for row in cli.json("attempts", "--player", "ann")] == ["upload", "one"]
    assert cli("attempts", "--player", "bo").stdout.endswith("2 refused attempts.\n")


def test_refused_uploads_are_found_whatever_white_space_is_around_the_id(server):
    cli = Cli("--server", server.address)
    spellings = ["Tal, M ", "Tal, M", "\u00a0Tal, M", "Tal, M "]
    for number, player in enumerate([*spellings, "Tal, M jr", " bo"]):
        cli.store(chess(f"m{number}", ["e5"], players=[player]), status=1)
    for asked in ("Tal, M", " Tal, M"):
        found = [
            (line["ordinal"], line["match"]) for line in cli.json("attempts", "--player", asked)
        ]
        assert found == [(1, "m0"), (2, "m1"), (3, "m2"), (4, "m3")]
    assert cli.json("player", "Tal, M")[-1]["refusals"] == 4
