"""Coverage-guided fuzzing of our own parsers, for `make stress`. Usage: fuzz.py TARGET SECONDS SEED"""

import json
import shlex
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["lsp_server"]):
    from lsp_server.agents import sender
    from lsp_server.authoring.completion import complete
    from lsp_server.authoring.outline import sections
    from lsp_server.diagnostics.check import checker
    from lsp_server.diagnostics.fixing import fix_all
    from lsp_server.diagnostics.incremental import rechecked
    from lsp_server.hooks.payloads import BadPayload, event_of
    from lsp_server.hooks.servers import own_tool
    from lsp_server.lsp.text import Text
    from lsp_server.mode_files.rewriting import with_modes
    from lsp_server.model.refusal import Refusal
    from lsp_server.policy import shell
    from lsp_server.syntax.edits import common_ends
    from lsp_server.syntax.lines import Lines

from tests.support.mistakes import FOLDER, VALID

CHECKER = checker()
BASE = CHECKER.check(VALID).without_text()
MODES_FILES = [path.read_text() for path in FOLDER.glob("*.roomodes")]


def positions(text):
    report, lines, pieces = CHECKER.check(text), Lines(text), Text.of(text, "utf-16")
    for problem in report.problems:
        assert 0 <= problem.span.start <= problem.span.end <= len(text)
        assert lines.number(problem.span.start) == pieces.position(problem.span.start)[0]
    again = rechecked(BASE, text, common_ends(VALID, text), is_project=True)
    assert again in (None, report.without_text())
    sections(text)
    complete(text, len(text) // 2)


def edits(text):
    fixed = fix_all(text, CHECKER.check).text
    assert fix_all(fixed, CHECKER.check).text == fixed
    with suppress(Refusal):
        definition = {"slug": "reviewer", "name": "New", "roleDefinition": "One\nTwo", "groups": ["mcp"]}
        assert "New" in [mode.name for mode in CHECKER.check(with_modes(text, [definition])).modes]


def commands(text):
    script = shell.analyse(text)
    assert not (shell.Readers(has_web=True).cover(script) and shell.first_unresolved(script))
    writes = list(shell.write_targets(script))
    assert not (shell.Readers().cover(script) and writes)
    for read in (shell.mentions, shell.patches, shell.changes_modes, shell.may_change_modes):
        read(script)
    list(shell.discards(script))
    shell.taken_whole(script, "rm", "mv", "cp")
    shell.first_denied(script, ["git push --force", "rm -rf"], branches=lambda folder: [])


def powershell(text):
    line = f"pwsh -Command {shlex.quote(text)}"
    commands(line)
    shell.first_unresolved(shell.analyse(line), ["git push --force", "Remove-Item"])


def payloads(text):
    try:
        payload = json.loads(text)
    except (ValueError, RecursionError):
        return
    if isinstance(payload, dict):
        with suppress(BadPayload):
            own_tool(event_of(sender("claude", payload), payload))


SEEDS = {
    positions: MODES_FILES,
    edits: MODES_FILES,
    commands: [
        "cd a && sed -i s/a/b/ $(ls) > c | xargs -I{} cp {} d/",
        'f() { local d=$1; a=(b c); cd "$(mktemp -d)" || return; }; f x | xargs -I{} sh -c "rm {}"',
        "bash -c 'apply_patch <<E\n*** Add File: a\nE'",
    ],
    powershell: ["gci -Rec a, b | sls 'x' 2>$null; $env:A='b'; Copy-Item -Dest c \"$d\" && & 'e' f,g > h"],
    payloads: [
        '{"tool_name":"a","tool_input":"{}","cwd":"/","workspace_roots":[1]}',
        '{"input":{"tool":1},"output":{"args":{}}}',
    ],
}

if __name__ == "__main__":
    [target] = [each for each in SEEDS if each.__name__ == sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS[target]):
            Path(corpus, str(number)).write_text(seed)
        options = [
            f"-max_total_time={sys.argv[2]}",
            f"-seed={sys.argv[3]}",
            "-timeout=10",
            "-verbosity=0",
            f"-artifact_prefix={tempfile.gettempdir()}/",
        ]
        atheris.Setup([sys.argv[0], corpus, *options], lambda data: target(data.decode(errors="replace")))
        atheris.Fuzz()
