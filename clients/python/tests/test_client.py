"""These run against a real service, which `tests/service/attempts/python.rs` starts."""

import asyncio
import os
import pickle
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from proofhouse import AsyncClient, Client, ProofhouseError, pass_at_k, read_jsonl

SUM = "Theorem sum : forall n, n + 0 = n.\nAdmitted.\n"
PROOF = "induction n; simpl; auto."
LOOP = "do 2000000000 do 2000000000 idtac."


def batches():
    headers = {"Authorization": f"Bearer {os.environ['PROOFHOUSE_TOKEN']}"}
    return httpx.get(f"{os.environ['PROOFHOUSE_SERVER']}/api/v1/attempts", headers=headers).json()["items"]


def test_the_example_prints_what_the_readme_shows(tmp_path):
    readme = (Path(__file__).parent.parent / "README.md").read_text()
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", readme, re.DOTALL))
    (tmp_path / "outputs.jsonl").write_text(blocks["json"])
    printed = subprocess.check_output([sys.executable, "-c", blocks["python"]], cwd=tmp_path, text=True)
    assert printed == blocks["text"]


def test_a_failure_has_its_place_and_a_success_can_be_submitted():
    client = pickle.loads(pickle.dumps(Client()))
    [statement] = client.statements(status="open", search="sums")
    failed = client.check(statement["id"], "intros n.\n  exact I.")
    [error] = failed.diagnostics
    assert (failed.reason, error.path, error.line, error.column) == ("compile_error", "proof", 2, 8)
    assert "n + 0 = n" in error.goals
    with pytest.raises(ProofhouseError, match="only an accepted"):
        client.submit(failed)
    assert client.submit(client.check(statement["id"], PROOF))["results"][0]["verdict"] == "accepted"


def test_dropped_connections_lose_no_result_and_repeat_none(capsys):
    attempts = [{"label": object(), "challenge": SUM, "proof": [PROOF, "fail."][n % 2]} for n in range(12)]
    before = len(batches())
    results = Client(os.environ["UNRELIABLE_SERVER"]).check_all(attempts, progress=True)
    assert [result.label for result in results] == [attempt["label"] for attempt in attempts]
    assert [result.accepted for result in results] == [True, False] * 6
    assert len(batches()) == before + 1
    assert "12/12" in capsys.readouterr().err
    assert (pass_at_k(results), pass_at_k(results, 7)) == (0.5, 1)
    with pytest.raises(ValueError, match="12"):
        pass_at_k(results, 13)


def test_any_number_can_be_sent_and_one_that_is_too_large_fails_alone():
    attempts = [{"label": n} for n in range(2500)]
    attempts[1200] |= {"challenge": SUM, "proof": " " * (65 << 20)}
    attempts[2400] |= {"challenge": SUM, "proof": PROOF, "solution": float("nan")}
    results = Client().check_all(attempts)
    assert [result.label for result in results] == list(range(2500))
    assert [result.index for result in results if result.accepted] == [2400]
    assert "64.0 MiB" in results[1200].diagnostics[0].message


def test_calls_can_run_side_by_side_and_within_an_event_loop():
    async def main():
        async with AsyncClient() as client:
            looping = client.check(challenge=SUM, proof=LOOP, timeout=1)
            results = await asyncio.gather(looping, client.check(challenge=SUM, proof=PROOF))
        return [*results, Client().check(challenge=SUM, proof=PROOF)]

    assert [result.reason for result in asyncio.run(main())] == ["time_limit", None, None]


def test_closing_a_stream_cancels_the_rest():
    stream = Client().stream({"challenge": SUM, "proof": proof} for proof in (LOOP, PROOF))
    assert next(stream).index == 1
    stream.close()
    assert batches()[0]["finished_at"]


def test_an_interruption_cancels_the_batch():
    before = len(batches())
    script = f"""
import proofhouse, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
for result in proofhouse.Client().stream([{{}}, dict(challenge={SUM!r}, proof={LOOP!r})]):
    print(result.verdict, flush=True)"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "rejected\n"
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
    assert len(batches()) == before + 1 and batches()[0]["finished_at"]


def test_a_wrong_token_or_address_is_named():
    with pytest.raises(ProofhouseError, match="token") as refusal:
        Client(token="wrong").check(challenge=SUM, proof=PROOF)
    assert refusal.value.status == 401
    with socket.socket() as deaf, pytest.raises(ProofhouseError, match="cannot reach"):
        deaf.bind(("127.0.0.1", 0))
        Client(f"http://127.0.0.1:{deaf.getsockname()[1]}", patience=0.2).statements()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    file = tmp_path / "tries.jsonl"
    file.write_bytes('{"label": "é\u2028"}\r\n\r\n{}'.encode(encoding))
    assert read_jsonl(file) == [{"label": "é\u2028"}, {}]
    file.write_bytes("{}\n[]".encode(encoding))
    with pytest.raises(ValueError, match="line 2"):
        read_jsonl(file)
