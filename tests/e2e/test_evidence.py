"""Keys, receipts and case files, as a studio and an outsider use them."""

import base64
import json
import re
import shutil
import stat
import subprocess
import sys

import pytest
from cli import FOOLS_MATE, Cli, chess, run
from client import act, move, refusal, resign
from harness import ROOT, Server

PAGE = (ROOT / "docs/reference/evidence.md").read_text()


@pytest.fixture
def studio(server):
    return Cli("--server", server.address)


def export(studio, folder, match, *options):
    """The arguments that verify the match's case file."""
    case, key = folder / f"{match}.case", folder / "studio.pem"
    studio("case", "export", match, "-o", case, *options)
    key.write_text(studio("key").stdout)
    return case, "--key", key


def verified(case, flag, key):
    """What `case verify` shows, once an independent reading of the format has agreed."""
    outsider = [sys.executable, ROOT / "examples/evidence/check_case.py", case, key]
    assert subprocess.check_output(outsider, text=True).startswith("Passed")
    return json.loads(run("case", "verify", case, flag, key, "--json").stdout)


def new_key(path):
    subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", path], check=True)
    return subprocess.check_output(["openssl", "pkey", "-in", path, "-pubout"], text=True)


def test_the_key_is_private_and_lasts(server, studio):
    key = studio("key").stdout
    assert stat.S_IMODE((server.data / "signing-key.pem").stat().st_mode) == 0o600
    server.restart()
    assert Cli("--server", server.address)("key").stdout == key


def test_rotation_keeps_old_proofs(studio, tmp_path):
    studio.store(chess("m", FOOLS_MATE))
    case, _, old_key = export(studio, tmp_path, "m")
    receipt = studio("receipt", "sign", "m", "--events", 2).stdout

    keys = tmp_path / "keys.pem"
    keys.write_text(studio("key", "--rotate").stdout)
    assert "another key" in run("case", "verify", case, "--key", keys, status=1).stdout
    assert studio("key", "--all").stdout == keys.read_text() + old_key.read_text()
    keys.write_text(studio("key", "--all").stdout)
    run("case", "verify", case, "--key", keys)
    assert "Passed" in studio("receipt", "check", "-", input=receipt).stdout


def test_a_given_key_is_followed_when_its_file_changes(tmp_path):
    path = tmp_path / "shared.pem"
    first = new_key(path)
    with Server(tmp_path, "--signing-key", path) as server:
        studio = Cli("--server", server.address)
        assert studio("key").stdout == first
        assert "replace that file" in studio("key", "--rotate", status=1).stderr
        assert new_key(path) + first == studio("key", "--all").stdout
        assert not (server.data / "signing-key.pem").exists()


def test_a_server_does_not_start_on_a_bad_key(tmp_path):
    serve = ["serve", "--data", tmp_path / "d", "--listen", "127.0.0.1:0", "--http", "off"]
    path = tmp_path / "key.pem"
    assert "No such file" in run(*serve, "--signing-key", path, status=2).stderr
    path.write_text(new_key(path))
    assert "not an unencrypted Ed25519" in run(*serve, "--signing-key", path, status=2).stderr


def test_a_signed_receipt_pins_what_the_append_acknowledged(client):
    client.create("m")
    acknowledged = client.append("m", move(0, 1, "e4")).receipt
    client.append("m", move(1, 1, "e5"))
    assert client.SignReceipt(match="m", events=1).receipt.chain_hash == acknowledged.chain_hash
    refusal("OUT_OF_RANGE", "PAST_THE_END", lambda: client.SignReceipt(match="m", events=3))


def test_a_receipt_exposes_a_store_that_was_built_again(tmp_path):
    honest, forged = Cli("--data", tmp_path / "honest"), Cli("--data", tmp_path / "forged")
    honest.store(chess("m", FOOLS_MATE))
    receipt = tmp_path / "m.receipt"
    receipt.write_text(honest("receipt", "sign", "m").stdout)
    forged.store(chess("m", ["f4", "e5", "g4", "Qh4#"]))
    shutil.copy(tmp_path / "honest/signing-key.pem", tmp_path / "forged")

    (line,) = forged.json("receipt", "check", receipt, status=1)
    assert line["verdict"] == "RECEIPT_VERDICT_REWRITTEN"
    verify = ["case", "verify", *export(forged, tmp_path, "m")]
    run(*verify)
    assert "was rewritten" in run(*verify, "--receipt", receipt, status=1).stdout


def test_the_page_checks_a_receipt_with_openssl(studio, tmp_path):
    studio.store(chess("m1", FOOLS_MATE))
    (tmp_path / "m1.receipt").write_text(studio("receipt", "sign", "m1").stdout)
    (tmp_path / "studio.pem").write_text(studio("key").stdout)
    (script,) = [s for s in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL) if "pkeyutl" in s]
    assert "Verified" in subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, text=True)


def test_an_import_is_not_passed_off_as_witnessed(studio, tmp_path):
    studio.store(
        chess("m", FOOLS_MATE, players=["ann", "\x1b[2Jbo"], labels={"é": ""}, public_labels=["é"])
    )
    arguments = export(studio, tmp_path, "m")
    assert verified(*arguments)["labels"] == {"é": ""}
    printed = run("case", "verify", *arguments).stdout
    assert "imported: the server did NOT witness it" in printed
    assert "bo wins (checkmate)" in printed
    assert "\x1b" not in printed


