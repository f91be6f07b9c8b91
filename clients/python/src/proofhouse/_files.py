import json
from os import PathLike
from pathlib import Path
from typing import Any


def read_jsonl(path: str | PathLike[str]) -> list[dict[str, Any]]:
    """The attempts in a file that has a JSON object on each line."""
    saved = Path(path).read_bytes()
    attempts = []
    for number, line in enumerate(saved.decode(json.detect_encoding(saved), "replace").split("\n"), 1):
        if line.strip():
            try:
                attempt = json.loads(line)
            except json.JSONDecodeError as error:
                raise ValueError(f"line {number} of {path} is not JSON: {error.msg}") from None
            if not isinstance(attempt, dict):
                raise ValueError(f"line {number} of {path} is not a JSON object")
            attempts.append(attempt)
    return attempts
