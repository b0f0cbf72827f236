"""Claude Code's interactive screen, at a real terminal."""

import os
import pty
import re
import select
import subprocess
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from model import Model
from rig import PATIENCE, Claude


class Screen:
    def __init__(self, keyboard: int) -> None:
        self.keyboard, self.unread = keyboard, b""

    def wait_for(self, words: str) -> None:
        """The screen moves its cursor in place of spaces, so none are compared."""
        deadline, wanted = time.monotonic() + PATIENCE, words.replace(" ", "").encode()
        while wanted not in (shown := re.sub(rb"\x1b\[[0-9;?<>]*\w|\s", b"", self.unread)):
            assert time.monotonic() < deadline, f"no {words!r} in {shown[-3000:].decode('latin1')}"
            if select.select([self.keyboard], [], [], 1)[0]:
                self.unread += os.read(self.keyboard, 1 << 16)

    def send(self, prompt: str) -> None:
        self.unread = b""
        os.write(self.keyboard, prompt.encode())
        time.sleep(1)  # Sooner, the return key would be taken as part of a paste.
        os.write(self.keyboard, b"\r")


@contextmanager
def interactive(rig: Claude, prompt: str) -> Iterator[Screen]:
    keyboard, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (100, 160))
    host = subprocess.Popen(
        ["claude", prompt],
        cwd=rig.repo,
        env=rig.env | {"TERM": "xterm-256color"},
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        start_new_session=True,
    )
    try:
        yield Screen(keyboard)
    finally:
        host.kill()
        host.wait()
        os.close(terminal)
        os.close(keyboard)


def test_a_person_is_shown_the_gate_and_passes_it(tmp_path: Path, model: Model) -> None:
    rig = Claude(tmp_path, model)
    rig.start()
    model.script.extend(
        [rig.shell("printenv HARNESS_AGENT > ~/mark"), "Please look.", "Thank you."]
    )
    with interactive(rig, "Begin.") as screen:
        screen.wait_for("10.045 is refunded as 10.04")
        screen.wait_for("send exactly: harness approve")
        assert (rig.home / "mark").read_text() == "1\n", "a nested host would inherit the mark"
        screen.send("harness approve")
        screen.wait_for("is passed, by chat")
    report = rig.harness("review")
    assert report["stage"] == "baseline"
    assert report["approvals"][0]["by"]["assurance"] == "chat"
