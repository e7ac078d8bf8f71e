"""Running a script under `agent-modes confine`, and seeing what it has changed."""

import os

CONFINED = ["command", {"confine": True}]


def confined(site, script, *flags, **options):
    return site.run("confine", *flags, "--", "bash", "-c", script, **options)


def snapshot(folder):
    """What each path below a folder holds: a file's bytes, a link's target, or None for a folder."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in (*folders, *files)):
            if os.path.islink(path):
                found[path] = os.readlink(path)
            elif os.path.isfile(path):
                with open(path, "rb") as file:
                    found[path] = file.read()
            else:
                found[path] = None
    return found


def changes(before, after):
    return {path for path in before.keys() | after.keys() if before.get(path, 0) != after.get(path, 0)}
