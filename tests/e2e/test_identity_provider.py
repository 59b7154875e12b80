"""Tokens as an identity provider signs them (RFC 9068), checked against its JWK Set (RFC 7517)."""

import json

import jwt
import pytest
from cli import run
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from databases import wait_until
from jwt.algorithms import ECAlgorithm, RSAAlgorithm
from test_tokens import b64, hs256, takes, why_bad
from tokens import KeyedServer, bearing, claims

ISSUER = "https://login.example/studio"
RSA_KEY = rsa.generate_private_key(65537, 2048)


def jwk(key, **members):
    if isinstance(key, rsa.RSAPrivateKey):
        return json.loads(RSAAlgorithm.to_jwk(key.public_key())) | members
    size, point = (key.curve.key_size + 7) // 8, key.public_key().public_numbers()
    x, y = (b64(number.to_bytes(size, "big")) for number in (point.x, point.y))
    return {"kty": "EC", "crv": f"P-{key.curve.key_size}", "x": x, "y": y} | members


def publish(server, *keys):
    (server.keys / ".next").write_text(json.dumps({"keys": keys}, indent=2))
    (server.keys / ".next").rename(server.keys / "jwks.json")


def trusting(folder, *options, keys=None):
    server = KeyedServer(folder, "--token-issuer", ISSUER, *options)
    publish(server, *(keys or [jwk(RSA_KEY, kid="1", use="sig")]))
    return server


def issued(key=RSA_KEY, algorithm="RS256", **changes):
    body = claims("support", iss=ISSUER) | changes
    body = {name: value for name, value in body.items() if value is not None}
    return jwt.encode(body, key, algorithm, headers={"typ": "at+jwt", "kid": "1"})


def test_a_header_is_judged_as_the_standards_say(tmp_path):
    with KeyedServer(tmp_path) as server:

        def signed(**header):
            return hs256({"alg": "HS256"} | header, claims("admin"), server.secret.encode())

        for kind in ("JWT", "jwt", "at+jwt", "application/AT+JWT"):
            assert takes(server, signed(typ=kind)), kind
        assert takes(server, server.token("admin", employee=2**70, score=1.5e300, note="\0"))
        assert "`typ`" in why_bad(server, signed(typ="logout+jwt"))
        assert "`crit`" in why_bad(server, signed(crit=["b64"], b64=False))
        assert "`alg` must be one of HS256" in why_bad(server, signed(alg="EdDSA"))
        assert "is RS256, and this server has no such key" in why_bad(server, issued())
        for length in range(1, 43):
            why_bad(server, signed()[:-length])


@pytest.mark.parametrize("length", [64, 65, 2048])
def test_a_secret_may_be_long(tmp_path, length):
    server = KeyedServer(tmp_path)
    server.secret = "s" * length
    server.secret_file.write_text(server.secret)
    with server:
        assert takes(server, server.token("admin"))


def test_support_signs_in_through_the_provider_beside_the_studios_own_tokens(tmp_path):
    with trusting(tmp_path) as server:
        assert bearing(server.channel, issued(sub="sam")).GetCaller().subject == "sam"
        for issuer in (None, f"{ISSUER}/", "https://login.example/rival", [ISSUER]):
            assert f'`iss` must be "{ISSUER}"' in why_bad(server, issued(iss=issuer))
        assert takes(server, server.token("backend"))
        assert "`iss`" in why_bad(server, server.token("backend", iss="https://other.example"))


