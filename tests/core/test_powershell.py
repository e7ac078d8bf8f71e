"""Plain PowerShell, and our reading of it against the real `pwsh`."""

import json
import random
import shlex
import subprocess

import pytest

from lsp_server.enforcement.context import context_of
from lsp_server.policy import shell
from lsp_server.policy.commands.script import ShellScript
from lsp_server.policy.shell.syntax import powershell
from lsp_server.policy.shell.syntax.parser import Budget, Unparsable
from tests.support.chats import Chat
from tests.support.confining import changes, snapshot
from tests.support.site import PATIENCE, UNCONFINED, edit, mode
from tests.support.tools import installed


def denied_among(site, slug, text):
    commands = [line.strip() for line in text.strip().splitlines()]
    lines = {command: f"pwsh -Command {shlex.quote(command)}" for command in commands}
    return [
        each
        for each in commands
        if site.decide("execute_command", command=lines[each], mode=slug, can_be_wrapped=False).decision
        == "deny"
    ]


def assert_line(site, slug, passing, denied):
    assert denied_among(site, slug, passing) == []
    assert denied_among(site, slug, denied) == [line.strip() for line in denied.strip().splitlines()]


def test_readers(site):
    passing = r"""
        Get-Content .\src\a.py -TotalCount 20 | Select-Object -Last 5
        gci -Recurse -Filter *.py src, tests | Select-String -Pattern 'def ' 2>$null
        git.exe log --format="%h %s" -3; rg -n "a|b" src 2>&1
        cd src; ls | Sort-Object Length -Descending | ft Name, Length
        gh pr list --json number,title
    """
    denied = """
        Get-Content a > b
        Get-Content a | Set-Content b
        echo (rm a)
        gci | % Delete
        gci | Where-Object { rm $_ }
        sort -o a b
        git log $options
    """
    assert_line(site, "chat", passing, denied)


def test_writers(site):
    site.project_modes(mode("a", "read", edit("^docs/"), UNCONFINED))
    site.write("docs/a.md", "")
    passing = r"""
        Set-Content -Path docs\a.md -Value 'x'
        'x' | Out-File -Append docs/a.md
        New-Item -ItemType Directory -Force docs\new | Out-Null
        Rename-Item docs\a.md b.md
        $env:CI = 'true'; npm test
    """
    denied = r"""
        sc -Value docs/a.md src\a.py
        Remove-Item docs\a.md, docs\..\a.py
        Copy-Item -Dest a.py docs\a.md
        gci | Remove-Item
        New-Item docs\link -ItemType SymbolicLink -Value ..\src
        Set-Content Function:\ls 'rm a'
        Expand-Archive a.zip
    """
    assert_line(site, "a", passing, denied)


def test_deny_lists(site):
    site.settings('deny = {command = ["git push --force", "Remove-Item -Recurse"], read = [".env"]}')
    site.write(".env", "")
    passing = """
        git push origin main
        npm test; dotnet build
        Remove-Item a
        $files = gci docs; $files | ForEach-Object { $_.Name }
        if (Test-Path a) { git status }
    """
    denied = r"""
        & 'C:\Program Files\Git\git.exe' push -f
        git status && git push --force
        del -Recurse a
        if ($true) { git push --force }
        & $program push -f
        iex $text
        Get-Content .\.env
        gci -Force | gc
    """
    assert_line(site, "yolo-mode", passing, denied)


def test_the_hook_reads_a_powershell_tool(site):
    site.switch("plan")
    chat = Chat(site, agent="claude")
    assert [chat.call("PowerShell", {"command": text}) for text in ("gc 'a b'", "ri a.py")] == [None, "deny"]


def pwsh(site, script, texts, folder=None):
    """Run a script of ours, which has some texts in `$texts`."""
    source = site.write(site.base / "texts.json", json.dumps(texts))
    file = site.write(
        site.base / "script.ps1", f"$texts = Get-Content -Raw '{source}' | ConvertFrom-Json\n{script}"
    )
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    program = installed("powershell/bin/pwsh")
    environment = site.environment | quiet | {"PATH": f"{program.parent}:{site.environment['PATH']}"}
    options = {
        "cwd": folder or site.root,
        "env": environment,
        "timeout": PATIENCE * 4,
        "stdin": subprocess.DEVNULL,
    }
    return subprocess.run(
        [program, "-NoProfile", "-File", file], capture_output=True, text=True, **options
    ).stdout


