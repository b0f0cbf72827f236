"""`harness run --agent HOST`, with the real hosts."""

from pathlib import Path

import pytest

from model import TOKENS_IN, TOKENS_OUT, Model, Step
from rig import FIX, Claude, Codex, Gemini, Rig, put


def approved(host: type[Rig], folder: Path, model: Model) -> Rig:
    rig = host(folder, model)
    rig.start()
    rig.person("approve")
    return rig


@pytest.mark.parametrize("host", [Claude, Codex, Gemini])
def test_two_turns_share_a_session_and_are_counted_once(
    host: type[Rig], tmp_path: Path, model: Model
) -> None:
    rig = approved(host, tmp_path, model)
    stray = rig.write("stray", "outside the scope")
    script: list[Step] = [
        rig.write("billing/first", "a wrong idea"),
        stray,
        "Tried.",
        rig.write(*FIX),
        "Fixed.",
    ]
    model.script.extend(script)
    ended = rig.harness("run", "--agent", rig.name)

    assert ended["stage"] == "g1"
    assert not (rig.repo / "stray").exists(), "the guard is on"
    assert len(model.heard) == len(script)
    assert "a wrong idea" in model.heard[-1], "the second turn resumed the first"
    assert ended["spent"]["cost"]["tokens"] == len(script) * (TOKENS_IN + TOKENS_OUT)
    assert (ended["spent"]["cost"]["usd"] > 0) == (host is Claude)
    assert rig.harness("review")["notes"] == []


def test_hooks_that_were_skipped_are_reported(tmp_path: Path, model: Model) -> None:
    rig = approved(Codex, tmp_path, model)
    assert isinstance(rig, Codex)
    put(rig.config, rig.untrusting)
    model.script.extend([rig.write(*FIX), "Fixed."])
    rig.harness("run", "--agent", "codex")
    [note] = rig.harness("review")["notes"]
    assert "hooks did not fire" in note["text"]
