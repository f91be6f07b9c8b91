import asyncio
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from typing import Any, final

from tqdm.auto import tqdm

from ._batches import MAX_ATTEMPTS, split
from ._service import Service
from ._types import Attempt, ProofhouseError, Result, Timeout

# The next keeps the workers busy while the last attempts of one end.
BATCHES_AT_ONCE = 2


@final
class AsyncClient:
    """A service, for asyncio.

    `server` and `token` default to PROOFHOUSE_SERVER and PROOFHOUSE_TOKEN, and then to what `proofhouse login`
    has kept. `patience` is for how many seconds the service may be away before a call fails.
    """

    def __init__(self, server: str | None = None, token: str | None = None, *, patience: float = 600) -> None:
        self._service = Service(server, token, patience)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._service.http.aclose()

    async def check(
        self,
        statement: str | None = None,
        proof: str | None = None,
        *,
        challenge: str | None = None,
        solution: str | None = None,
        bound: str | None = None,
        timeout: Timeout = None,
    ) -> Result:
        """Checks one attempt."""
        attempt = {"statement": statement, "proof": proof, "challenge": challenge, "solution": solution}
        [result] = await self.check_all([attempt | {"bound": bound}], timeout=timeout, progress=False)
        return result

    async def check_all(
        self, attempts: Iterable[Attempt], *, timeout: Timeout = None, progress: bool | None = None
    ) -> list[Result]:
        """The results, in the order of the attempts. By default, a terminal or a notebook shows a bar."""
        attempts, results = list(attempts), []
        with tqdm(
            total=len(attempts), unit="attempt", disable=None if progress is None else not progress
        ) as bar:
            async with aclosing(self.stream(attempts, timeout=timeout)) as stream:
                async for result in stream:
                    results.append(result)
                    bar.update()
        return sorted(results, key=lambda result: result.index)

    async def stream(
        self, attempts: Iterable[Attempt], *, timeout: Timeout = None
    ) -> AsyncGenerator[Result, None]:
        """Each result as it ends. Closing this early cancels the attempts that are left."""
        batches = split(attempts)
        # A sender ends with None, or with its failure.
        news: asyncio.Queue[Result | Exception | None] = asyncio.Queue(MAX_ATTEMPTS)

        async def send() -> None:
            try:
                for batch in batches:
                    await batch.run(self._service, timeout, news.put)
                await news.put(None)
            except Exception as error:  # noqa: BLE001 - the reader raises it
                await news.put(error)

        senders = [asyncio.create_task(send()) for _ in range(BATCHES_AT_ONCE)]
        try:
            for _ in senders:
                while isinstance(item := await news.get(), Result):
                    yield item
                if item is not None:
                    raise item
        finally:
            for sender in senders:
                sender.cancel()
            await asyncio.wait(senders)

    async def submit(self, result: Result) -> dict[str, Any]:
        """Submits an accepted attempt at a catalog's statement. Once it counts in the table, its text is public.

        Returns the submission, once that is done.
        """
        if not result.accepted:
            raise ProofhouseError("only an accepted attempt can be submitted")
        submission = await self._service.json("POST", f"{result.location}/submit")
        while submission["state"] != "done":
            submission = await self._service.json("GET", f"/api/v1/submissions/{submission['id']}?wait=60")
        return dict(submission)

    async def statements(
        self, *, status: str | None = None, search: str | None = None
    ) -> list[dict[str, Any]]:
        """The catalog's statements. `search` is a part of the id."""
        items: list[dict[str, Any]] = []
        query = {"status": status or "", "q": search or "", "limit": "1000", "cursor": ""}
        while True:
            page = await self._service.json("GET", "/api/v1/statements", params=query)
            items += page["items"]
            if page["next"] is None:
                return items
            query["cursor"] = page["next"]
