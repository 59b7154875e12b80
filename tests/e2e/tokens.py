"""A server with keys, and tokens minted as a studio would: with PyJWT."""

import secrets
import time

import grpc
import jwt
from client import Client
from harness import Server

ROLES = ["player", "spectator", "backend", "analyst", "support", "admin"]


def claims(role, **changes):
    """A player's are for seat 0 of match "m", and a spectator's for every game.

    A change to None leaves that claim out.
    """
    usual = {"aud": "scoresheet", "exp": int(time.time()) + 600, "role": role}
    usual |= {"sub": f"the-{role}", "jti": secrets.token_hex(4)}
    if role == "player":
        usual |= {"match": "m", "seat": 0}
    if role == "spectator":
        usual |= {"games": ["*"]}
    return {name: value for name, value in (usual | changes).items() if value is not None}


class _Bearer(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    def __init__(self, token):
        self.metadata = [("authorization", f"Bearer {token}")]

    def intercept_unary_unary(self, go_on, details, request):
        return go_on(details._replace(metadata=self.metadata), request)

    intercept_unary_stream = intercept_stream_stream = intercept_unary_unary


def bearing(channel, token):
    """A Client whose calls all carry `token`."""
    return Client(grpc.intercept_channel(channel, _Bearer(token)))


class KeyedServer(Server):
    """It trusts one shared secret, in the folder `keys`."""

    def __init__(self, folder, *options):
        self.keys = folder / "keys"
        self.keys.mkdir()
        self.secret = secrets.token_hex(32)
        self.secret_file = self.keys / "2026-01.secret"
        self.secret_file.write_text(self.secret + " \r\n")
        super().__init__(folder, "--token-keys", self.keys, *options)

    def token(self, role, **changes):
        return jwt.encode(claims(role, **changes), self.secret, "HS256")

    def as_(self, role, **changes):
        return bearing(self.channel, self.token(role, **changes))
