import asyncio
import sys
from collections.abc import Awaitable, Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from threading import Thread
from typing import Any, TypeVar

from ._client import AsyncClient
from ._types import Attempt, Result, Timeout

T = TypeVar("T")


class _Connection:
    """An `AsyncClient`, with an event loop on a thread of its own, since a notebook's thread has one already."""

    def __init__(self, client: AsyncClient) -> None:
        self.client = client
        self._latest: asyncio.Future[Any] | None = None
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, work: Awaitable[T]) -> T:
        async def tracked() -> T:
            self._latest = task = asyncio.ensure_future(work)
            return await task

        return asyncio.run_coroutine_threadsafe(tracked(), self._loop).result()

    def close(self) -> None:
        # Python stops the thread before it drops a stream that was left open.
        if self._thread.is_alive() and not sys.is_finalizing():
            asyncio.run_coroutine_threadsafe(self._wind_up(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def _wind_up(self) -> None:
        """After an interruption, what is under way gets to cancel its batches."""
        if self._latest is not None:
            self._latest.cancel()
            await asyncio.wait([self._latest])
        await self._loop.shutdown_asyncgens()
        await self.client.close()


class Client:
    """A service, with the calls of `AsyncClient` made blocking.

    It holds nothing open between calls, so threads can share it and it can be sent to other processes.
    """

    def __init__(self, server: str | None = None, token: str | None = None, *, patience: float = 600) -> None:
        self._connect = partial(AsyncClient, server, token, patience=patience)

    def _run(self, call: Callable[[AsyncClient], Awaitable[T]]) -> T:
        with closing(_Connection(self._connect())) as connection:
            return connection.run(call(connection.client))

    def check(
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
        return self._run(
            lambda client: client.check(
                statement, proof, challenge=challenge, solution=solution, bound=bound, timeout=timeout
            )
        )

    def check_all(
        self, attempts: Iterable[Attempt], *, timeout: Timeout = None, progress: bool | None = None
    ) -> list[Result]:
        """The results, in the order of the attempts. By default, a terminal or a notebook shows a bar."""
        attempts = list(attempts)
        return self._run(lambda client: client.check_all(attempts, timeout=timeout, progress=progress))

    def stream(
        self, attempts: Iterable[Attempt], *, timeout: Timeout = None
    ) -> Generator[Result, None, None]:
        """Each result as it ends. Closing this early cancels the attempts that are left."""
        with closing(_Connection(self._connect())) as connection:
            results = connection.client.stream(attempts, timeout=timeout)

            # Only a generator that was started within a loop is closed with it.
            async def following() -> Result | None:
                return await anext(results, None)

            while (result := connection.run(following())) is not None:
                yield result

    def submit(self, result: Result) -> dict[str, Any]:
        """Submits an accepted attempt at a catalog's statement. Once it counts in the table, its text is public.

        Returns the submission, once that is done.
        """
        return self._run(lambda client: client.submit(result))

    def statements(self, *, status: str | None = None, search: str | None = None) -> list[dict[str, Any]]:
        """The catalog's statements. `search` is a part of the id."""
        return self._run(lambda client: client.statements(status=status, search=search))
