from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["accepted", "rejected", "error", "cancelled"]

Attempt = Mapping[str, Any]
"""Has a `statement` or a `challenge`, a `proof` or a `solution`, and perhaps a `label`."""

Timeout = float | str | None
"""Seconds, or a text such as "20s"."""


class ProofhouseError(Exception):
    """The service has refused a request, or cannot be reached. A rejected proof is no error."""

    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


@dataclass(frozen=True)
class Diagnostic:
    message: str
    path: str | None = None
    """It is "proof" if the position is one in the attempt's script."""
    line: int | None = None
    """From 1."""
    column: int | None = None
    """In bytes, from 0."""
    goals: str | None = None


@dataclass(frozen=True)
class TheoremResult:
    statement: str
    name: str
    verdict: Verdict
    reason: str | None
    axioms: list[str]
    definitions: dict[str, str]
    """How the solution fills in each hole that the theorem is about."""
    diagnostics: list[Diagnostic]


@dataclass(frozen=True)
class Result:
    label: Any
    verdict: Verdict
    reason: str | None
    axioms: list[str]
    diagnostics: list[Diagnostic]
    seconds: float
    results: list[TheoremResult] = field(repr=False)
    attempt: Attempt = field(repr=False)
    index: int
    """The attempt's place among those that were given."""
    location: str | None = field(repr=False)
    """Its path on the service, if it got there."""

    @property
    def accepted(self) -> bool:
        return self.verdict == "accepted"


def _diagnostics(line: Mapping[str, Any]) -> list[Diagnostic]:
    return [
        Diagnostic(it["message"], it["path"], it["line"], it["column"], it["goals"])
        for it in line["diagnostics"]
    ]


def _theorem(line: Mapping[str, Any]) -> TheoremResult:
    return TheoremResult(
        statement=line["statement"],
        name=line["name"],
        verdict=line["verdict"],
        reason=line["reason"],
        axioms=line["axioms"],
        definitions={it["name"]: it["text"] for it in line["definitions"]},
        diagnostics=_diagnostics(line),
    )


def parse_result(line: Mapping[str, Any], attempt: Attempt, index: int, batch: str) -> Result:
    return Result(
        label=attempt.get("label"),
        verdict=line["verdict"],
        reason=line["reason"],
        axioms=line["axioms"],
        diagnostics=_diagnostics(line),
        seconds=line["seconds"],
        results=[_theorem(it) for it in line["results"]],
        attempt=attempt,
        index=index,
        location=f"{batch}/{line['index']}",
    )


def refused(attempt: Attempt, index: int, cause: str) -> Result:
    diagnostics = [Diagnostic(cause)]
    label = attempt.get("label")
    return Result(label, "rejected", "bad_submission", [], diagnostics, 0.0, [], attempt, index, None)
