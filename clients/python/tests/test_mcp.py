"""`proofhouse mcp`, as the official client sees it."""

import asyncio
import os

from mcp import Client, StdioServerParameters


async def work_as_an_agent():
    server = StdioServerParameters(command=os.environ["PROGRAM"], args=["mcp"], env=dict(os.environ))
    async with Client(server) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        tools = (await client.list_tools()).tools
        names = {tool.name for tool in tools if tool.description}
        assert names == {"list_statements", "read_statement", "try_proof", "submit_proof"}

        [listed] = (await call("list_statements", search="ones"))["statements"]
        statement = listed["id"]
        read = await call("read_statement", statement=statement)
        assert "Theorem is_one" in read["text"] and "Base.v" in read["paths"]
        assert "one := 1" in (await call("read_statement", statement=statement, path="Base.v"))["text"]
        assert "no statement" in await call("read_statement", statement="top/Ones/none")

        failed = await call("try_proof", statement=statement, proof="unfold one. exact I.")
        assert failed["reason"] == "compile_error" and "1 = 1" in failed["diagnostics"][0]["goals"]
        assert "only an accepted" in await call("submit_proof", attempt=failed["attempt"])

        accepted = await call("try_proof", statement=statement, proof="reflexivity.", timeout="30s")
        assert (await call("list_statements", search="ones"))["statements"] == [listed]
        submitted = await call("submit_proof", attempt=accepted["attempt"])
        assert submitted["results"][0]["verdict"] == "accepted"
        assert (await call("list_statements", search="ones"))["statements"] == []


def test_an_agent_lists_reads_tries_and_submits():
    asyncio.run(work_as_an_agent())