def test_the_verdict_gives_the_terms_each_swap_and_who_ended_the_match(studio, tmp_path):
    script = tmp_path / "hero.lua"
    script.write_text("""return { name = "hero", seats = 2, profile = { hp = 10, atk = 1 },
        init = function() return { n = 0 } end,
        legal_actions = function() return { { go = true } } end,
        apply = function(state, seat, action, ctx)
            state.n = state.n + 1
            if state.n == 2 then ctx.finish { winners = { seat } } end
        end }""")
    studio("rules", "add", script)
    events = [
        {"seat": 1, "propose": {"profile": {"hp": 9999, "atk": 50}}},
        {"seat": 0, "approve": {}},
        {"seat": 0, "action": {"go": True}},
        {"seat": 0, "propose": {"profile": {"hp": 1}}},
        {"seat": 1, "reject": {}},
        {"sender": "REFEREE", "end": {"reason": "DECLARED", "winners": [1]}},
    ]
    studio.store([{"game": "hero", "match": "m", "profile": {"hp": 9999}}, *events])
    arguments = export(studio, tmp_path, "m")
    printed = " ".join(run("case", "verify", *arguments).stdout.split())
    assert "Ended by the referee, NOT by the rules" in printed
    assert "Profile NOT the default: hp: 10 -> 9999" in printed
    assert "Swap after turn 1, proposed by seat 1: atk: 1 -> 50 Origin" in printed
    shown = verified(*arguments)
    assert shown["ended_by"] == "referee"
    assert shown["profile_changes"] == [{"path": "hp", "before": "10", "after": "9999"}]
    assert [(s["turn"], s["proposed_by"]) for s in shown["profile_swaps"]] == [(1, "seat 1")]

    studio.store(chess("plain", FOOLS_MATE))
    plain = verified(*export(studio, tmp_path, "plain"))
    assert (plain["ended_by"], plain["profile_changes"], plain["setup"]) == ("rules", [], {})


def test_an_anonymous_case_file_names_nobody(studio, tmp_path):
    studio.store(chess("m", FOOLS_MATE, players=["Zenobia", "bo"], labels={"Zenobia": "x"}))
    case, *key = export(studio, tmp_path, "m", "--anonymous")
    assert "Zenobia" not in case.read_text()
    assert verified(case, *key)["players"] == []


def test_a_case_file_brings_its_script(server, client, studio, tmp_path):
    script = tmp_path / "nim.lua"
    source = (ROOT / "examples/lua/nim.lua").read_text()
    script.write_bytes(("\ufeff-- é <\x7f\u2028>\n" + source).replace("\n", "\r\n").encode())
    studio("rules", "add", script)
    client.create("m", "nim", setup={"json": '{"pile":4}'})
    client.append("m", act(0, 1, {"take": 1}), act(1, 1, {"take": 3}))
    arguments = export(studio, tmp_path, "m")
    server.stop()
    shown = verified(*arguments)
    assert (shown["origin"], shown["outcome"]["winners"]) == ("ORIGIN_LIVE", [1])


def test_a_live_seed_is_not_revealed_even_through_a_fork(client, studio, tmp_path):
    client.create("m")
    client.append("m", move(0, 1, "e4"))
    assert "has not ended" in studio("case", "export", "m", "-o", tmp_path / "c", status=1).stderr
    client.ForkMatch(match="m", fork="f", turn=1)
    client.append("f", resign(1, 1))
    assert "fork of a match" in studio("case", "export", "f", "-o", tmp_path / "c", status=1).stderr
    assert not (tmp_path / "c").exists()

    client.append("m", resign(1, 1))
    assert verified(*export(studio, tmp_path, "f"))["parent"]["match"] == "m"


def test_a_voided_match_says_so(client, studio, tmp_path):
    studio.store(chess("m", FOOLS_MATE))
    client.OpenDispute(match="m", ticket="T-1")
    client.ResolveDispute(
        match="m", ticket="T-1", verdict={"finding": "FINDING_UPHELD", "void_match": True}
    )
    assert "VOIDED" in run("case", "verify", *export(studio, tmp_path, "m")).stdout


def test_a_case_file_larger_than_a_grpc_message(client, studio, tmp_path):
    client.create("m", "log-only")
    for number in range(1, 71):
        client.append("m", act(0, number, {"data": {"text": "x" * 60_000}}))
    client.append("m", resign(0, 71))
    case, *key = export(studio, tmp_path, "m")
    assert case.stat().st_size > 5 << 20
    assert (
        b"".join(page.data for page in client.ExportCase(match="m"))[:99] == case.read_bytes()[:99]
    )
    shown = verified(case, *key)
    assert (shown["events"], shown["log_only"]) == (71, True)


def test_a_file_that_was_saved_again_is_told_from_a_forgery(studio, tmp_path):
    studio.store(chess("m", FOOLS_MATE))
    case, flag, key = export(studio, tmp_path, "m")
    sound = case.read_bytes()
    for changed, reason in [
        (sound.replace(b"\n", b"\r\n"), "line ends were changed"),
        (b"\xef\xbb\xbf" + sound, "byte order mark"),
        (sound[:-200], "cut short"),
        (sound.replace(b"IMPORTED", b"LIVE"), "changed after it was signed"),
        (base64.b64encode(sound), "does not start as a case file"),
    ]:
        case.write_bytes(changed)
        assert reason in run("case", "verify", case, flag, key, status=1).stdout
    assert "no public key" in run("case", "verify", case, flag, case, status=2).stderr
