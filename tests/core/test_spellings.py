"""A limit holds however a path or a command is ordinarily written."""

import json
import os

import pytest

from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.deny_entries import ignore_file_problems
from lsp_server.model import limits
from tests.support.site import UNCONFINED, commit_all, edit, git, mode, worktree


def verdict(site, command, slug="yolo-mode"):
    return site.verdict("execute_command", command=command, mode=slug)


def those(site, wanted, commands, slug="yolo-mode"):
    return [command for command in commands if verdict(site, command, slug).startswith(wanted)]


def lines(text):
    return [line.strip().replace("⏎", "\n") for line in text.strip().splitlines()]


@pytest.mark.parametrize("file", [".rooignore", ".roomodes"])
@pytest.mark.parametrize(
    ("pattern", "denied", "allowed"),
    [
        ("HOME/.ssh/", "HOME/.ssh/id", ".ssh/id"),
        ("$HOME/.aws/*", "HOME/.aws/credentials", ".aws/credentials"),
        ("ROOT/config/*.key", "config/a.key", "api/config/a.key"),
        ("ROOT/secrets/", "secrets/a", "secrets.md"),
        (r"secrets\key.pem", "secrets/key.pem", "secrets/other"),
        (r"secrets\*.pem", "secrets/a.pem", "a.pem"),
        (".\\secrets\\", "secrets/a", "api/secrets/a"),
        ("*.{pem,key}", "api/a.key", "a.keys"),
        ("{secrets,api/{a,b}}/", "api/b/x", "api/c/x"),
        ("key[[:digit:]]", "key1", "keyd]"),
        ("key[![:upper:]]", "key1", "keyA"),
        (".env  # the keys", ".env", "keys"),
        ('".env"', ".env", "env"),
        (r"\[id\].txt", "[id].txt", "i.txt"),
    ],
)
def test_pattern_as_people_type_it(site, file, pattern, denied, allowed):
    def real(text):
        return text.replace("$HOME", "\0").replace("HOME", str(site.home)).replace("\0", "$HOME")

    pattern = real(pattern).replace("ROOT", str(site.root))
    site.write(file, pattern if file == ".rooignore" else json.dumps({"deny": {"read": [pattern]}}))
    assert site.decide("read_file", real(denied)).pattern == pattern
    assert site.verdict("read_file", allowed) == "allow granted"


def test_absolute_pattern_can_be_reopened_and_reaches_a_worktree(site):
    site.write("a", "")
    commit_all(site.root)
    tree = worktree(site.root, "../tree")
    site.write(".rooignore", f"{site.root}/keys/*\n!{site.root}/keys/public\n")
    paths = ("keys/private", str(tree / "keys/private"), "keys/public")
    assert [site.decide("read_file", path).decision for path in paths] == ["deny", "deny", "allow"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (r".*\.pem", "regular expression"),
        ("*.(pem|key)", "regular expression"),
        ("..\\other\\key", "absolute path"),
        ("secrets\test", "control character"),
        ("key[[:digits:]]", "not a gitignore pattern"),
    ],
)
def test_pattern_that_would_deny_nothing_is_named(entry, cause):
    [problem] = checker().check(json.dumps({"deny": {"read": [entry]}})).problems
    text = f"\ufeff# .*\\.x\r\n.env\r\n{entry}\r\n"
    [in_ignore_file] = ignore_file_problems(text)
    assert (
        cause in problem.summary and cause in in_ignore_file.summary and in_ignore_file.span.of(text) == entry
    )


@pytest.mark.posix
def test_home_and_current_folder_are_paths(site):
    site.write(site.home / ".ssh/id", "")
    site.write("locked/a", "")
    site.settings('deny.read = ["~/.ssh/id"]\ndeny.edit = ["/locked/"]')
    denied = lines("""
        cat "$HOME"/.ssh/*
        cd "${HOME}/.ssh" && cat id
        cp -r "$HOME/.ssh" /tmp/copy
        echo x > "$PWD/locked/a"
        cd locked && touch "$(pwd)/b"
        d=$PWD/locked; rm -r "$d"
        sort --output=$PWD/locked/a b
        rm `pwd`/locked/*
    """)
    passed = ['cd docs && touch "$PWD/locked/a"']
    assert those(site, "deny", denied + passed) == denied
    site.project_modes(mode("docs", edit("^docs/"), UNCONFINED))
    passed = ['touch "$PWD/docs/a"', 'cd docs && touch "$(pwd)/a"']
    denied = ['d=$PWD; cd docs && touch "$d/a"', 'git -C docs restore "$PWD/a"', 'PWD=/; touch "$PWD/docs/a"']
    assert those(site, "deny", denied + passed, "docs") == denied


