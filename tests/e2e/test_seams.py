"""Where one feature meets another: erasure, voiding, tokens and export."""

import json

import grpc
import pytest
from cli import FOOLS_MATE, Cli, chess
from client import act
from tokens import KeyedServer


def test_a_numeric_id_is_scrubbed_only_from_its_own_matches(server, client):
    for match, player in [("own", "250"), ("other", "bo")]:
        client.create(match, players=[player])
        client.OpenDispute(match=match, ticket="T", note="about 250")
        with pytest.raises(grpc.RpcError):
            client.append(match, act(0, 1, {"hp": 250}))
    client.ErasePlayer(player="250")
    for match, left in [("own", "[erased]"), ("other", "250")]:
        assert client.GetDispute(match=match, ticket="T").dispute.entries[0].note == f"about {left}"
        assert left in client.ListAttempts(match=match).attempts[0].event.body


def test_an_escaped_name_is_erased_from_an_attempt(client):
    client.create("m")
    client.create("theirs", players=["José"])
    with pytest.raises(grpc.RpcError):
        client.append("m", act(0, 1, {"say": "José"}))
    client.ErasePlayer(player="José", force=True)
    assert json.loads(client.ListAttempts(match="m").attempts[0].event.body) == {"say": "[erased]"}


def test_a_name_typed_for_a_match_stays_out_of_the_access_log(tmp_path):
    with KeyedServer(tmp_path) as server:
        with pytest.raises(grpc.RpcError):
            server.as_("support").GetDispute(match="zelda", ticket="T")
        (look,) = server.as_("admin").ListAccessLog().entries
        assert (look.method, list(look.matches)) == ("GetDispute", [])


def test_an_analyst_exports_a_finished_match(tmp_path):
    with KeyedServer(tmp_path) as server:
        where = ["--server", server.address, "--token"]
        Cli(*where, server.token("backend")).store(chess("m", FOOLS_MATE, players=["ann", "bo"]))
        exported = Cli(*where, server.token("analyst"))("export", "m").stdout
        assert (len(exported.splitlines()), "ann" in exported) == (5, False)


def test_a_voided_match_says_so_and_is_in_no_figure(server, client, tmp_path):
    cli = Cli("--server", server.address)
    cli.store(chess("void", FOOLS_MATE), chess("fair", FOOLS_MATE))
    client.OpenDispute(match="void", ticket="T", note="cheating")
    client.ResolveDispute(match="void", ticket="T", verdict={"finding": 1, "void_match": True})
    for command in ["explain", "state", "replay"]:
        assert "voided" in cli(command, "void").stdout
        assert "voided" not in cli(command, "fair").stdout
    assert cli("export", "--all").stdout.count('"voided":true') == 1
    assert "left out" in cli("stats", "--game", "chess", "--voided", status=1).stderr
    (tmp_path / "same.json").write_text("{}")
    previewed = cli.json("preview", "--game", "chess", "--profile", tmp_path / "same.json")
    assert previewed[-1]["matches"] == 1
