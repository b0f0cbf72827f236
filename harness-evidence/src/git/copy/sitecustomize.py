"""Points editable installs at the copy. Python runs this at start-up, after the .pth files."""


def _redirect():
    import importlib
    import json
    import os
    import sys

    here = os.path.dirname(os.path.abspath(__file__))
    with open(os.path.join(here, "places.json"), encoding="utf-8") as file:
        places = json.load(file)
    worktree = places["worktree"]
    prefixes = [os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)]
    staying = places["shared"] + [places["copy"], here]
    staying += [prefix for prefix in prefixes if prefix.startswith(worktree + os.sep)]

    def within(path, folder):
        return (path + os.sep).startswith(folder + os.sep)

    def moved(path):
        real = os.path.realpath(path) if os.path.isabs(path) else path
        if within(real, worktree) and not any(within(real, folder) for folder in staying):
            return places["copy"] + real[len(worktree) :]
        return path

    sys.path[:] = [moved(entry) for entry in sys.path if entry != here]
    for name, module in list(sys.modules.items()):
        # The finders of setuptools, and of the `editables` package.
        if name.startswith("__editable__"):
            tables = [getattr(module, "MAPPING", {}), getattr(module, "NAMESPACES", {})]
        elif name == "editables.redirector":
            tables = [module.RedirectingFinder._redirections]
        else:
            continue
        for table in tables:
            for key, value in table.items():
                table[key] = moved(value) if isinstance(value, str) else [moved(v) for v in value]

    # This file hides any other of its name, which must still run.
    this = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = this


_redirect()
