"""`prune` removes whole matches, and whoever comes for one is told."""

import base64
import json
import os
import pty
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import grpc
import pytest
from cli import DUEL, FOOLS_MATE, Cli, chess
from client import act, move, refusal, resign
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from google.protobuf.timestamp_pb2 import Timestamp
from harness import PROGRAM
from scoresheet.v1.log_service_pb2 import ReceiptVerdict


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


def now():
    time.sleep(0.002)  # The store keeps milliseconds.
    moment = datetime.now(UTC).isoformat().replace("+00:00", "Z")
    time.sleep(0.002)
    return moment


def prune(cli, *options, before=None):
    *matches, totals = cli.json("prune", "--before", before or now(), "--yes", *options)
    return [line["match"] for line in matches], totals


def told(call):
    return refusal("NOT_FOUND", "MATCH_PRUNED", call)


def listed(cli, *options):
    return [line["match"] for line in cli.json("matches", *options)]


def test_only_old_finished_undisputed_matches_go(cli, client):
    cli.store(*(chess(match, FOOLS_MATE) for match in ["old", "disputed", "settled"]))
    cli.store(chess("open", ["e4"]))
    client.create("ends-later")
    cli("dispute", "open", "disputed", "T-1")
    cli("dispute", "open", "settled", "T-2")
    cli("dispute", "resolve", "settled", "T-2", "--verdict", "rejected")
    cutoff = now()
    client.append("ends-later", resign(0, 1))
    cli.store(chess("new", FOOLS_MATE))

    expected = (["old", "settled"], {"pruned": 2, "events": 8, "disputed": 1, "damaged": 0})
    assert cli.json("prune", "--older-than", "1d", "--yes")[-1]["pruned"] == 0
    assert prune(cli, "--game", "relics")[0] == []
    assert prune(cli, "--dry-run", before=cutoff) == expected
    assert len(listed(cli)) == 6
    assert prune(cli, before=cutoff) == expected
    assert listed(cli) == ["disputed", "open", "ends-later", "new"]
    assert prune(cli, before=cutoff)[0] == []
    assert cli.json("dispute", "show", "settled", "T-2")[0]["state"] == "DISPUTE_STATE_RESOLVED"
    totals = cli.json("verify", "--all")[-1]
    assert (totals["matches"], totals["tombstones"]) == (4, 2)

    assert "--older-than" in cli("prune", status=2).stderr
    assert "between 1970 and now" in cli("prune", "--before", "2999-01-01", status=1).stderr


def test_the_id_is_never_used_again_and_every_caller_is_told(server, cli, client):
    client.create("m")
    client.append("m", move(0, 1, "e4"), resign(1, 1))
    prune(cli)
    for call in [
        lambda: client.create("m"),
        lambda: client.append("m", move(0, 1, "e4")),
        lambda: client.GetState(match="m"),
        lambda: client.events("m"),
        lambda: client.SignReceipt(match="m"),
        lambda: client.OpenDispute(match="m", ticket="T-1"),
        lambda: client.ForkMatch(match="m", turn=0),
    ]:
        told(call)
    server.restart()
    (refused,) = Cli("--server", server.address).store(chess("m", FOOLS_MATE), status=1)
    assert "was pruned" in refused["error"]


def test_the_tombstone_is_signed_as_documented_and_answers_receipts(cli, client):
    cli.store(chess("m", FOOLS_MATE))
    whole, part = (client.SignReceipt(match="m", events=events).receipt for events in (4, 2))
    refusal("NOT_FOUND", "UNKNOWN_NAME", lambda: client.GetTombstone(match="m"))
    prune(cli)

    stone = client.GetTombstone(match="m").tombstone
    text = f"scoresheet.tombstone.v1\nm\n4\n{whole.chain_hash.hex()}\nstood\n"
    text += f"{stone.pruned_at.ToMilliseconds()}\n"
    load_pem_public_key(cli("key").stdout.encode()).verify(stone.signature, text.encode())
    assert (
        base64.b64decode(json.loads(cli("tombstone", "m").stdout)["signature"]) == stone.signature
    )
    for receipt, words in [(whole, "has the history that was signed"), (part, "no longer")]:
        checked = client.CheckReceipt(receipt=receipt)
        assert ReceiptVerdict.Name(checked.verdict) == "RECEIPT_VERDICT_PRUNED"
        assert words in checked.reason


