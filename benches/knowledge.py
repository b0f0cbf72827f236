"""Times `harness context` and `harness doctor` on generated projects of growing size.

Usage: python3 benches/knowledge.py target/release/harness [FOLDER]
Size 1 is 1,000 rules, 500 decision records and 10,000 finished tasks.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HARNESS = os.path.abspath(sys.argv[1])
RULE = """rule = "Module {n} goes through its service, and never calls legacy_{n} itself"
why = "A direct call skipped the permission check, and a customer saw another's order"
paths = ["pkg{package}/**"]
until = "legacy_{n} is deleted"
pattern = 'legacy_{n}\\('
bad = "legacy_{n}(order)"
good = "service(order)"
"""
ADR = """# Keep queue {n} in the database
- Status: accepted
- Domain: pkg{package}

## Context
{context}

## Alternatives considered
- **Broker{n}**: one more server to run, and jobs are lost when it fails over.
- **Files on a shared disk**: locks do not hold across machines.
"""


def run(root, *command):
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def build(root, size):
    files = {"AGENTS.md": "# Here\n" + "".join(f"- Instruction {n} of the root.\n" for n in range(100))}
    policy = "checks.test.run = 'true'\n"
    for package in range(50):
        policy += f"domains.pkg{package}.paths = 'pkg{package}'\n"
        files[f"pkg{package}/AGENTS.md"] = f"Package {package} has its own words.\n"
        files[f"pkg{package}/main.py"] = "service(order)\n"
    files["harness.toml"] = policy
    for n in range(int(1000 * size)):
        files[f".harness/rules/rule-{n}.toml"] = RULE.format(n=n, package=n % 50)
    for n in range(int(500 * size)):
        files[f"docs/adr/{n:04}-queue.md"] = ADR.format(n=n, package=n % 50, context="Jobs get lost. " * 150)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        os.utime(root / name, (1e9, 1e9))
    run(root, "git", "init", "-q")
    run(root, "git", "add", "-A")
    run(root, "git", "-c", "user.name=dev", "-c", "user.email=dev@example.invalid", "commit", "-qm", "start")
    flags = "--kind refactor --title T --problem P --scope pkg7 --criterion C --check test --json"
    task = json.loads(run(root, HARNESS, "start", *flags.split()))["task"]
    run(root, HARNESS, "abandon", "done")
    for path in list((root / ".harness/state").rglob(f"{task}*")):
        for n in range(int(10_000 * size)):
            copy = shutil.copytree if path.is_dir() else shutil.copy
            copy(path, path.with_name(path.name.replace(task, f"{task}-{n}")))


def millis(root, runs, *command):
    def once():
        start = time.perf_counter()
        subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return 1000 * (time.perf_counter() - start)

    return statistics.quantiles([once() for _ in range(runs)], n=10, method="inclusive")[0]


with tempfile.TemporaryDirectory() as scratch:
    print("size  empty  context  ratio  doctor (ms, 10th percentile)")
    for size in [0.5, 1, 2]:
        root = Path(sys.argv[2] if len(sys.argv) > 2 else scratch) / str(size)
        if not root.exists():
            build(root, size)
        empty = millis(root, 200, shutil.which("true"))
        context = millis(root, 200, HARNESS, "context", "pkg7/main.py")
        doctor = millis(root, 5, HARNESS, "doctor")
        print(f"{size:>4} {empty:6.2f} {context:8.2f} {context / empty:6.1f} {doctor:7.0f}")