@pytest.mark.posix
def test_removing_home_or_a_checkout_asks_even_in_yolo(site):
    for name in (
        "build/a",
        "build/deps/x/.git/HEAD",
        "../code/team/other/.git/HEAD",
        "../home/notes/a",
        "a.log",
    ):
        site.write(name, "")
    os.symlink("../code", site.root / "link")
    asked = lines("""
        rm -rf "$HOME"
        rm -rf ${HOME}/
        rm -rf "${HOME:?}"/*
        rm -rf ~/*
        cd && rm -r *
        rm -rf "$PWD"
        rm -rf "$(pwd)"
        rm -rf ./*
        rm -rf {*,.*}
        rm -rf "$(git rev-parse --show-toplevel)"
        cd missing; rm -rf *
        (cd build); rm -rf *
        cd build && rm -rf ../*
        sudo rm -rf ../code/team/other
        rm -r ../code
        rm -rf ../c*
        rm -rf link/
        find . -mindepth 1 -delete
        find ~ -type f -exec rm {} +
        npx rimraf ../code
    """)
    passed = lines("""
        rm -rf build *.log
        rm -rf "$PWD/build" "$HOME/notes"
        cd build && rm -rf "$(pwd)"
        cd build⏎rm -rf *
        cd "$d" && rm -rf *
        export HOME=$(mktemp -d); rm -rf "$HOME"
        rm -rf link
        find . -name '*.log' -delete
    """)
    assert those(site, "ask!", asked + passed) == asked
    assert site.verdict("delete_file", "../code", mode="yolo-mode") == "ask! destructive"


@pytest.mark.posix
def test_writes_behind_bundled_options_and_defaults(site):
    for name in ("src/a.py", "src/a.rs", "src/a.go", "src/a.js", "docs/a.md"):
        site.write(name, "")
    site.project_modes(mode("docs", "read", edit("^docs/"), UNCONFINED))
    denied = lines("""
        curl -fsSLo src/a localhost
        curl -sosrc/a localhost
        curl -fsSLO localhost/a.py
        curl --output-dir src -o a localhost
        wget -qO src/a localhost
        wget localhost/a.py
        sort -uo src/a docs/a.md
        sed -ni.bak p src/a.py
        cp -vt src docs/a.md
        tar xzf docs/a.tgz
        tar -czf src/a.tgz docs
        unzip -qd src docs/a.zip
        gzip src/a.py
        ruff format
        uv run --with x ruff check --fix
        cargo fmt --all
        go fmt ./...
        npx eslint --fix
        flock /tmp/lock rm src/a.py
        RM src/a.py
        rm.exe src/a.py
        git.exe reset --hard
        git reset --keep HEAD
        git read-tree -mu HEAD
    """)
    passed = lines("""
        curl -fsSLo docs/a localhost
        curl -sSo /dev/null -H -o localhost
        curl -so - localhost
        wget -qO- localhost
        wget -qP docs localhost/a.md
        sort -to src/a.py
        tar tzf docs/a.tgz
        tar xzf a.tgz -C docs
        gzip -c src/a.py
        cd docs && ruff format
        uv run --directory docs ruff format
        ruff format --check
        ruff format -
        cargo fmt -- --check
        go doc fmt
        pnpm rm left-pad
        pnpm install one two
        git read-tree HEAD
    """)
    assert those(site, "deny", denied + passed, "docs") == denied


def test_formatter_without_a_path_leaves_build_output_alone(site, monkeypatch):
    monkeypatch.setattr(limits, "FOLDER_ENTRIES", 20)
    for number in range(30):
        site.write(f"target/{number}.rs", "")
    site.write(".gitignore", "/target\n")
    site.write(".rooignore", "target/\n")
    assert verdict(site, "cargo fmt") == "allow granted"
    site.write("src/target/a.rs", "")
    assert verdict(site, "cargo fmt") == "deny denied"


RUNNERS = lines("""
    npx
    npx -y
    npm exec --
    pnpm exec
    pnpm --filter web exec
    pnpm dlx
    pnpm
    yarn
    bunx
    bun x
    uv run
    uv run --with x --frozen
    uv tool run
    uvx --from x
    python -m
    python3.12 -um
    poetry run
    pipx run
    conda run -n base
    bundle exec
    mise exec node@20 --
    direnv exec .
    dotenv -e a --
    cross-env A=1
    flock -w 5 /tmp/lock
    rtk
    rtk proxy
    timeout 5 uv run python -m
""")


