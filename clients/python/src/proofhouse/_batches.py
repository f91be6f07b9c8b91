"""Splits attempts into batches, and reads each result of a batch once, however often the connection drops."""

import asyncio
import json
import math
import uuid
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

from ._service import Service
from ._types import Attempt, ProofhouseError, Result, Timeout, parse_result, refused

# Far less than the service takes, so that little runs on for nobody if this process is killed.
MAX_ATTEMPTS = 1000
MAX_BYTES = 16 << 20
PAUSE_AFTER_A_DROP = 0.5
FIELDS = ("statement", "challenge", "proof", "solution", "files", "bound", "timeout")

Deliver = Callable[[Result], Awaitable[None]]


@dataclass
class Batch:
    start: int
    attempts: list[Attempt] = field(default_factory=list)
    encoded: list[str] = field(default_factory=list)
    size: int = 0
    read: int = 0

    async def run(self, service: Service, timeout: Timeout, deliver: Deliver) -> None:
        body = f'{{"timeout":{json.dumps(timeout)},"attempts":[{",".join(self.encoded)}]}}'
        headers = {"Idempotency-Key": str(uuid.uuid4()), "Content-Type": "application/json"}
        try:
            lines = await service.patiently(
                lambda: service.open("POST", "/api/v1/attempts", content=body, headers=headers)
            )
        except ProofhouseError as error:
            if error.status != 413 or len(self.attempts) > 1:
                raise
            return await deliver(refused(self.attempts[0], self.start, str(error)))

        location = lines.headers["location"]
        try:
            while not await self._read(lines, location, deliver):
                await asyncio.sleep(PAUSE_AFTER_A_DROP)
                lines = await service.patiently(
                    lambda: service.open("GET", location, params={"after": self.read})
                )
        finally:
            if self.read < len(self.attempts):
                with suppress(httpx.HTTPError):
                    await service.http.post(f"{location}/cancel", timeout=5)

    async def _read(self, lines: httpx.Response, location: str, deliver: Deliver) -> bool:
        """Returns whether the last result has come. Only a line feed ends a line, and one that lacks it was cut off."""
        unread = b""
        try:
            async for chunk in lines.aiter_bytes():
                *whole, unread = (unread + chunk).split(b"\n")
                for line in map(json.loads, whole):
                    self.read += 1
                    index = line["index"]
                    await deliver(parse_result(line, self.attempts[index], self.start + index, location))
        except httpx.TransportError:
            pass
        finally:
            await lines.aclose()
        return self.read == len(self.attempts)


def _is_missing(value: object) -> bool:
    """A NaN is how a data frame says so."""
    return value is None or isinstance(value, float) and math.isnan(value)


def _encode(attempt: Attempt) -> str:
    """The label stays here, so it may be any object."""
    return json.dumps(
        {name: attempt[name] for name in FIELDS if not _is_missing(attempt.get(name))}, default=str
    )


def split(attempts: Iterable[Attempt]) -> Iterator[Batch]:
    batch = Batch(0)
    for index, attempt in enumerate(attempts):
        encoded = _encode(attempt)
        if batch.attempts and (len(batch.attempts) == MAX_ATTEMPTS or batch.size + len(encoded) > MAX_BYTES):
            yield batch
            batch = Batch(index)
        batch.attempts.append(attempt)
        batch.encoded.append(encoded)
        batch.size += len(encoded)
    if batch.attempts:
        yield batch
