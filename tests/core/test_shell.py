"""The rules that read a shell command."""

import pytest

from tests.support.site import UNCONFINED, edit, mode

READS = r"""
ls -la
rg x | head -20
cd src && rg -n 'def \w+' --glob '*.py' 2>/dev/null
sed -n 1,80p f
sed -n '/^def /,/^$/p' f
sed -e 's/a/b/g' -e '3q' f
nl -ba f | sed -n '10,20p;30p'
find . -name '*.py' -not -path './.git/*'
find . -type f -exec wc -l {} +
git -C d log --oneline -5
git diff HEAD~1 -- src/*.py
git status --short && git branch --show-current
cat a b 2>&1 | sort -u | uniq -c
cat "$HOME/x" $(ls)
rg -l x | xargs wc -l
bash -lc 'cat f | wc -l'
env LC_ALL=C grep -r x .
(cd a; ls) || true
for f in a b; do cat $f; done
if [ -f a ]; then cat a; fi
awk -F: '$3 > 5 {print $1}' f
cat .roomodes # note
echo 'a > b; rm c'
timeout 5 tail -n 3 f
git log -SOld @{u}..HEAD
git config user.name
rg foo src/{a,b}
sed 's|a|b|' f
sed -n '10,20{p}' f
awk '/a|b/ {printf "%s\n", $1}' f
set -euo pipefail; for pkg in a b; do ls $pkg; done
agent-modes request-switch agent
d=src; sed -n 1p "$d/a.py" $d/b.py
cd a && n=3 && sed -n "${n},$((n + 5))p" f
git diff "$(git merge-base main HEAD)" --stat
base=$(git merge-base main HEAD); git log $base..HEAD
for f in a b; do git show "HEAD:$f"; sed -n 1p $f; done
for f in src/*.py; do awk '{print $1}' "$f"; done
ls | head; echo "${PIPESTATUS[0]}"
[[ -f a && $? -eq 0 && "$x" == y* ]] && cat a
[ -n "$x" ] && printf '%s\n' "$x"
case "$x" in a|b) ls ;; (*) cat f; ls ;; esac
ls | while IFS= read -r line; do echo "$line"; done
find . -name '*.md' -mtime -1 -exec sed -n 1p {} \;
rg -n -- '--flag' src
go env GOPATH && python3.12 --version
lsof -ti :3000; xxd -l 32 f
git branch -a --contains HEAD --sort=-committerdate
git tag --sort=-creatordate -l 'v*'
git config --show-origin --get core.hooksPath
git stash show -p
bash -n script.sh
gh pr view 1 --json title --jq .title
gh api repos/a/b/pulls -X GET -f state=open
gh api graphql -f query='{viewer {login}}'
git ls-remote --tags origin
"""

WRITES = r"""
echo x > f
echo x >> f
echo x >| f
echo x &> f
echo x >&f
cat <> f
> f
(ls) > f
{ ls; } > f
ls; rm f
ls && rm f
ls & rm f
ls | tee f
ls $(rm f)
ls "$(rm f)"
ls `rm f`
ls <(rm f)
ls ${x:=$(rm f)}
ls $((x))
ls a#b; rm f
cat <<< $(rm f)
cat < /dev/tcp/localhost/1
bash -c 'rm f'
bash script.sh
ls | sh
env rm f
env -S 'rm f'
PATH=. ls
LD_PRELOAD=x.so ls
GIT_EXTERNAL_DIFF=x git diff
for PATH in .; do ls; done
./ls
./env ls
$CMD
l? f
eval ls
ls() { rm f; }; ls
ls | xargs rm
ls | xargs sed -n p
ls | xargs -I ls ls
sudo ls
nohup ls
time -o f ls
find . -delete
find . -fprint f
find . -exec rm {} \;
find . -{delete,print}
find . "$X"
sed -i s/a/b/ f
sed -n 'w out' f
sed 's/a/b/w out' f
sed 's/a/b/e' f
sed -n p f -i
sed -f script f
rg --pre ./x y
rg --pre=./x y
rg x *
sort -o f g
sort -uo f g
sort --out=f g
uniq a b
tree -o f
awk '{print > "f"}' g
awk 'BEGIN {system("rm f")}'
printf -v PATH .
date -s tomorrow
git -c core.pager=x log
git diff --output=f
git diff --outp f
git grep -Ox y
git branch new
git tag v1
git stash
git config a.b c
git checkout .
python -c 'print(1)'
echo 'unclosed
sed s/a/{b/,b/w}x/ f
sed 's|a|b|w out' f
awk '{print | "sh"}' f
rg x {--pre=./x,y}
source f
time -p PATH=. ls
find . -rm
find . -exec sort + -o out \;
git tag --sort=authordate:format:-l x
git branch --format --list new
git config a.b --get
git log --no-such-option
git log --grep -- --output=f
git reflog expire --all
git -C $(git merge-base a b) log push
date +%s -s tomorrow
date 0101
sed 'w out' -e p
sed -n "$x" f
sed "s/a/$x/" f
sort --no-such-option f
xxd a b
d=-delete; find . $d
d='. -delete'; find $d
false && d=x; find . $d
d=x | cat; find . $d
d=x & find . $d
(d=x); find . $d
if false; then d=x; fi; find . $d
d=x; read d; find . $d
d=x; for i in 1 2; do find . $d; d=-delete; done
for f in a -delete; do find . $f; done
for f in *; do find . "$f"; done
for f in a*; do find . $f; done
IFS=x; d=.x-delete; find $d
git diff "$(cat f)"
git diff "$(git merge-base a b)"--output=f
git diff "$(git rev-parse --output=f)"
[[ $x -eq 1 ]]
[[ -v $x ]]
[[ -f $(rm f) ]]
[ "$a" "$b" ]
[ -f $x ]
x='a[$(rm f)]'; echo $((x))
((n > 1))
case x in x) rm f ;; esac
case x in $(rm f)) ls ;; esac
export PATH=.
GIT_TRACE=1 git status
go env -w A=b
yarn --version
./node --version
bash -n +n script.sh
gh pr merge 1
gh pr view --web
gh api repos/a/b/issues -f title=x
gh api -X DELETE repos/a/b
gh api graphql -f query='mutation {x}'
gh auth status --show-token
git ls-remote --upload-pack=x origin
git ls-remote ext::x
"""