def test_an_old_cursor_is_told_what_it_missed_and_goes_on(cli, client):
    client.create("m")
    cursor = list(client.StreamFeed())[-1].cursor
    client.append("m", move(0, 1, "e4"))
    client.append("m", resign(1, 1))
    prune(cli)
    client.create("next")

    items = [item for page in client.StreamFeed(cursor=cursor) for item in page.items]
    kinds = [(item.match, item.WhichOneof("item")) for item in items]
    assert kinds == [("m", "missed"), ("m", "pruned"), ("next", "created")]
    assert items[1].pruned.events == 2
    effects = client.FollowEffects()
    assert next(effects).missed_matches == ["m"]
    effects.cancel()


def test_a_fork_outlives_its_parent(cli, client):
    cli.store(chess("parent", FOOLS_MATE, reveal=True))
    client.ForkMatch(match="parent", turn=2, fork="fork")
    assert prune(cli)[0] == ["parent"]
    client.append("fork", move(0, 2, "e4"), resign(1, 2))
    assert client.GetMatch(match="fork").match.revealed
    cli("verify", "fork")


def test_figures_keep_pruned_matches_but_not_voided_ones(cli, client):
    def counted():
        return list(client.QueryStats(filter={"game": "chess"}, wait=True))[-1].progress.matches

    cli.store(chess("counted", FOOLS_MATE), chess("voided", FOOLS_MATE))
    assert counted() == 2
    cli.store(chess("not-yet-counted", FOOLS_MATE))
    client.OpenDispute(match="voided", ticket="T")
    verdict = {"finding": "FINDING_UPHELD", "void_match": True}
    client.ResolveDispute(match="voided", ticket="T", verdict=verdict)
    assert len(prune(cli)[0]) == 3
    assert client.GetTombstone(match="voided").tombstone.voided
    assert counted() == 2
    cli.store(chess("stored", FOOLS_MATE))
    assert cli.json("rebuild")[0]["matches"] == counted() == 3


def test_every_figure_is_the_same_after_a_prune_and_a_rebuild(cli):
    def figures(*options):
        lines = cli.json("stats", "--game", "relics", "--merge", *options)
        return [line | {"progress": None, "matches_pruned": None} for line in lines]

    cli("simulate", "relics", "--matches", 6)
    cli.store([DUEL[0] | {"seed": "1"}, *DUEL[1:], {"end": {"reason": "RESIGNED"}}])
    before = figures(), figures("--by", "stacks"), figures("--kind", "damage")
    assert len(prune(cli, "--origin", "simulated")[0]) == 6
    for _ in range(2):
        assert (figures(), figures("--by", "stacks"), figures("--kind", "damage")) == before
        cli("rebuild")


def test_a_dispute_that_races_a_prune_wins_or_is_told(cli, client):
    matches = [f"m{number}" for number in range(120)]
    cli.store(*(chess(match, FOOLS_MATE) for match in matches))
    before = Timestamp()
    before.FromJsonString(now())

    def dispute(match):
        if match == "m30":
            list(client.Prune(before=before))
        try:
            return client.OpenDispute(match=match, ticket="T").dispute.match
        except grpc.RpcError as error:
            assert "was pruned" in error.details()  # noqa: PT017
            return None

    with ThreadPoolExecutor(4) as pool:
        opened = [match for match in pool.map(dispute, matches) if match]
    assert listed(cli) == opened
    assert "m30" not in opened


def keys(server):
    return [bytes.fromhex(key[2:]) for key in server.ldb("scan", "--no_value").split()]


def edit(server, key, old, new):
    value = bytes.fromhex(server.ldb("get", f"0x{key.hex()}")[2:])
    server.ldb("put", f"0x{key.hex()}", f"0x{value.replace(old, new, 1).hex()}")


