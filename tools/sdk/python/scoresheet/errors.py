"""Every failure of a call is a ScoresheetError."""

import grpc

from .v1 import error_pb2

_Code = grpc.StatusCode


class ScoresheetError(Exception):
    """`reason` is the server's, such as "NUMBER_GAP", or None if the failure is not its refusal."""

    def __init__(
        self, message: str, code: grpc.StatusCode, detail: error_pb2.Error | None = None
    ) -> None:
        super().__init__(message, code, detail)
        self.message = message
        self.code = code
        self.detail = detail
        self.reason: str | None = None
        if detail is not None and detail.reason in error_pb2.Reason.values()[1:]:
            self.reason = error_pb2.Reason.Name(detail.reason).removeprefix("REASON_")

    def __str__(self) -> str:
        return self.message


class Refused(ScoresheetError):
    """The rules refuse the event, or the match is over. The message is fit for the player."""


class InvalidRequest(ScoresheetError):
    """A field, a profile or a cursor is wrong, or past a limit."""


class NotFound(ScoresheetError):
    """There is no such game, match or name."""


class Conflict(ScoresheetError):
    """Another writer has used the id or the number, or the match has moved on."""


class NotAllowed(ScoresheetError):
    """This token, sender or viewer may not do that."""


class Unauthenticated(ScoresheetError):
    """The token is missing, wrong or expired, and no better one could be had."""


class Unavailable(ScoresheetError):
    """The server is down, slow or overloaded. A write may have been stored."""


_BY_REASON: dict[str, type[ScoresheetError]] = {
    "ILLEGAL_EVENT": Refused,
    "MATCH_FINISHED": Refused,
    "NUMBER_GAP": Conflict,
    "LIMIT_EXCEEDED": InvalidRequest,
    "OVERLOADED": Unavailable,
}
_BY_CODE: dict[grpc.StatusCode, type[ScoresheetError]] = {
    _Code.INVALID_ARGUMENT: InvalidRequest,
    _Code.OUT_OF_RANGE: InvalidRequest,
    _Code.NOT_FOUND: NotFound,
    _Code.ALREADY_EXISTS: Conflict,
    _Code.ABORTED: Conflict,
    _Code.PERMISSION_DENIED: NotAllowed,
    _Code.UNAUTHENTICATED: Unauthenticated,
    _Code.UNAVAILABLE: Unavailable,
    _Code.DEADLINE_EXCEEDED: Unavailable,
}


def may_have_run(failure: ScoresheetError) -> bool:
    """False if the server refused the call, or gRPC had no connection to send it on."""
    unsent = ("failed to connect to all addresses", "DNS resolution failed", "errors resolving")
    unknown = isinstance(failure, Unavailable) and failure.reason != "OVERLOADED"
    return unknown and not failure.message.startswith(unsent)


def from_detail(detail: error_pb2.Error) -> ScoresheetError:
    """For a refusal that comes in a reply, in place of a result."""
    code = next((code for code in _Code if code.value[0] == detail.code), _Code.UNKNOWN)
    reason = ScoresheetError(detail.message, code, detail).reason
    kind = _BY_REASON.get(reason or "", _BY_CODE.get(code, ScoresheetError))
    return kind(detail.message, code, detail)


def from_rpc(failure: grpc.RpcError) -> ScoresheetError:
    for name, value in failure.trailing_metadata() or ():
        if name == "scoresheet-error-bin":
            return from_detail(error_pb2.Error.FromString(value))
    code, message = failure.code(), failure.details() or ""
    if code == _Code.RESOURCE_EXHAUSTED and "larger than max" in message:  # gRPC's own refusal.
        reason = error_pb2.REASON_LIMIT_EXCEEDED
        return from_detail(error_pb2.Error(code=code.value[0], reason=reason, message=message))
    # A server that goes away in mid-call shows up under any of three codes, and a proxy that gives
    # up on a stream resets it.
    reset = code == _Code.INTERNAL and "RST_STREAM" in message
    if reset or code in (_Code.CANCELLED, _Code.UNKNOWN):
        code = _Code.UNAVAILABLE
    return _BY_CODE.get(code, ScoresheetError)(message, code)
