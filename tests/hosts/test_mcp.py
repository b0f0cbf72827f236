"""`harness mcp`, through the official TypeScript client."""

import json
import os
import subprocess
from pathlib import Path

from model import Json, Model
from rig import CONTRACT, FIX, PATIENCE, Claude, Rig, put


def call(rig: Rig, *calls: tuple[str, Json]) -> Json:
    rig.env["NODE_PATH"] = os.environ["NODE_PATH"]
    client = Path(__file__).with_name("mcp_client.cjs")
    answer: Json = json.loads(rig.run("node", str(client), json.dumps(calls)))
    return answer


def outcomes(answer: Json) -> list[tuple[bool, str | None]]:
    return [(r["isError"], r["structuredContent"].get("stage")) for r in answer["results"]]


def test_the_agents_side_of_the_pipeline(tmp_path: Path, model: Model) -> None:
    rig = Claude(tmp_path, model)
    answer = call(rig, ("status", {}), ("propose", {}), ("propose", CONTRACT), ("baseline", {}))
    names = [tool["name"] for tool in answer["tools"]]
    assert names == [
        "propose",
        "status",
        "baseline",
        "verify",
        "note",
        "ask",
        "report",
        "brief",
        "mistake",
        "context",
        "rules",
        "decisions",
    ]
    assert outcomes(answer) == [(True, None), (True, None), (False, "g0"), (True, "g0")]
    assert "missing field `title`" in answer["results"][1]["content"][0]["text"]
    assert call(rig, ("approve", {}))["results"] == [{"code": -32602}]

    rig.person("approve")
    note = {"kind": "assumption", "text": "Half up, not half even"}
    answer = call(rig, ("baseline", {}), ("note", note), ("verify", {}), ("ask", {"question": "?"}))
    at_work = [(False, "implement"), (False, "implement"), (True, "implement")]
    assert outcomes(answer) == [*at_work, (False, "escalated")]

    rig.person("resume", "Yes")
    put(rig.repo / FIX[0], FIX[1])
    answer = call(rig, ("verify", {}), ("report", {"summary": "Half up", "not_done": ["Docs"]}))
    assert outcomes(answer) == [(False, "report"), (False, "g1")]
    assert rig.harness("review")["notes"] == [note, {"kind": "not_done", "text": "Docs"}]


def test_a_probe_before_initialize_is_answered(tmp_path: Path) -> None:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "rig", "version": "1"}
    requests = [("probe", "server/discover", {}), (1, "no/such", {}), (0, "initialize", hello)]
    lines = [{"jsonrpc": "2.0", "id": i, "method": m, "params": p} for i, m, p in requests]
    done = subprocess.run(
        ["harness", "mcp"],
        input="".join(f"{json.dumps(line)}\n" for line in lines),
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=True,
    )
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [answer["id"] for answer in answers] == ["probe", 1, 0]
    assert answers[2]["result"]["protocolVersion"] == "2025-06-18"
