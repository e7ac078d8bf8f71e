"""The ways to write one option or command, so that a rule on any of them covers the others."""

import re
from collections.abc import Sequence

from lsp_server.policy.shell.programs.options import parse
from lsp_server.policy.shell.syntax.words import Word

_RECURSIVE = {"-r": "--recursive", "-R": "--recursive"}
_FORCE = {"-f": "--force"}

# For a program or a subcommand of Git: each spelling, and the options that it stands for.
_MEANINGS = {
    "chmod": {"-R": "--recursive"},
    "chown": {"-R": "--recursive"},
    "cp": _RECURSIVE | _FORCE,
    "git add": _FORCE | {"-A": "--all"},
    "git branch": _FORCE | {"-d": "--delete", "-D": "--delete --force"},
    "git checkout": _FORCE,
    "git clean": _FORCE,
    "git commit": {"-n": "--no-verify", "-a": "--all"},
    "git push": _FORCE | {"-d": "--delete", "+": "--force", ":": "--delete", "--mirror": "--mirror --force"},
    "git tag": _FORCE | {"-d": "--delete"},
    "mv": _FORCE,
    "npm": {"-g": "--global"},
    "rm": _RECURSIVE | _FORCE,
}

_OF_NODE = {"install": "i", "run test": "t test tst", "run start": "start", "run": "run-script"}
_OF_DOCKER = {
    **{name: f"container,{name}" for name in ("exec", "kill", "rm", "run", "stop")},
    **{name: f"image,{name}" for name in ("build", "pull", "push")},
    "rmi": "image,rm image,remove",
}
# For a program: its subcommands, and their other names. A comma parts the words of one name.
_ALIASES = {
    "brew": {"uninstall": "remove rm"},
    "bun": {"add": "a", "install": "i", "remove": "rm uninstall"},
    "cargo": {"build": "b", "check": "c", "remove": "rm", "run": "r", "test": "t"},
    "docker": _OF_DOCKER,
    "gem": {"install": "i"},
    "git": {"add": "stage"},
    "helm": {"uninstall": "del delete un"},
    "npm": _OF_NODE
    | {
        "ci": "clean-install ic install-clean",
        "exec": "x",
        "install": "add i in ins inst insta instal install-test isntall it",
        "link": "ln",
        "uninstall": "r remove rm un unlink",
        "update": "up upgrade",
    },
    "pnpm": _OF_NODE | {"remove": "rm un uninstall", "update": "up upgrade"},
    "podman": _OF_DOCKER,
}
_INSTALL_BY_DEFAULT = ("bundle", "yarn")
_BEFORE_SUBCOMMAND = "-C= -F= -H= -w= --context= --cwd= --dir= --filter= --prefix= --registry= --workspace="


def canonical(program: str, arguments: Sequence[Word]) -> list[Word]:
    """Return a command by its usual names, as `npm install` for `npm i`, and `pip` for `pip3`."""
    program = re.sub(r"^(pip|python)[\d.]+$", r"\1", program)
    if program == "docker-compose":
        return [Word("docker"), Word("compose"), *arguments]
    given = parse(arguments, _BEFORE_SUBCOMMAND, ends_at_operand=True)
    start = [Word(program), *arguments[: len(arguments) - len(given.operands)]]
    if program in _INSTALL_BY_DEFAULT and not (
        given.operands or given.has("-h", "-v", "--help", "--version")
    ):
        return [*start, Word("install")]
    for name, aliases in _ALIASES.get(program, {}).items():
        for alias in (each.split(",") for each in aliases.split()):
            if given.texts[: len(alias)] == alias:
                return [*start, *map(Word, name.split()), *given.operands[len(alias) :]]
    return [*start, *given.operands]


def options_in(command: str, arguments: Sequence[Word]) -> set[str]:
    """Return the options among the arguments, each in one spelling. One after `--` may be passed on, so it counts."""
    meanings = _MEANINGS.get(command, {})
    # A word such as `-std=c11` is no bundle of letters.
    spellings = [word.text for word in arguments if re.match("-[^-]*[^a-zA-Z-]", word.text)]
    spellings += [text.partition("=")[0] for text in spellings]
    given = parse([word for word in arguments if word.text != "--" and word.text not in spellings])
    spellings += [option.name for option in given.options]
    spellings += [f"{name}={value.text}" for name, value in given.options if value.text]
    spellings += [text[0] for text in given.texts if text[:1] in meanings]  # as in `git push origin +main`
    return {option for spelling in spellings for option in meanings.get(spelling, spelling).split()}


def is_among(option: str, given: set[str]) -> bool:
    """Whether an option is given, perhaps cut short."""
    is_long = option.startswith("--") and "=" not in option
    return option in given or (is_long and any(len(each) > 2 and option.startswith(each) for each in given))
