"""Requests to a service. Each is tried until the service answers."""

import json
import os
import time
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import httpx
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_random_exponential

from ._types import ProofhouseError

T = TypeVar("T")

DEFAULT_SERVER = "http://127.0.0.1:8080"
# A stream has something every few seconds, but a busy service holds a new batch back for as long as it needs.
TIMEOUTS = httpx.Timeout(120, connect=15, pool=None)
BACK_OFF = wait_random_exponential(0.25, max=10)

# Reading the certificates takes as long as checking a small proof.
_tls = cache(httpx.create_ssl_context)
_have_answered: set[str] = set()


def _logins() -> dict[str, Any]:
    """What `proofhouse login` keeps."""
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))
    try:
        return dict(json.loads((folder / "proofhouse/logins.json").read_bytes()))
    except FileNotFoundError:
        return {}


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, ProofhouseError):
        return error.status is not None and (error.status in (408, 429) or error.status >= 500)
    return isinstance(error, httpx.TransportError) and not isinstance(error, httpx.UnsupportedProtocol)


def _error_of(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _pause(state: RetryCallState) -> float:
    error = _error_of(state)
    return BACK_OFF(state) + (isinstance(error, ProofhouseError) and error.retry_after or 0)


class Service:
    def __init__(self, server: str | None, token: str | None, patience: float) -> None:
        server = server or os.environ.get("PROOFHOUSE_SERVER") or _logins().get("server") or DEFAULT_SERVER
        self.url = server.rstrip("/")
        token = token or os.environ.get("PROOFHOUSE_TOKEN") or _logins().get("tokens", {}).get(self.url)
        headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        self.http = httpx.AsyncClient(base_url=self.url, headers=headers, timeout=TIMEOUTS, verify=_tls())
        self._patience = patience

    async def open(self, method: str, path: str, **options: Any) -> httpx.Response:
        """A successful answer whose body is still to be read. It is tried once."""
        response = await self.http.send(self.http.build_request(method, path, **options), stream=True)
        _have_answered.add(self.url)
        if response.is_success:
            return response
        await response.aread()
        is_a_problem = response.headers.get("content-type") == "application/problem+json"
        detail = response.json()["detail"] if is_a_problem else f"{self.url} answers {response.status_code}"
        wait = response.headers.get("retry-after", "")
        raise ProofhouseError(detail, response.status_code, int(wait) if wait.isdigit() else None)

    async def json(self, method: str, path: str, **options: Any) -> Any:
        async def call() -> Any:
            return json.loads(await (await self.open(method, path, **options)).aread())

        return await self.patiently(call)

    async def patiently(self, call: Callable[[], Awaitable[T]]) -> T:
        """Waits out an outage for a time, and a busy service for as long as it takes."""
        away_since: float | None = None

        def gives_up(state: RetryCallState) -> bool:
            nonlocal away_since
            error = _error_of(state)
            if (
                isinstance(error, httpx.ReadTimeout | httpx.WriteTimeout)
                or getattr(error, "status", None) == 429
            ):
                away_since = None
                return False
            away_since = away_since or time.monotonic()
            # An address that has never answered is more likely wrong than restarting.
            patience = self._patience if self.url in _have_answered else min(self._patience, 10)
            return time.monotonic() - away_since >= patience

        retrying = AsyncRetrying(
            retry=retry_if_exception(_may_pass), wait=_pause, stop=gives_up, reraise=True
        )

        async def once() -> T:
            return await call()

        try:
            return await retrying(once)
        except httpx.TransportError as error:
            raise ProofhouseError(f"cannot reach {self.url}: {error!r}") from error
