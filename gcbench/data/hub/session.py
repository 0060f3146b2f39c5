"""The client's connection to the hub, which waits out passing faults and tells them from lasting ones."""

import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
from huggingface_hub import get_session, set_client_factory
from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]

from gcbench.data.hub.outcomes import Outcome, finish, summary

WAITS = (0.5, 1, 2, 4, 8, 16)  # seconds before each retry, unless the hub names a time
RETRIES_WITHOUT_ROUTE = 2  # enough for a hiccup, and no long delay on a machine that is always offline
LONGEST_WAIT = 300


def use_patient_session(deadline: float) -> None:
    """huggingface_hub retries only some of its requests, and reports a busy hub as a missing file."""
    session = PatientSession(deadline, get_session().event_hooks)
    set_client_factory(lambda: session)


class PatientSession(httpx2.Client):
    def __init__(self, deadline: float, event_hooks: Mapping[str, list[Any]]) -> None:
        super().__init__(event_hooks=event_hooks, follow_redirects=True)
        self.deadline = deadline
        self.has_route = False
        # A timer besides the timeouts, which leave out the look-up of a name and start anew for each address.
        self.silence = threading.Timer(deadline, self._give_up, [f"the hub gave no answer in {deadline:g} s"])
        self.silence.start()

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        request.extensions["timeout"] = httpx2.Timeout(self.deadline).as_dict()
        request.extensions["trace"] = self._notice_route
        waits = iter(WAITS)
        while True:
            asked = None
            try:
                response = super().send(request, **options)
            except httpx2.TransportError as error:
                fault = f"the hub cannot be reached ({summary(error)})"
            else:
                self.silence.cancel()
                if response.status_code not in (408, 429) and not response.is_server_error:
                    return response
                response.close()
                fault = f"the hub answers {response.status_code} {response.reason_phrase}"
                asked = _asked_wait(response.headers)
            wait = next(waits, None)
            if wait is None or (not self.has_route and WAITS.index(wait) >= RETRIES_WITHOUT_ROUTE):
                self._give_up(fault)
            elif asked is not None and asked > LONGEST_WAIT:
                self._give_up(f"{fault}, and asks for a wait of {asked:.0f} s")
            else:
                wait = wait if asked is None else asked
                if self.has_route:
                    print(f"{fault}; trying again in {wait:.3g} s", file=sys.stderr)
                time.sleep(wait)

    def _notice_route(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith("send_request_headers.started") and details["request"].method != b"CONNECT":
            self.has_route = True  # to the hub itself, and not just to a proxy

    def _give_up(self, cause: str) -> None:
        finish(Outcome.BROKEN if self.has_route else Outcome.UNAVAILABLE, cause)


def _asked_wait(headers: httpx2.Headers) -> float | None:
    """Retry-After holds seconds or a date. The hub's own limiter sends RateLimit."""
    after = headers.get("Retry-After", "").strip()
    if after.isdecimal():
        return int(after)
    with suppress(ValueError):
        return max(parsedate_to_datetime(after).timestamp() - time.time(), 0)
    limit = parse_ratelimit_headers(headers)
    return limit.reset_in_seconds if limit and limit.remaining == 0 else None