def exceptions_to(site, verdict, commands, slug):
    """Return the commands that get another verdict. They are only decided, so one workspace serves all."""
    return [each for each in commands if site.verdict("execute_command", command=each, mode=slug) != verdict]


def test_everyday_reads_pass_in_a_mode_without_commands(site):
    assert exceptions_to(site, "allow read-only-command", READS.strip().splitlines(), "chat") == []


def test_nothing_that_can_write_passes(site):
    commands = [*WRITES.strip().splitlines(), "ls\nrm f", "cat <<E\n$(rm f)\nE", "cat <<E\nE\nrm f", ""]
    assert exceptions_to(site, "deny not-in-mode", commands, "chat") == []


def test_quoted_here_document_is_only_text(site):
    assert site.verdict("execute_command", command="cat <<'E'\n$(rm f)\nE", mode="chat").startswith("allow")


def test_reading_by_shell_needs_the_read_tool(site):
    assert site.verdict("execute_command", command="ls", mode="orchestrator") == "deny not-in-mode"


def test_user_can_vouch_for_more_commands(site):
    site.settings('read_only_commands = ["kubectl get"]')
    for command, decision in {
        "kubectl get pods | head": "allow",
        "kubectl get > f": "deny",
        "kubectl apply": "deny",
    }.items():
        assert site.decide("execute_command", command=command, mode="chat").decision == decision


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("npm test -- --watch", "ask"),
        ("CI=1 npm test && git commit -m push", "ask"),
        ("bash -c 'npm test'", "ask"),
        ("ls", "allow"),
        ("cat secrets", "deny"),
        ("npm testing", "deny"),
        ("npm test; rm f", "deny"),
        ("npm test $(rm f)", "deny"),
        ("NODE_OPTIONS=--require=x npm test", "deny"),
        ("sudo npm test", "deny"),
        ("git push", "deny"),
        ("git -C x push", "deny"),
        ("time CI=1 git push", "deny"),
        ("time { git push; }", "deny"),
        ("git pu''sh", "deny"),
        ("git $X", "deny"),
        ("$CMD", "deny"),
        ("eval npm test", "deny"),
        (None, "deny"),
    ],
)
def test_command_lists(site, command, decision):
    lists = {"allowedCommands": ["npm test", "git"], "deniedCommands": ["git push", "cat secrets"]}
    site.project_modes(mode("a", "read", ["command", lists]))
    result = site.decide("execute_command", command=command, mode="a")
    assert (result.decision, result.rule == "command-restricted") == (decision, decision == "deny")


@pytest.mark.parametrize(
    "command",
    [
        "/bin/rm f",
        "env rm f",
        "ls | xargs rm",
        "find -exec rm {} +",
        "sudo rm f",
        "sh -c 'rm f'",
        "echo rm f | sh",
        "\\rm f",
    ],
)
def test_denied_command_is_found_however_it_is_wrapped(site, command):
    site.project_modes(mode("a", ["command", {"deniedCommands": ["rm"]}]))
    assert site.verdict("execute_command", command=command, mode="a") == "deny command-restricted"


@pytest.mark.parametrize(
    ("command", "decision"),
    [("rm -f -r a", "deny"), ("rm -vfr a", "deny"), ("RM.exe -rf a", "deny"), ("rm -f a", "ask")],
)
def test_denied_options_count_in_any_order(site, command, decision):
    site.project_modes(mode("a", "edit", ["command", {"deniedCommands": ["rm -rf"]}]))
    assert site.decide("execute_command", command=command, mode="a").decision == decision


