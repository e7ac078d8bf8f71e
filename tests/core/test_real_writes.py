"""The writes that we see in a command, against those that Bash really makes."""

import os
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.enforcement.context import context_of
from lsp_server.model.builtins import BUILTINS
from lsp_server.policy.calls import Call
from lsp_server.policy.case import Case
from tests.support.confining import changes, snapshot

pytestmark = pytest.mark.posix

FILES = ("a.txt", "b.txt", "two words.txt", "src/a.txt", "src/b.txt", "src/lib/c.txt")

# In each, OLD is a file that exists, NEW one that need not, and DIR a folder.
WRITERS = """
echo x > NEW
echo x >> OLD
cat OLD missing 2> NEW
cat OLD &> NEW
echo x | tee -ai NEW OLD
touch -md 2020-01-01 NEW
truncate -cs 1 OLD
cp -fp OLD NEW
cp OLD DIR
cp -vt DIR OLD
cp -r DIR NEW
install -Dm 644 OLD NEW
ln -sf OLD NEW
mv -f OLD NEW
mv OLD DIR
mv DIR NEW
rm -f -- OLD
rm -rf DIR
rm DIR/*.txt
mkdir -pm 755 NEW
sed -i s/1/x/ OLD
sed -Ei.bak -e s/1/x/ OLD
sed --in-place --expression=1d OLD
perl -pi.orig -e s/1/x/ OLD
sort -uo NEW OLD
sort -r --output=NEW OLD
sort -roNEW OLD
uniq -c OLD NEW
dd if=OLD of=NEW
gzip -f OLD
tar czf NEW OLD
tar -cf NEW -C DIR .
curl -fsSLo NEW file://SOURCE
curl -sD NEW file://SOURCE
curl -sO --output-dir DIR file://SOURCE
find DIR -fprint NEW
""".strip().splitlines()
# No text tells which files these change.
UNTOLD = ["find DIR -name 'a*' -delete", "echo OLD | xargs rm", "rm $(echo OLD)"]

FRAMES = ["{}", "{} && true", "true; {}", "({})", "cd src && {}", "cd src; {}", "if true; then {}; fi"]
FRAMES += ["cd src\n{}", "cd src || exit\n{}", "f() {{ {}; }}; cd src && f", "f() {{ cd src; }}; f; {}"]
WRAPPERS = ["", "", "env LC_ALL=C ", "timeout 9 ", "nice -n1 ", "command "]
STARTS = ["", "", "./", '"$PWD"/', '"$(pwd)"/', "~/", '"$HOME"/', '"${HOME}"/src/../']


def paths(*names):
    return st.tuples(st.sampled_from(STARTS), st.sampled_from(names)).map("".join)


@st.composite
def commands(draw, template, source):
    places = {
        "OLD": paths("a.txt", "b.txt", "'two words.txt'"),
        "NEW": paths("new.txt", "b.txt", r"new\ name"),
        "DIR": paths("src", "src/lib", "src/"),
    }
    if "=" in template or "-roNEW" in template:  # there, a shell may leave `~` as it is
        places = {name: each.filter(lambda path: "~" not in path) for name, each in places.items()}
    for name, strategy in places.items():
        template = template.replace(name, draw(strategy))
    line = draw(st.sampled_from(WRAPPERS)) + template.replace("SOURCE", str(source))
    return draw(st.sampled_from(FRAMES)).format(line)


def seen_and_made(site, command):
    """Return the paths that we see, with None for any that we cannot tell, and those that really change."""
    for top in (site.root / "work", site.home):
        shutil.rmtree(top, ignore_errors=True)
        for name in FILES:
            site.write(top / name, f"2\n1\n1\n{top / name}\n")
    context = context_of(site.workspace.state(), site.session, "work")
    call = Call("execute_command", command=command, folder="work")
    case = Case.of(BUILTINS["agent"], call, context)
    seen = {each.location and each.location.real for each in case.changed()}

    before = snapshot(site.root) | snapshot(site.home)
    options = {"cwd": site.root / "work", "env": site.environment, "stdin": subprocess.DEVNULL}
    subprocess.run(["bash", "-c", command], capture_output=True, **options)
    after = snapshot(site.root) | snapshot(site.home)
    # A folder comes and goes with the files in it.
    made = changes(before, after)
    return seen, {path for path in made if not any(other.startswith(path + os.sep) for other in made)}


@pytest.mark.parametrize("template", WRITERS + UNTOLD)
def test_every_file_that_bash_changes_is_seen(site, template):
    source = site.write(site.base / "served.txt", "served\n")
    effective = []

    @settings(max_examples=settings().max_examples // 10)
    @given(commands(template, source))
    def check(command):
        seen, made = seen_and_made(site, command)
        if template in UNTOLD:
            assert None in seen
        else:
            assert None not in seen and made <= seen
        effective.append(bool(made))

    check()
    assert any(effective), "no command changed a file, so nothing was compared"
