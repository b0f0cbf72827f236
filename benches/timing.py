"""Runs and times whole processes, in a cleared environment."""

import contextlib
import os
import pty
import shlex
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

# A person's commands need a terminal.
_, TERMINAL = pty.openpty()


@dataclass
class Shell:
    home: Path
    folder: Path

    @property
    def env(self) -> dict[str, str]:
        who = {f"GIT_{role}_{part}": "dev" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
        return {"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "DO_NOT_TRACK": "1", **who}

    def write(self, path: str, text: str) -> None:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)

    def run(self, line: str) -> str:
        done = subprocess.run(
            line, shell=True, cwd=self.folder, env=self.env, stdin=TERMINAL, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise RuntimeError(f"{line}: {done.stdout}{done.stderr}")
        return done.stdout

    def once(self, command: str, stdin: str | None = None) -> float:
        """Milliseconds from spawn to exit, with no shell in between."""
        program, *arguments = shlex.split(command)
        argv, env = [shutil.which(program) or program, *arguments], self.env
        (self.home / "stdin").write_text(stdin or "")
        with open(self.home / "stdin") as file, open(os.devnull, "w") as null, contextlib.chdir(self.folder):
            streams = [TERMINAL if stdin is None else file.fileno(), null.fileno(), null.fileno()]
            actions = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in enumerate(streams)]
            start = time.perf_counter()
            _, status = os.waitpid(os.posix_spawn(argv[0], argv, env, file_actions=actions), 0)
            took = time.perf_counter() - start
        if status:
            raise RuntimeError(f"{command} failed in {self.folder}")
        return took * 1000

    def medians(self, commands: list[str], runs: int, stdin: str | None = None) -> list[float]:
        """The commands take turns, so that whatever else the machine does hits them alike."""
        rounds = [[self.once(command, stdin) for command in commands] for _ in range(runs + 1)]
        return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]

    def megabytes(self, command: str) -> float:
        """Peak resident memory of the command, or of its largest child."""
        self.run(f"/usr/bin/time -f %M -o ~/peak {command} > /dev/null")
        return int((self.home / "peak").read_text()) / 1024


def table(title: str, header: str, rows: list[list[object]]) -> None:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
        return str(value)

    print(f"\n### {title}\n\n| {header} |\n|{'---|' * (header.count('|') + 1)}")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)