@pytest.mark.parametrize("key", ["deny", "deniedCommands"])
def test_denied_command_behind_a_runner(site, key):
    if key == "deny":
        site.project_modes(mode("a", "edit", "command", deny={"command": ["tool deploy"]}))
    else:
        site.project_modes(mode("a", "edit", ["command", {key: ["tool deploy"]}]))
    denied = [f"{runner} tool deploy" for runner in RUNNERS]
    denied += ["npx tool@latest deploy", "flock a -c 'tool deploy'", "uv run sh -c 'make && tool deploy'"]
    passed = [f"{runner} tool build" for runner in RUNNERS]
    passed += [
        "uv run echo tool deploy",
        "pnpm add tool deploy",
        "python a.py -m tool deploy",
        "uv run $SCRIPT",
    ]
    assert those(site, "deny", denied + passed, "a") == denied


def test_runner_leaves_allowed_commands_as_they_are(site):
    lists = {"allowedCommands": ["make", "uv run pytest", "npx"], "deniedCommands": ["pytest", "vercel"]}
    site.project_modes(mode("a", "read", "edit", ["command", lists]))
    denied = ["uv run make", "flock a make", "rtk make", "pytest", "npx vercel"]
    assert those(site, "deny", [*denied, "uv run pytest -q", "npx tsc"], "a") == denied


@pytest.mark.parametrize(
    ("entry", "denied", "passed"),
    [
        ("npm install", ["npm i", "npm add a", "npm --prefix web i", "npm.cmd i"], ["npm init", "npm run i"]),
        ("npm i -g", ["npm install --global a"], ["npm install a"]),
        ("npm test", ["npm t", "npm run test", "npm run-script test"], ["npm run build"]),
        ("yarn install", ["yarn", "yarn --frozen-lockfile"], ["yarn build", "yarn --version"]),
        ("pip install", ["pip3 install a", "python -m pip install a"], ["pip3 list"]),
        ("docker rm", ["docker container rm a"], ["docker container ls"]),
        ("npm run deploy*", ["npm run-script deploy:prod", "rtk npm run deploy:prod"], ["npm run dev"]),
    ],
)
def test_denied_command_under_another_name(site, entry, denied, passed):
    site.settings(f'deny.command = ["{entry}"]')
    assert those(site, "deny", denied + passed) == denied


def test_denied_push_covers_each_way_to_reach_the_branch(site):
    site.write("a", "")
    commit_all(site.root)
    git(site.root, "branch", "-M", "main")
    git(site.root, "remote", "add", "origin", "../remote")
    site.settings('deny.command = ["git push origin main"]')
    anywhere = lines("""
        git push origin HEAD:main
        git push origin refs/heads/main
        git push -u origin topic:refs/heads/main
        git push origin topic main
        git push origin :main
        git push --all
        git switch main && git push
    """)
    on_main = ["git push", "git push origin", "git push -u origin HEAD", "git checkout a.txt && git push"]
    passed = [
        "git push origin main:topic",
        "git push fork main",
        "git push --tags",
        "git switch -c b && git push",
    ]
    assert those(site, "deny", anywhere + on_main + passed) == anywhere + on_main
    git(site.root, "switch", "-c", "topic")
    assert those(site, "deny", anywhere + on_main + passed) == anywhere
    for key, value in {"push.default": "upstream", "branch.topic.remote": "origin"}.items():
        git(site.root, "config", key, value)
    git(site.root, "config", "branch.topic.merge", "refs/heads/main")
    assert verdict(site, "git push") == "deny denied"


DESTROY_HISTORY = lines("""
    git push --force
    git push -uf origin a
    git push --force-with-lease
    git push origin +a
    git push origin :a
    git commit -a --amend
    git branch -D a
    git branch -df a
    git rebase main
    git reset HEAD~2
    git reset --soft a
    git checkout -B a
    git tag -d v1
    git reflog expire --all
    git filter-branch
    rtk git -C a push -f
""")
KEEP_HISTORY = lines("""
    git push -u origin "$branch"
    git push -n --force
    git commit -m --amend
    git commit -mfix
    git branch -d a
    git rebase --abort
    git rebase --continue
    git reset
    git reset HEAD a.py
    git reset a.py
    git tag -m -d v1
""")


@pytest.mark.parametrize("groups", [[], [edit("^docs/")]], ids=["no edit group", "pattern"])
def test_destroying_history_asks_where_edits_are_limited(site, groups):
    site.global_modes(mode("a", "read", *groups, "command", fullAutoRun=True))
    assert those(site, "ask! destructive", DESTROY_HISTORY + KEEP_HISTORY, "a") == DESTROY_HISTORY
    assert those(site, "allow", DESTROY_HISTORY) == DESTROY_HISTORY


def test_allowed_commands_must_name_what_destroys_history(site):
    allowed = ["git", "git push", "git commit --amend", "git rebase", "git reset"]
    site.project_modes(mode("a", "read", ["command", {"allowedCommands": allowed}]))
    asked = ["git push -f", "git branch -D a"]
    named = ["git commit -a --amend", "git rebase main", "git reset HEAD~"]
    assert those(site, "ask!", asked + named, "a") == asked
