"""How to reach a server, and which call takes a request."""

import ipaddress
import re
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import symbol_database
from google.protobuf.message import Message

_OPTIONS = [
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # A server whose machine died closes nothing. Pings find that out, also on a silent stream.
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_receive_message_length", 64 << 20),  # Figures may pass gRPC's default.
]


def _is_local(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or address.startswith("unix:")


def open_channel(
    api: Any, address: str, *, tls: bool, ca_file: str | Path | None, must_encrypt: bool
) -> Any:
    """`api` is grpc or grpc.aio."""
    if re.match("https?://", address):
        raise ValueError(f"{address!r} is a URL; give gRPC's HOST:PORT, such as 127.0.0.1:7420")
    local = _is_local(address)
    # A proxy named in the environment cannot reach this machine's loopback.
    options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not local))]
    if ca_file is None and not tls:
        if must_encrypt and not local:
            raise ValueError(
                f"the token would reach {address} unencrypted: pass tls, ca_file or plaintext"
            )
        return api.insecure_channel(address, options)
    roots = None if ca_file is None else Path(ca_file).read_bytes()
    # Given no roots, gRPC would trust the system's.
    if roots is not None and b"-----BEGIN CERTIFICATE-----" not in roots:
        raise ValueError(f"the CA file {ca_file} holds no PEM certificate")
    return api.secure_channel(address, grpc.ssl_channel_credentials(roots), options)


def metadata(token: str) -> tuple[tuple[str, str], ...]:
    if re.search("[^!-~]", token):
        raise ValueError("the token holds a space, a line break or a character that is not ASCII")
    return (("authorization", f"Bearer {token}"),) if token else ()


def route(request: type[Message]) -> tuple[str, Any, Any]:
    """The path of the call that takes `request`, with its serialiser and its parser."""
    for service in request.DESCRIPTOR.file.services_by_name.values():
        for method in service.methods:
            if method.input_type.full_name == request.DESCRIPTOR.full_name:
                reply = symbol_database.Default().GetSymbol(method.output_type.full_name)
                path = f"/{service.full_name}/{method.name}"
                return path, request.SerializeToString, reply.FromString
    raise TypeError(f"no call takes a {request.__name__}")
