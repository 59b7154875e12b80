"""Which tokens a server takes, for how long, and how often."""

import base64
import hashlib
import hmac
import json
import os
import queue
import random
import re
import ssl
import subprocess
import time
import urllib.error
import urllib.request

import grpc
import jwt
import pytest
from cli import Cli, run
from client import move, refusal
from harness import PATIENCE_S
from tokens import KeyedServer, bearing, claims

P256 = ["EC", "-pkeyopt", "ec_paramgen_curve:P-256"]


@pytest.fixture
def keyed(tmp_path):
    with KeyedServer(tmp_path) as server:
        server.as_("backend").create("m")
        yield server


def openssl(*arguments):
    subprocess.run(["openssl", *arguments], check=True, capture_output=True)


def make_pair(folder, kind):
    private, public = folder / "private.pem", folder / "public.pem"
    openssl("genpkey", "-algorithm", *kind, "-out", private)
    openssl("pkey", "-in", private, "-pubout", "-out", public)
    return private, public


def b64(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def hs256(header, body, secret):
    """Signs what PyJWT would refuse to."""
    signed = f"{b64(json.dumps(header).encode())}.{b64(json.dumps(body).encode())}"
    return f"{signed}.{b64(hmac.digest(secret, signed.encode(), hashlib.sha256))}"


def why_bad(server, token):
    return refusal("UNAUTHENTICATED", "BAD_TOKEN", bearing(server.channel, token).GetCaller).message


def takes(server, token):
    try:
        bearing(server.channel, token).GetCaller()
    except grpc.RpcError:
        return False
    return True


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def post(url, call, token, request, context=None):
    """The HTTP status and the JSON of a Connect call."""
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    ask = urllib.request.Request(
        f"{url}/scoresheet.v1.{call}", json.dumps(request).encode(), headers
    )
    try:
        with urllib.request.build_opener(*handlers).open(ask, timeout=PATIENCE_S) as answer:
            return answer.status, json.load(answer)
    except urllib.error.HTTPError as failure:
        return failure.code, json.load(failure)


def test_a_caller_is_told_who_it_is(keyed):
    me = keyed.as_("player", seat=1, exp=4e9, aud=["shop", "scoresheet"], iss="any").GetCaller()
    assert (me.has_keys, me.subject, me.match, me.seat) == (True, "the-player", "m", 1)
    assert (me.expires_at.seconds, me.issues_tokens) == (4e9, False)


def test_without_keys_every_caller_is_the_owner(client):
    me = client.GetCaller()
    assert (me.has_keys, me.issues_tokens, me.HasField("expires_at")) == (False, False, False)
    client.create("m")
    refusal("INVALID_ARGUMENT", "INVALID_REQUEST", lambda: client.IssueToken(match="m"))


def test_expired_unsigned_altered_and_foreign_tokens_are_refused(keyed):
    expired = keyed.as_("admin", exp=int(time.time()) - 1)
    refusal("UNAUTHENTICATED", "TOKEN_EXPIRED", expired.GetCaller)
    good = keyed.token("player")
    assert takes(keyed, good)
    header, _, signature = good.split(".")
    promoted = f"{header}.{keyed.token('admin').split('.')[1]}.{signature}"
    unsigned = jwt.encode(claims("admin"), None, "none")
    foreign = jwt.encode(claims("admin"), "x" * 64, "HS256")
    assert "not signed" in why_bad(keyed, unsigned)
    assert "4 KiB" in why_bad(keyed, keyed.token("admin", padding="x" * 4000))
    for token in (promoted, unsigned + signature, foreign, good[: good.rindex(".")], good + "A"):
        why_bad(keyed, token)
    for place, letter in enumerate(good):
        why_bad(keyed, good[:place] + ("B" if letter == "A" else "A") + good[place + 1 :])
    assert takes(keyed, good)
    assert signature not in keyed.log.read_text()


def test_malformed_tokens_are_refused(keyed):
    secret = keyed.secret.encode()
    for header in ({}, [], 1, {"alg": 1}, {"alg": None}, {"alg": "ES256"}, {"alg": "RS256"}):
        why_bad(keyed, hs256(header, claims("admin"), secret))
    for body in ([], "admin", None, {}):
        why_bad(keyed, hs256({"alg": "HS256"}, body, secret))
    dice = random.Random(1)
    for _ in range(100):
        why_bad(keyed, ".".join(b64(dice.randbytes(dice.randrange(8))) for _ in range(3)))


def test_a_wrong_claim_is_named(keyed):
    cases = [
        ("admin", "exp", [None, "soon", time.time() * 1000, -1]),
        ("admin", "aud", [None, "shop", ["shop"]]),
        ("admin", "nbf", [time.time() + 300]),
        ("admin", "rate", [0, 2**32]),
        ("support", "sub", [None, "", 7, "x" * 257]),
        ("player", "seat", [None, -1, 64, "0", 0.5]),
        ("player", "match", [None, "a b"]),
        ("spectator", "seat", [0]),
        ("spectator", "match", ["", ["m"]]),
        ("spectator", "games", [None, [], "", [""], [7], {"chess": "chess"}]),
        ("backend", "games", [[], [""]]),
        ("backend", "read_only", ["true", 1]),
    ]
    for role, claim, values in cases:
        for value in values:
            assert f"`{claim}`" in why_bad(keyed, keyed.token(role, **{claim: value})), value
    assert "`role`" in why_bad(keyed, keyed.token("owner"))


@pytest.mark.parametrize(("algorithm", "kind"), [("ES256", P256), ("RS256", ["RSA"])])
def test_keys_are_rotated_without_a_restart(keyed, tmp_path, algorithm, kind):
    private, public = make_pair(tmp_path, kind)
    old, new = (
        keyed.token("spectator"),
        jwt.encode(claims("spectator"), private.read_text(), algorithm),
    )
    follower = bearing(keyed.channel, old).StreamMatch(match="m", follow=True)
    next(follower)
    assert not takes(keyed, new)

    public = public.rename(keyed.keys / "2026-02.pem")
    eventually(lambda: takes(keyed, new))
    assert takes(keyed, old)
    ours = run("token", "--key", private, "--role", "analyst").stdout.strip()
    assert takes(keyed, ours)
    assert (
        jwt.decode(ours, public.read_text(), [algorithm], audience="scoresheet")["role"]
        == "analyst"
    )
    why_bad(keyed, hs256({"alg": "HS256"}, claims("admin"), public.read_bytes()))

    (keyed.keys / "broken.pem").write_text("not a key")
    keyed.secret_file.unlink()
    assert "withdrawn" in refusal("UNAUTHENTICATED", "BAD_TOKEN", lambda: next(follower)).message
    assert (takes(keyed, old), takes(keyed, new)) == (False, True)
    eventually(lambda: "broken.pem" in keyed.log.read_text())


def test_a_server_whose_last_key_is_gone_lets_nobody_in(keyed):
    token = keyed.token("admin")
    keyed.secret_file.unlink()
    eventually(lambda: not takes(keyed, token))
    why_bad(keyed, "")


def test_a_bad_key_stops_the_start(tmp_path):
    private, _ = make_pair(tmp_path, P256)
    p256 = private.read_text()
    _, weak = make_pair(tmp_path, ["RSA", "-pkeyopt", "rsa_keygen_bits:1024"])
    cases = [
        ("notes.txt", "x" * 40, "holds no .pem or .secret"),
        ("k.secret", "hunter2\n", "at least 32 bytes"),
        ("k.secret", weak.read_text(), "one line"),
        ("k.pem", "x" * 40, "expected a PEM"),
        ("k.pem", weak.read_text(), "2048 bits"),
        ("k.pem", p256, "its public half"),
    ]
    for i, (name, text, complaint) in enumerate(cases):
        (keys := tmp_path / str(i)).mkdir()
        (keys / name).write_text(text)
        serve = ["serve", "--data", tmp_path / "data", "--listen", "127.0.0.1:0", "--http", "off"]
        assert complaint in run(*serve, "--token-keys", keys, status=2).stderr


def test_idle_streams_and_long_polls_end_with_their_token(keyed):
    player = keyed.as_("player", exp=time.time() + 2)
    follower = player.StreamMatch(match="m", follow=True)
    requests = queue.Queue()
    requests.put({"appends": [{"match": "m", "events": [move(0, 1, "e4")]}]})
    writer = player.AppendStream(iter(requests.get, None))
    assert next(writer).results[0].HasField("stored")
    assert not player.ListEvents(match="m", after=1, wait_ms=60_000).events
    for stream in (follower, writer):
        refusal("UNAUTHENTICATED", "TOKEN_EXPIRED", lambda s=stream: list(s))
    requests.put(None)


def test_each_token_has_its_own_rate_limit(tmp_path):
    with KeyedServer(tmp_path, "--rate", "player=1") as server:
        greedy, other = server.as_("player"), server.as_("player")
        list(greedy.AppendStream([{"appends": [{"match": "m"}] * 500}]))
        error = refusal("RESOURCE_EXHAUSTED", "OVERLOADED", greedy.GetCaller)
        assert "1 calls a second" in error.message
        other.GetCaller()
        trusted = server.as_("player", rate=1000)
        list(trusted.AppendStream([{"appends": [{"match": "m"}] * 500}]))
        trusted.GetCaller()


def test_a_token_holds_only_so_many_streams(keyed):
    token = keyed.token("spectator")
    watcher = bearing(keyed.channel, token)
    followers = [watcher.StreamMatch(match="m", follow=True) for _ in range(100)]
    for follower in followers:
        next(follower)
    assert "100 streams" in refusal("RESOURCE_EXHAUSTED", "OVERLOADED", watcher.GetCaller).message
    followers[0].cancel()
    eventually(lambda: takes(keyed, token))


def test_respelling_a_signature_gives_no_fresh_limit(keyed, tmp_path):
    private, public = make_pair(tmp_path, P256)
    public.rename(keyed.keys / "k.pem")
    same = claims("player", rate=1)
    first, second = (jwt.encode(same, private.read_text(), "ES256") for _ in range(2))
    assert first != second
    eventually(lambda: takes(keyed, first))
    list(bearing(keyed.channel, first).AppendStream([{"appends": [{"match": "m"}] * 500}]))
    refusal("RESOURCE_EXHAUSTED", "OVERLOADED", bearing(keyed.channel, second).GetCaller)


def test_a_backend_invites_a_player(keyed):
    expiry = int(time.time()) + 300
    backend = keyed.as_("backend", exp=expiry)
    assert backend.GetCaller().issues_tokens
    invite = backend.IssueToken(match="m", seat=0, subject="ann", lifetime_s=9999)
    assert invite.expires_at.seconds == expiry
    assert bearing(keyed.channel, invite.token).append("m", move(0, 1, "e4")).receipt.events == 1
    watcher = jwt.decode(
        backend.IssueToken(match="m").token, keyed.secret, ["HS256"], audience="scoresheet"
    )
    assert (watcher["role"], watcher["match"]) == ("spectator", "m")
    refusal("INVALID_ARGUMENT", "INVALID_REQUEST", lambda: backend.IssueToken(match="m", seat=2))
    refusal("NOT_FOUND", "UNKNOWN_MATCH", lambda: backend.IssueToken(match="none"))


def test_http_is_held_to_the_same_table(keyed):
    asked = {"match": "m", "viewer": {"auditor": {}}}

    def get_match(token):
        return post(keyed.url, "ReplayService/GetMatch", token, asked)

    assert get_match("")[0] == 401
    assert get_match(keyed.token("player", match="other"))[0] == 403
    seed = base64.b64encode(keyed.as_("backend").GetMatch(**asked).match.raw_seed).decode()
    for role, sees in (("player", False), ("support", True)):
        status, answer = get_match(keyed.token(role))
        assert (status, seed in json.dumps(answer)) == (200, sees)


def test_commands_take_a_token_from_an_option_or_the_environment(keyed):
    sign = ["token", "--key", keyed.secret_file, "--role"]
    token = run(*sign, "support", "--subject", "sam", "--ttl", "2d").stdout.strip()
    expiry = jwt.decode(token, keyed.secret, ["HS256"], audience="scoresheet")["exp"]
    assert expiry == pytest.approx(time.time() + 2 * 86400, abs=PATIENCE_S)
    cli = Cli("--server", keyed.address)
    assert len(cli.json("matches", "--token", token)) == 1
    assert len(cli.json("matches", env={**os.environ, "SCORESHEET_TOKEN": token})) == 1
    assert "SCORESHEET_TOKEN" in cli("matches", status=2).stderr
    assert token not in run("matches", "--help", env={"SCORESHEET_TOKEN": token}).stdout
    assert "`match`" in run(*sign, "player", status=2).stderr
    assert "--ttl" in run(*sign, "analyst", "--ttl", "5", status=2).stderr


def make_certificate(folder, kind=("ec", *P256[1:])):
    folder.mkdir()
    cert, key = folder / "cert.pem", folder / "key.pem"
    name = ["-subj", "/CN=scoresheet", "-addext", "subjectAltName=IP:127.0.0.1"]
    openssl("req", "-x509", "-newkey", *kind, "-nodes", *name, "-keyout", key, "-out", cert)
    return cert, key


def served_by(server):
    ports = [int(place.rpartition(":")[2]) for place in (server.address, server.url)]
    return {ssl.get_server_certificate(("127.0.0.1", port)) for port in ports}


@pytest.mark.parametrize("fault", ["weak key", "chain cut short", "expired"])
def test_a_bad_renewal_is_an_error_and_both_ports_keep_the_old_certificate(tmp_path, fault):
    cert, key = make_certificate(tmp_path / "live")
    old = cert.read_text()
    new_cert, new_key = make_certificate(
        tmp_path / "new", ["rsa:512" if fault == "weak key" else "rsa:2048"]
    )
    if fault == "chain cut short":
        new_cert.write_text(new_cert.read_text() + old[:200])
    if fault == "expired":
        openssl("x509", "-in", new_cert, "-signkey", new_key, "-days", "-1", "-out", new_cert)
    with KeyedServer(tmp_path, "--tls-cert", cert, "--tls-key", key) as server:
        new_key.rename(key)
        new_cert.rename(cert)
        eventually(lambda: re.search("cannot be used|get the renewed", server.log.read_text()))
        assert "get the renewed" not in server.log.read_text()
        assert served_by(server) == {old}


def test_a_renewed_certificate_is_served_without_a_restart(tmp_path):
    cert, key = make_certificate(tmp_path / "live")
    new_cert, new_key = make_certificate(tmp_path / "new")
    old, new = cert.read_text(), new_cert.read_text()
    with KeyedServer(tmp_path, "--tls-cert", cert, "--tls-key", key) as server:
        token = server.token("backend")
        trust_old = grpc.ssl_channel_credentials(old.encode())
        with grpc.secure_channel(
            server.address, trust_old, [("grpc.enable_http_proxy", 0)]
        ) as link:
            bearing(link, token).create("m")
            follower = bearing(link, token).StreamMatch(match="m", follow=True)
            next(follower)

            new_cert.rename(cert)
            eventually(lambda: "is not the key" in server.log.read_text())
            assert served_by(server) == {old}
            new_key.rename(key)
            eventually(lambda: served_by(server) == {new})

            request = {"match": "m", "events": [move(0, 1, "e4")]}
            trust_new = ssl.create_default_context(cadata=new)
            assert post(server.url, "LogService/Append", token, request, trust_new)[0] == 200
            assert next(follower).events
        Cli("--server", server.address, "--token", token, "--tls-ca", cert)("matches")


def test_tls_covers_grpc_and_http(tmp_path):
    cert, key = make_certificate(tmp_path / "tls")
    with KeyedServer(tmp_path, "--tls-cert", cert, "--tls-key", key) as server:
        token = server.token("backend")
        assert server.url.startswith("https://")
        trust = ssl.create_default_context(cafile=cert)
        create = {"spec": {"game": "chess"}}
        assert post(server.url, "LogService/CreateMatch", token, create, trust)[0] == 200
        cli = Cli("--server", server.address, "--token", token)
        assert len(cli.json("matches", "--tls-ca", cert)) == 1
        cli("matches", "--tls", status=2)  # The system's roots do not vouch for it.
        assert "--tls" in cli("matches", status=2).stderr

    wrong, _ = make_pair(tmp_path, P256)
    serve = ["serve", "--data", server.data, "--listen", "127.0.0.1:0", "--http", "off"]
    assert "is not the key" in run(*serve, "--tls-cert", cert, "--tls-key", wrong, status=2).stderr
    assert "go together" in run(*serve, "--tls-cert", cert, status=2).stderr