def test_each_key_of_a_set_has_one_algorithm_and_the_unusable_are_skipped(tmp_path):
    curves = {"ES256": ec.SECP256R1(), "ES384": ec.SECP384R1(), "ES512": ec.SECP521R1()}
    keys = {algorithm: ec.generate_private_key(curve) for algorithm, curve in curves.items()}
    weak, for_encryption = (
        rsa.generate_private_key(65537, 1024),
        ec.generate_private_key(curves["ES256"]),
    )
    unusable = [{"kty": "OKP", "crv": "Ed25519", "x": "AA"}, {"kty": "RSA"}, {"kty": "EC"}, 7]
    unusable += [jwk(weak), jwk(for_encryption, use="enc"), jwk(RSA_KEY, alg="HS256")]
    usable = [*map(jwk, keys.values()), jwk(RSA_KEY, alg="PS256"), jwk(RSA_KEY)]
    with trusting(tmp_path, keys=unusable + usable) as server:
        for algorithm, key in [*keys.items(), ("PS256", RSA_KEY), ("RS256", RSA_KEY)]:
            assert takes(server, issued(key, algorithm)), algorithm
        for key, algorithm in [(RSA_KEY, "RS512"), (weak, "RS256"), (for_encryption, "ES256")]:
            why_bad(server, issued(key, algorithm))


def test_the_provider_rotates_its_keys_and_only_the_old_ones_tokens_end(tmp_path):
    old, new = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    with trusting(tmp_path, keys=[jwk(old), jwk(RSA_KEY)]) as server:
        server.as_("backend").create("m")
        follower = bearing(server.channel, issued()).StreamMatch(match="m", follow=True)
        next(follower)
        assert takes(server, issued(old, "ES256"))
        publish(server, jwk(RSA_KEY, kid="renamed"), jwk(new))
        wait_until(lambda: takes(server, issued(new, "ES256")))
        assert not takes(server, issued(old, "ES256"))
        server.as_("backend").append("m", {"number": 1, "end": {"reason": "END_REASON_RESIGNED"}})
        assert next(follower).events


@pytest.mark.parametrize(
    ("option", "holding"),
    [
        ("https://studio.example/roles", lambda roles: {"https://studio.example/roles": roles}),
        ("/realm_access/roles", lambda roles: {"realm_access": {"roles": roles}}),
    ],
)
def test_the_role_may_be_one_of_a_list_in_another_claim(tmp_path, option, holding):
    with trusting(tmp_path, "--token-role-claim", option) as server:
        token = issued(role="admin", **holding(["wiki", "support"]))
        methods = bearing(server.channel, token).GetCaller().methods
        assert ("OpenDispute" in methods, "Prune" in methods) == (True, False)
        for changes in ({}, holding([]), holding(["wiki"]), holding(["support", "admin"])):
            assert f"`{option}`" in why_bad(server, issued(**changes))
        assert takes(server, server.token("backend"))


def test_the_audience_is_the_operators_choice(tmp_path):
    audience = "api://scoresheet-eu"
    with trusting(tmp_path, "--token-audience", audience) as server:
        assert takes(server, issued(aud=["account", audience]))
        assert audience in why_bad(server, issued())
        sign = ["token", "--key", server.secret_file, "--role", "backend", "--audience", audience]
        backend = bearing(server.channel, run(*sign).stdout.strip())
        backend.create("m")
        assert takes(server, backend.IssueToken(match="m").token)


def test_a_bad_set_or_option_stops_the_start(tmp_path):
    server = KeyedServer(tmp_path)
    serve = ["serve", "--data", server.data, "--listen", "127.0.0.1:0", "--http", "off"]
    keyed = [*serve, "--token-keys", server.keys]
    private = json.loads(ECAlgorithm.to_jwk(ec.generate_private_key(ec.SECP256R1())))
    for text, cause in [
        ("<html>", "not valid JSON"),
        (json.dumps({"issuer": ISSUER}), "jwks_uri"),
        (json.dumps({"keys": []}), "no signing key"),
        (json.dumps({"keys": [private]}), "private"),
        (json.dumps({"keys": [{"kty": "oct", "k": "A" * 43}]}), "secret"),
    ]:
        (server.keys / "login.jwks").write_text(text)
        said = run(*keyed, "--token-issuer", ISSUER, status=2).stderr
        assert ("login.jwks" in said, cause in said) == (True, True), said
    assert "needs --token-issuer" in run(*keyed, status=2).stderr
    for option in ("--token-issuer", "--token-audience", "--token-role-claim"):
        assert f"{option} needs" in run(*serve, option, "x", status=2).stderr