def test_no_row_of_a_pruned_match_is_left(server, cli, client):
    client.create("m", "log-only", seats=2, players=["ann", "bo"], labels={"round": "3"})
    client.append("m", *[act(turn % 2, turn // 2 + 1, {"data": turn}) for turn in range(300)])
    client.ReportViews(match="m", reports=[{"turn": 1, "seat": 0, "hash": "abc"}])
    refusal("FAILED_PRECONDITION", "NUMBER_GAP", lambda: client.append("m", act(0, 999, {})))
    assert len(client.ListAttempts(match="m").attempts) == 1
    client.append("m", resign(0, 151))
    cli("compact")
    server.stop()
    owned = {b"t\x02", b"t\x03", b"t\x07", b"t\x0c", b"b\x01", b"h\x01"}
    assert {key[:2] for key in keys(server)} >= owned

    prune(Cli("--data", server.data))
    left = keys(server)
    assert {key[:2] for key in left} & owned == set()
    assert [key for key in left if key.startswith(b"t\x0e")] == [b"t\x0em"]


def test_the_index_forgets_pruned_matches_and_keeps_the_others(server, cli):
    ended = {"seat": 0, "end": {"reason": "RESIGNED"}}
    cli.store(
        chess("kept", [], players=["ann", "bo"]),
        *([*chess(f"m{n}", [], players=["ann", f"p{n}"]), ended] for n in range(1030)),
    )

    def index_rows():
        server.stop()
        count = sum(key.startswith(b"t\x09b") for key in keys(server))
        server.start()
        return count

    assert any(index_rows() > 200 for _ in range(20))
    cli = Cli("--server", server.address)
    assert len(prune(cli)[0]) == 1030
    assert listed(cli, "--player", "ann") == ["kept"]
    assert index_rows() <= 6  # The game, its version, the origin, two players, and that it is open.


def test_a_forged_tombstone_fails_verification(server, cli):
    cli.store(chess("m", FOOLS_MATE), chess("open", ["e4"]))
    prune(cli)
    server.stop()
    edit(server, b"t\x0em", b"m\x10\x04", b"m\x10\x03")  # Its count of events.
    failure, _ = Cli("--data", server.data).json("verify", "--all", status=1)
    assert (failure["match"], "not signed" in failure["reason"]) == ("m", True)


def test_a_deleted_tombstone_fails_verification(server, cli):
    cli.store(chess("m", FOOLS_MATE), chess("open", ["e4"]))
    prune(cli)
    server.stop()
    server.ldb("delete", "0x" + b"t\x0em".hex())
    failure, _ = Cli("--data", server.data).json("verify", "--all", status=1)
    assert (failure["match"], "tombstone is missing" in failure["reason"]) == ("m", True)


def test_a_match_that_was_tampered_with_gets_no_tombstone(server, cli):
    cli.store(chess("m", FOOLS_MATE))
    server.stop()
    edit(server, b"m\x01\x01", b"chess", b"runes")
    local = Cli("--data", server.data)
    (totals,) = local.json("prune", "--before", now(), "--yes", status=1)
    assert (totals["pruned"], totals["damaged"]) == (0, 1)
    assert "not pruned" in local("tombstone", "m", status=1).stderr


def test_it_counts_and_asks_first(cli):
    cli.store(chess("m", FOOLS_MATE))
    said = cli("prune", "--before", now(), stdin=subprocess.DEVNULL, status=2).stderr
    assert "for ever 1 match" in said
    assert "--yes" in said

    keyboard, terminal = pty.openpty()
    for answer, status, left in [(b"\n", 2, ["m"]), (b"y\n", 0, [])]:
        os.write(keyboard, answer)
        assert "[y/N]" in cli("prune", "--before", now(), stdin=terminal, status=status).stderr
        assert listed(cli) == left
    os.close(keyboard)
    os.close(terminal)


def test_an_interrupted_prune_lists_all_that_it_removed(cli):
    # The first step's ids overfill the pipe, so the signal always comes before the second.
    matches = [f"{number:0128}" for number in range(1100)]
    cli.store(*([*chess(match, []), {"end": {"reason": "DECLARED"}}] for match in matches))
    command = [PROGRAM, "prune", "--before", now(), "--yes", "--json", *cli.where]
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0, pipesize=4096) as process:
        output = process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        *gone, totals = map(json.loads, (output + process.stdout.readall()).splitlines())
    assert process.returncode == 2
    assert 0 < totals["pruned"] == len(gone) < len(matches)
    assert [line["match"] for line in gone] + listed(cli) == matches


@pytest.mark.parametrize(
    "chosen",
    [{}, {"player": ""}, {"game": "chess", "player": ""}, {"game": "", "player": "ann"}]
    + [{"game": "chess", "version": ""}],
)
def test_an_empty_filter_in_the_api_prunes_nothing(cli, client, chosen):
    cli.store(chess("m", FOOLS_MATE, players=["ann", "bo"]))
    before = Timestamp()
    before.FromJsonString(now())
    calls = [lambda: list(client.Prune(before=before, filter=chosen))]
    if chosen.get("player") == "":
        calls.append(lambda: client.ListMatches(filter=chosen))
    for call in calls:
        assert "empty" in refusal("INVALID_ARGUMENT", "INVALID_REQUEST", call).message
    assert listed(cli) == ["m"]
