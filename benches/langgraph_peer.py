"""Sets the figures of benches/durable.rs beside LangGraph's, on the same disk and in one run.

    pip install langgraph langgraph-checkpoint-sqlite
    python benches/langgraph_peer.py

It exits with 1 if a target is missed.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5
STEPS = 1000
CYCLES = 200


class Tally(TypedDict):
    count: int


def step(state: Tally) -> Tally:
    return {"count": state["count"] + 1}


def gate(state: Tally) -> Tally:
    interrupt("go on?")
    return step(state)


def steps_per_second(saver: SqliteSaver, config: RunnableConfig) -> float:
    builder = StateGraph(Tally).add_node(step).add_edge(START, "step")
    builder.add_conditional_edges("step", lambda state: "step" if state["count"] < STEPS else END)
    graph = builder.compile(checkpointer=saver)
    started = time.perf_counter()
    result = graph.invoke(Tally(count=0), config, durability="sync")
    took = time.perf_counter() - started
    assert result["count"] == STEPS
    return STEPS / took


def cycles_per_second(saver: SqliteSaver, config: RunnableConfig) -> float:
    """One call is one cycle: it resumes, and runs on to the next pause."""
    builder = StateGraph(Tally).add_node(gate).add_edge(START, "gate").add_edge("gate", "gate")
    graph = builder.compile(checkpointer=saver)
    graph.invoke(Tally(count=0), config, durability="sync")
    started = time.perf_counter()
    for _ in range(CYCLES):
        result = graph.invoke(Command(resume=True), config, durability="sync")
    took = time.perf_counter() - started
    assert result["count"] == CYCLES
    return CYCLES / took


def median_rate(measure: Callable[[SqliteSaver, RunnableConfig], float], disk: Path) -> float:
    config: RunnableConfig = {"configurable": {"thread_id": "one"}, "recursion_limit": 2 * STEPS}
    rates = []
    for _ in range(ROUNDS):
        with (
            tempfile.TemporaryDirectory(dir=disk) as folder,
            SqliteSaver.from_conn_string(f"{folder}/checkpoints.db") as saver,
        ):
            saver.conn.execute("pragma synchronous = full")
            rates.append(measure(saver, config))
    return statistics.median(rates)


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments], cwd=ROOT, text=True)


def main() -> int:
    printed = cargo("bench", "-pgated-harness", "--bench=durable", "--", "--output-format=bencher")
    found = re.findall(r"test (\w+) \.\.\. bench: +([\d,]+) ns/iter", printed)
    ours = {name: 1e9 / int(nanoseconds.replace(",", "")) for name, nanoseconds in found}
    metadata = json.loads(cargo("metadata", "--no-deps", "--format-version=1"))
    disk = Path(metadata["target_directory"])
    rows = [
        ("steps, beside append and sync", ours["step"], ours["bare"], 0.8),
        ("steps, beside LangGraph", ours["step"], median_rate(steps_per_second, disk), 5),
        ("cycles, beside LangGraph", ours["cycle"], median_rate(cycles_per_second, disk), 10),
    ]
    for label, rate, peer, target in rows:
        print(f"{label:30} {rate:7.0f}/s {peer:7.0f}/s {rate / peer:6.2f}x (target {target}x)")
    return int(any(rate / peer < target for _, rate, peer, target in rows))


if __name__ == "__main__":
    sys.exit(main())
