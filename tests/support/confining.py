"""Running a script under `agent-modes confine`, and seeing what it has changed."""

import os

CONFINED = ["command", {"confine": True}]
ADVICE = "confines commands"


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


def succeeds(site, script, *flags, **options):
    result = confined(site, script, *flags, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def is_stopped(site, script, *flags, **options):
    before = snapshot(site.root) | snapshot(site.home)
    result = confined(site, script, *flags, **options)
    assert changes(before, snapshot(site.root) | snapshot(site.home)) == set()
    return result.returncode != 125 and ADVICE in result.stderr.splitlines()[-1]
