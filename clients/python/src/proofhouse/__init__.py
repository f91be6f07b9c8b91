"""Check Rocq proofs in batches with a Proofhouse service, and score a prover."""

from ._blocking import Client
from ._client import AsyncClient
from ._files import read_jsonl
from ._scores import pass_at_k
from ._types import Attempt, Diagnostic, ProofhouseError, Result, TheoremResult, Timeout, Verdict

__all__ = [
    "AsyncClient",
    "Attempt",
    "Client",
    "Diagnostic",
    "ProofhouseError",
    "Result",
    "TheoremResult",
    "Timeout",
    "Verdict",
    "pass_at_k",
    "read_jsonl",
]
