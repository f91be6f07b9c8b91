from collections import defaultdict
from collections.abc import Iterable
from math import comb
from statistics import fmean

from ._types import Result


def pass_at_k(results: Iterable[Result], k: int = 1) -> float:
    """The chance that one of `k` attempts at a problem is accepted, as a mean over the problems.

    Attempts with the same `statement` and `challenge` are at one problem. One that was not judged has failed.
    """
    problems: dict[str, list[bool]] = defaultdict(list)
    for result in results:
        problem = repr((result.attempt.get("statement"), result.attempt.get("challenge")))
        problems[problem].append(result.accepted)
    fewest = min(map(len, problems.values()), default=0)
    if not 1 <= k <= fewest:
        raise ValueError(f"k must be between 1 and the fewest attempts that a problem has, which is {fewest}")
    return fmean(1 - comb(tries.count(False), k) / comb(len(tries), k) for tries in problems.values())