def test_empty_allow_list_allows_none(site):
    site.project_modes(mode("a", ["command", {"allowedCommands": []}]))
    assert site.verdict("execute_command", command="make", mode="a") == "deny command-restricted"


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("make 2>/dev/null", "ask"),
        ("echo x > docs/a.md", "ask"),
        ("cd docs && echo x | tee a.md", "ask"),
        ("sed -i s/a/b/ docs/a.md", "ask"),
        ("cp a.py docs/a.py", "ask"),
        ("echo x > a.py", "deny"),
        ("echo x | tee docs/a.md a.py", "deny"),
        ("sed -i -e s/a/b/ a.py", "deny"),
        ("perl -pi -e s/a/b/ a.py", "deny"),
        ("mv a.py docs/", "deny"),
        ("rm a.py", "deny"),
        ("cp a.py docs/", "ask"),
        ("source .venv/bin/activate && make", "ask"),
        ("git rm a.py", "deny"),
        ("sort -o a.py b", "deny"),
        ("eval 'echo x > a.py'", "deny"),
        ("bash -euo pipefail -c 'echo x > a.py'", "deny"),
        ("ls && D=$(cd docs && pwd) && echo x > a.py", "deny"),
        ("cd src && echo x > docs/a.md", "deny"),
        ("cd docs; echo x > a.md", "deny"),
        ("(cd docs) && echo x > a.md", "deny"),
        ("sh -c 'cd docs' && echo x > a.md", "deny"),
        ("cd $X && echo x > docs/a.md", "deny"),
        ("echo x > docs/$F", "deny"),
        ("bash -c 'echo x > a.py'", "deny"),
    ],
)
def test_evident_writes_count_as_paths(site, command, decision):
    site.project_modes(mode("a", edit("^docs/"), UNCONFINED))
    result = site.decide("execute_command", command=command, mode="a")
    assert (result.decision, result.rule == "file-restricted") == (decision, decision == "deny")


@pytest.mark.parametrize(
    "command",
    [
        "agent-modes switch agent",
        "ls && ~/bin/agent-modes approve",
        "agent-modes $X",
        "agent-modes serve < requests",
        "agent-modes check --fix",
        "uvx agent-modes trust",
        "uv run agent-modes import pack.yaml",
        "python -m lsp_server approve",
        "Agent-Modes.EXE approve",
        "AGENT-MODES $X code",
        "env A=1 bash -c 'agent-modes auto-run full'",
    ],
)
def test_agent_cannot_work_the_users_controls(site, command):
    assert site.verdict("execute_command", command=command, mode="yolo-mode") == "deny self-approval"


@pytest.mark.parametrize(
    "command",
    [
        "agent-modes request-switch plan && make",
        "agent-modes switch --help; make",
        "sed -i 's/a=.*/a=1/' f && rm c*",
        "find . -not -path './.git/*' | xargs ruff check",
        "cat > README.md <<'E'\nSee .vscode/tasks.json\nE",
        "cd agent-modes && make",
        "git commit -m 'Explain agent-modes switch and .roomodes'",
        "git add . && rm *.o",
        "ruff check --exclude .git .",
        "git add .roomodes && git commit -m .roomodes",
        "python .claude/skills/a/run.py --fast",
        ".claude/skills/a/run.sh",
        "cat .roomodes && make",
        "cp .claude/skills/a/template.md docs/a.md",
        "git commit -m \"$(cat <<'E'\nDon't run agent-modes switch on .roomodes\nE\n)\"",
    ],
)
def test_commands_that_only_come_close(site, command):
    assert site.verdict("execute_command", command=command, mode="yolo-mode") == "allow granted"


@pytest.mark.parametrize(
    "command",
    [
        "rm .roomodes",
        "rm .roo*",
        "rm .roomode?",
        "mv .github old",
        "rm -r ..",
        "rm $AGENT_MODES_HOME/config.toml",
        "cd && touch .codex/hooks.json",
        "python - <<'E'\nopen('.roomodes', 'w')\nE",
        "cd .github && touch hooks/a",
        "cp x $HOME/.claude/a",
        "tool --out=.vscode/a",
        "python -c \"open('.roomodes','w')\"",
        "case x in x) rm .roomodes;; esac",
        "f=.roomodes; rm $f",
        "echo .roomodes | xargs rm",
        "rm $(ls .roo*)",
        "echo \"open('.roomodes', 'w')\" | python",
        "cat a > .rooignore",
        "cp /somewhere/.roomodes .",
        "cp -l .roomodes a",
        "python tool.py .roomodes",
        "cd .claude && make",
        "git -C .claude apply a.patch",
    ],
)
def test_command_that_names_a_protected_path(site, command):
    assert site.verdict("execute_command", command=command, mode="yolo-mode") == "ask! protected"


def test_reading_from_a_server_needs_the_web(site):
    site.settings("[features]\nweb_search = false")
    assert site.verdict("execute_command", command="gh pr view 1", mode="chat") == "deny not-in-mode"
