"""Says why importing one of the project's modules would give the worktree's code, if it would."""

import importlib.metadata
import importlib.util
import json
import os
import sys
import urllib.parse

with open(sys.argv[1], encoding="utf-8") as file:
    places = json.load(file)
if sys.argv[2] == "module" and not sys.flags.isolated:
    sys.path.insert(0, os.getcwd())


def within(path, folder):
    return (os.path.realpath(path) + os.sep).startswith(os.path.realpath(folder) + os.sep)


def in_worktree(path):
    staying = places["shared"] + [places["copy"]]
    staying += [prefix for prefix in (sys.prefix, sys.base_prefix) if within(prefix, places["worktree"])]
    return within(path, places["worktree"]) and not any(within(path, folder) for folder in staying)


def built_from_worktree():
    """The files of packages that were installed from the worktree, and not as editable."""
    for package in importlib.metadata.distributions():
        source = json.loads(package.read_text("direct_url.json") or "{}")
        url = urllib.parse.urlparse(source.get("url", ""))
        editable = source.get("dir_info", {}).get("editable")
        if url.scheme == "file" and not editable and in_worktree(urllib.parse.unquote(url.path)):
            yield from (os.path.realpath(package.locate_file(f)) for f in package.files or [])


def cause():
    installed = set(built_from_worktree())
    for name in places["modules"]:
        try:
            spec = importlib.util.find_spec(name)
        except (ImportError, ValueError):
            continue
        if spec is None:
            continue
        for path in [spec.origin] if spec.has_location else spec.submodule_search_locations or []:
            if os.path.isabs(path) and in_worktree(path):
                return f"would import `{name}` from the worktree, at {path}"
            if os.path.realpath(path) in installed:
                return f"would import `{name}` from a package that was built from the worktree"
    return ""


with open(sys.argv[3], "w", encoding="utf-8", errors="replace") as file:
    file.write(cause())
