"""Programs that set something up and then run another, as `uv run` and `npx` do."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server.policy.shell.programs.options import Option, parse
from lsp_server.policy.shell.syntax.words import Word


class _Runner(NamedTuple):
    subcommands: str = ""  # a pattern for the word after which the command follows
    options: str = ""  # those that take a value
    operands: int = 0  # words between the options and the command
    own: str | None = None  # if the subcommand may be left out: its others, which name no program
    script: tuple[str, ...] = ()  # the options whose value is a line for a shell
    folder: tuple[str, ...] = ()  # those whose value is where the command runs
    needs_dashes: bool = False  # the command follows `--`, where that is given


_NPM = _Runner(
    options="-c= -p= -w= --call= --package= --prefix= --registry= --workspace=",
    script=("-c", "--call"),
    folder=("-w", "--workspace"),
)
_UV = _Runner(
    options="""-p= -w= --directory= --env-file= --extra= --from= --group= --index= --index-url= --no-group=
        --only-group= --package= --project= --python= --with= --with-editable= --with-requirements=""",
    folder=("--directory",),
)
_OF_PACKAGE_MANAGERS = """add audit bin cache config create env i import info init install link list ln ls outdated pack
    patch prune publish rebuild remove rm run test un uninstall unlink up update upgrade version why"""
_CONDA = _Runner("run", "-n= -p= --cwd= --name= --prefix=", folder=("--cwd",))
_RUN, _EXEC = _Runner("run"), _Runner("exec")

_RUNNERS = {
    **dict.fromkeys(("bunx", "npx", "pnpx"), _NPM),
    **dict.fromkeys(("conda", "mamba", "micromamba"), _CONDA),
    **dict.fromkeys(("devbox", "hatch", "pdm", "pipenv", "rye"), _RUN),
    **dict.fromkeys(("asdf", "bundle", "cabal", "composer", "opam", "pyenv", "rbenv", "stack"), _EXEC),
    **dict.fromkeys(("chronic", "corepack", "unbuffer", "winpty"), _Runner()),
    **dict.fromkeys(("doppler", "dotenvx", "infisical", "op"), _Runner("run", needs_dashes=True)),
    "aws-vault": _Runner("exec", operands=1, needs_dashes=True),
    "bun": _Runner("x|run", "--cwd= --filter=", folder=("--cwd",)),
    "caffeinate": _Runner(options="-t= -w="),
    "cross-env": _Runner(),
    "direnv": _Runner("exec", operands=1),
    "dotenv": _Runner("run", "-e= -f= -v=", own="", needs_dashes=True),
    "flock": _Runner("", "-c= -E= -w= --command= --timeout= --wait=", operands=1, script=("-c", "--command")),
    "fnm": _Runner("exec", "--using="),
    "go": _Runner("tool"),
    "ionice": _Runner(options="-c= -n="),
    "mise": _Runner("exec|x", "-c= -C= --cd= --command=", script=("-c", "--command"), needs_dashes=True),
    "nix-shell": _Runner(options="--command= --run=", script=("--command", "--run")),
    "npm": _NPM._replace(subcommands="exec|x"),
    "nvm": _Runner("exec", operands=1),
    "pipx": _Runner("run", "--python= --spec="),
    "pixi": _Runner("run|exec", "-e= --environment= --manifest-path="),
    "pnpm": _Runner(
        "dlx|exec", "-C= -F= --dir= --filter= --package=", own=_OF_PACKAGE_MANAGERS, folder=("-C", "--dir")
    ),
    "poetry": _Runner("run", "-C= -P= --directory= --project=", folder=("-C", "--directory")),
    "rtk": _Runner("err|proxy|summary|test", own=""),
    "rustup": _Runner("run", operands=1),
    "strace": _Runner(options="-e= -o= -s="),
    "taskset": _Runner(operands=1),
    "uv": _UV._replace(subcommands="run"),
    "uvx": _UV,
    "volta": _Runner("run", "--node= --npm= --yarn="),
    "xcrun": _Runner(options="--sdk= --toolchain="),
    "xvfb-run": _Runner(options="-n= -s= --server-args="),
    "yarn": _Runner("dlx|exec|run", "-p= --cwd= --package=", own=_OF_PACKAGE_MANAGERS, folder=("--cwd",)),
}


class Launch(NamedTuple):
    words: Sequence[Word]
    folder: Word | None = None  # where it runs, if that is another


def launch_of(program: str, arguments: Sequence[Word]) -> Launch | None:
    """Return the command that a runner is given."""
    if re.fullmatch(r"py|python[\d.]*|pypy3?", program):
        return _module(arguments)
    if program == "uv" and [word.text for word in arguments[:2]] == ["tool", "run"]:
        arguments = arguments[1:]
    if (runner := _RUNNERS.get(program)) is None:
        return None
    options: list[Option] = []

    def after_options(words: Sequence[Word]) -> list[Word]:
        given = parse(words, runner.options, ends_at_operand=True)
        options.extend(given.options)
        return given.operands

    words = after_options(arguments)
    if program == "yarn" and words and words[0].text == "workspace":
        words = words[2:]
    if words and runner.subcommands:
        if re.fullmatch(runner.subcommands, words[0].text):
            words = after_options(words[1:])
        elif runner.own is None or words[0].text in runner.own.split():
            return None
    words = after_options(words[runner.operands :])
    if runner.needs_dashes:
        words = parse(arguments).separated or words
    elif [word.text for word in words[1:2]] == ["--"] and runner.options == _NPM.options:
        del words[1]
    for name, value in options:
        if name in runner.script:
            words = [Word("sh"), Word("-c"), value]
    if not words:
        return None
    folder = next((value for name, value in options if name in runner.folder), None)
    return Launch([_without_version(words[0]), *words[1:]], folder)


def passed_on(program: str, arguments: Sequence[Word]) -> Sequence[Word]:
    """Return the command of a runner that is given nothing else, and that does nothing else."""
    if program == "rtk" and [word.text for word in arguments[:1]] == ["proxy"]:
        arguments = arguments[1:]
    is_bare = bool(arguments) and not arguments[0].text.startswith("-")
    if program == "rtk" and is_bare and arguments[0].text in ("err", "summary", "test"):  # these run the rest
        return ()
    return arguments if is_bare and program in ("caffeinate", "chronic", "rtk", "unbuffer", "winpty") else ()


def _module(arguments: Sequence[Word]) -> Launch | None:
    """Return what `python -m` runs. All that follows the module is its own."""
    for end in range(1, min(len(arguments), 8) + 1):
        given = parse(arguments[:end], "-c= -m= -W= -X=")
        if given.operands or given.has("-c"):
            break
        if (modules := given.values("-m")) and modules[0].text:
            return Launch([modules[0], *arguments[end:]])
    return None


def _without_version(package: Word) -> Word:
    """Return `vercel` for `vercel@latest`, and `ruff` for `ruff==0.5`."""
    name = re.sub(r"(?<=\w)(@|==)[\w.^~*-]+$", "", package.text)
    return package if package.dynamic or name == package.text else Word(name)
