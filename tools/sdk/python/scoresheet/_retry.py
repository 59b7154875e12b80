"""When to try again, and after how long."""

import logging
import random
import time

from .errors import ScoresheetError, Unavailable

_FIRST_PAUSE_S = 0.05
_LONGEST_PAUSE_S = 2.0

_log = logging.getLogger("scoresheet")


class Retries:
    """One call's attempts. Pauses double, with jitter, so that clients come back apart."""

    def __init__(self, patience: float, renewable: bool) -> None:
        self._patience = patience
        self._renewable = renewable
        self._renewed = False
        self._deadline: float | None = None
        self._range = _FIRST_PAUSE_S
        self.unanswered = 0  # Attempts that the server may have carried out.

    def pause_after(self, failure: ScoresheetError) -> float:
        """The seconds until the next attempt. It raises `failure` if there should be none."""
        expired = self._renewable and failure.reason == "TOKEN_EXPIRED"
        if not self._renewed and (expired or self._renewable and failure.reason == "BAD_TOKEN"):
            self._renewed = True
            return 0
        if not expired and not isinstance(failure, Unavailable):
            raise failure
        if self._deadline is None and self._patience > 0:
            _log.warning("Scoresheet is unavailable, and will be retried: %s", failure)
        self._deadline = self._deadline or time.monotonic() + self._patience
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise failure
        pause = random.SystemRandom().uniform(self._range / 2, self._range)  # Spares a game's seed.
        self._range = min(2 * self._range, _LONGEST_PAUSE_S)
        return min(pause, left)