PARSING = """foreach ($text in $texts) {
  $errors = $null
  $tree = [System.Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$errors)
  $nodes = $tree.FindAll({ $true }, $true)
  @{
    errors = $errors.Count
    kinds = @($nodes | % { $_.GetType().Name })
    programs = @($nodes | ? { $_.GetType().Name -eq 'CommandAst' } | % { $_.GetCommandName() })
    outputs = @($nodes | ? { $_.GetType().Name -eq 'FileRedirectionAst' } | % { $_.Location.Value })
  } | ConvertTo-Json -Compress
}"""
PLAIN_NODES = """ArrayLiteral Command CommandExpression CommandParameter ConstantExpression ExpandableStringExpression
    FileRedirection MergingRedirection NamedBlock Pipeline PipelineChain ScriptBlock StringConstantExpression
    VariableExpression"""
ODD_PIECES = r"""tool Get-Item a a.b .\a -x -x:y --a=b -- --% 'a;b' "a|b" 'it''s' "a""b" "$x" "$(rm)" $x $x.y $env:A
    1 , # @a ; | && || & > >> 2> *> 2>&1 < ( ) { } ` ' " <# #> = $null if ’ – * ~ @' '@"""
PIECES = [*ODD_PIECES.split(), "\n", "tool", "a", ";", "|"]


@pytest.mark.posix
def test_whatever_we_read_pwsh_reads_as_the_same_plain_commands(site):
    chance, read = random.Random(1), {}
    while len(read) < 3_000:
        pieces = (
            piece + chance.choice(["", " ", " "]) for piece in chance.choices(PIECES, k=chance.randint(1, 6))
        )
        text = chance.choice(["tool ", "tool ", ""]) + "".join(pieces)
        try:
            read[text] = powershell.parse(text, Budget())
        except Unparsable:
            continue
    lines = pwsh(site, PARSING, list(read)).splitlines()
    different = []
    for (text, commands), line in zip(read.items(), lines, strict=True):
        real, programs = json.loads(line), [command.words[0].text for command in commands]
        outputs = [word.text for command in commands for word in command.writes if not word.dynamic]
        is_plain = {kind.removesuffix("Ast") for kind in real["kinds"]} <= set(PLAIN_NODES.split())
        is_same = real["programs"] == [each for each in programs if each != "Write-Output"]
        has_outputs = set(outputs) <= set(map(str, real["outputs"]))
        has_outputs &= sum(len(command.writes) for command in commands) >= len(
            list(filter(None, real["outputs"]))
        )
        if not (real["errors"] or (is_plain and is_same and has_outputs)):  # one with an error does not run
            different.append(text)
    assert different[:20] == []


WRITERS = r"""Set-Content new.txt x
Set-Content -Value a.txt src\new.txt
'x' | Add-Content -LiteralPath 'two words.txt'
Clear-Content src/*.txt
gc a.txt > new.txt
gc missing 2>> new.txt
gc a.txt | Tee-Object -FilePath new.txt | Out-File -Enc utf8 src\a.txt
gci | Export-Csv new.csv
New-Item -Force -ItemType File -Path src\new.txt, new.txt
Remove-Item -Rec -Force src
del a.txt, 'two words.txt'
Copy-Item a.txt -Destination src
Copy-Item src copy -Recurse
Move-Item src\a.txt moved.txt
Rename-Item src\a.txt b.txt
cd src; ri a.txt""".splitlines()


@pytest.mark.posix
def test_every_file_that_pwsh_changes_is_seen(site):
    seen = set()
    for number, text in enumerate(WRITERS):
        for name in ("a.txt", "two words.txt", "src/a.txt"):
            site.write(f"{number}/{name}", f"{number} {name}")
        line = f"pwsh -Command {shlex.quote(text)}"
        assert shell.first_unresolved(shell.analyse(line)) is None, text
        script = ShellScript(line, context_of(site.workspace.state(), site.session, str(number)))
        seen |= {each.location.real for each in script.changed()}
    before = snapshot(site.root)
    pwsh(
        site,
        "$top = $PWD.Path; $n = 0; foreach ($text in $texts) { cd (Join-Path $top ($n++)); iex $text }",
        WRITERS,
    )
    made = changes(before, snapshot(site.root))
    files = {path for path in made if not any(other.startswith(f"{path}/") for other in made)}
    assert files <= seen and len({path.removeprefix(str(site.root)).split("/")[1] for path in files}) == len(
        WRITERS
    )
