"""What a script's variables and substitutions can give, and which variables are harmless to set."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from lsp_server.policy.shell.syntax.words import NO_CHAIN, UNSEEN, Command, Part, PartKind, Word

_MAX_VALUE = 4_096
ARRAY = "(...)"  # the text of the part that stands for an array's elements

_NUMBER = r"\$[?#$!]|\$\{(PIPESTATUS\[\d+\]|#\w+)\}"
_REVISION = r"[\w@][\w./@^~-]*|--(abbrev-ref|fork-point|short|show-toplevel|verify)"
_HOME = r"\$HOME|\$\{HOME(:?\?[^}]*)?\}"
CURRENT_FOLDER = r"\$PWD|\$\{PWD(:?\?[^}]*)?\}|\$\( ?pwd( -[LP])? ?\)|`pwd( -[LP])?`"
MKTEMP_ARGUMENTS = r"( -d)?( -t [\w.-]+| /tmp/[\w.-]+)?( -d)?( --suffix=[\w.]+)?"
_TEMPORARY = rf"\$\(mktemp{MKTEMP_ARGUMENTS}\)"
NEW_TEMPORARY = "/tmp/tmp.XXXXXXXXXX"  # stands for what that gives
_OPERAND = (
    rf"{_HOME}|{CURRENT_FOLDER}|{_TEMPORARY}|"
    r"\$\((pwd|go env \w+|date \+[\w%:-]+|git branch --show-current"
    rf"|git (merge-base|rev-parse)( ({_REVISION}))+)( 2>/dev/null)?\)"
)
_FOLDERS = (("HOME", "~", _HOME), ("PWD", ".", CURRENT_FOLDER), ("TMPDIR", NEW_TEMPORARY, _TEMPORARY))

# The shell acts on these, or a program picks code, settings or a server by them.
_SPECIAL = (
    r"(CARGO|DYLD|GH|GIT|GREP|JAVA|LD|NODE|NPM|POSIXLY|RIPGREP|RUST|RUSTC|RUSTUP|SSH|XDG|ZSH|npm_config)_.*"
    r"|(AGENT_MODES|BASH|HIST|LESS|PERL|PROMPT|PYTHON|RUBY).*|.*(ASKPASS|FLAGS|NULLCMD|OPTIONS|OPTS|PROXY|_proxy)"
    r"|(CD|CLASS|F|MAN)?PATH|(cd|f|module_)?path|BROWSER|EDITOR|ENV|GLOBIGNORE|GO(ENV|ROOT|TOOLCHAIN)|HOME|IFS|OPTIND"
    r"|PAGER|PIPESTATUS|PS\d|(OLD)?PWD|S?RANDOM|SECONDS|SHELL|TMPDIR|VISUAL|ZDOTDIR|_"
)
# These change how a program prints or where it caches, and never what it runs.
_HARMLESS = (
    r"(?s)(LANG|LC_[A-Z]+|TZ|CI|TERM|COLUMNS|NO_COLOR|FORCE_COLOR|NODE_ENV|DEBUG|LOG_LEVEL|RUST_(LOG|BACKTRACE)"
    r"|CARGO_TERM_COLOR|GIT_TERMINAL_PROMPT|NODE_NO_WARNINGS|PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED))=.*"
    r"|(GIT_|GH_)?PAGER=(cat)?|(GOCACHE|[A-Z]+_CACHE_DIR)=/tmp(/\w[\w.-]*)+|NODE_OPTIONS=--max-old-space-size=\d+"
)
_SWITCH = r"\d+|true|false"

# These set the variables that they name.
_SETTERS = frozenset(
    {"declare", "export", "getopts", "let", "local", "mapfile", "read", "readarray", "readonly", "typeset"}
    | {"unset", "wait", "(("}
)
_MAY_SET_ANY = frozenset({".", "alias", "builtin", "eval", "shopt", "source", "time", "trap"})


def kind_of_expansion(source: str) -> PartKind:
    if re.fullmatch(_NUMBER, source):
        return "number"
    return "operand" if re.fullmatch(_OPERAND, source) else "unknown"


def is_ordinary(name: str) -> bool:
    """Whether a script may keep any value of its own under this name."""
    return name.isidentifier() and not re.fullmatch(_SPECIAL, name)


def is_harmless_in_environment(assignment: Word) -> bool:
    """Whether a program may be given this variable, and still run only what it would run without."""
    name, _, value = assignment.text.partition("=")
    is_switch = is_ordinary(name) and re.fullmatch(_SWITCH, value)
    return bool(is_switch or re.fullmatch(_HARMLESS, assignment.text))


def has_harmless_assignments(command: Command) -> bool:
    if command.words:
        reads_a_line = command.words[0].text == "read"
        return all(
            is_harmless_in_environment(each) or (reads_a_line and each.text.startswith("IFS="))
            for each in command.assignments
        )
    return all(is_ordinary(_name(each)) or is_harmless_in_environment(each) for each in command.assignments)


def with_values(commands: Sequence[Command]) -> Sequence[Command]:
    """Put in the value of each variable that is set only once, where it has surely been set.

    A path that starts with `$HOME` or `$PWD` comes to start with `~` or `.`, and `$(mktemp)` is a temporary path.
    """
    assigned = {_name(word) for each in commands for word in _may_assign(each)}
    folders = {short: source for name, short, source in _FOLDERS if name not in assigned}
    commands = [_with_folders(command, folders) for command in commands]
    filled = list(_with_constants(commands))
    for before, after in zip(commands, filled, strict=True):
        if before.words and not before.words[0].literal and _may_be_a_setter(after):
            return commands
    if any(word.text in ("cd", "pushd", "popd") for command in commands for word in command.words[:1]):
        folders.pop(".", None)  # a variable may hold what `$PWD` was before
    return [_with_folders(command, folders) for command in filled]


def _may_assign(command: Command) -> Sequence[Word]:
    """Return the words that may set a variable of the shell, or of a shell that the command starts."""
    is_setter = _sets_what_it_names(command) or any(word.text == "env" for word in command.words)
    return (*command.assignments, *command.words[1:]) if is_setter else command.assignments


def _with_folders(command: Command, folders: Mapping[str, str]) -> Command:
    if not any(word.dynamic for word in (*command.words, *command.reads, *command.writes)):
        return command
    words, usable = list(command.words[:1]), dict(folders)
    for before, word in pairwise(command.words):
        words.append(_shortened(word, usable))
        if before.text == "-C":  # from here on, `.` is another folder
            usable.pop(".", None)
    return command._replace(
        words=tuple(words),
        reads=tuple(_shortened(word, folders) for word in command.reads),
        writes=tuple(_shortened(word, folders) for word in command.writes),
    )


def _shortened(word: Word, folders: Mapping[str, str]) -> Word:
    """Return `~/a` for `$HOME/a`, and `--out=./a` for `--out=$PWD/a`."""
    if not (word.dynamic and re.match(rf"(-\w+|[\w-]+=)?{UNSEEN}(/|$)", word.shape)):
        return word
    parts = list(word.parts)
    at = next(at for at, part in enumerate(parts) if part.kind != "text")
    for short, source in folders.items():
        if re.fullmatch(source, parts[at].text):
            parts[at] = Part(short)
    return Word.of(parts)


def _may_be_a_setter(command: Command) -> bool:
    """Whether a command whose program comes from an expansion could set variables."""
    program = command.words[0]
    is_known = program.literal or "/" in program.shape
    return not is_known or _may_set_any(command) or _sets_what_it_names(command) or _is_loop(command)


def _with_constants(commands: Sequence[Command]) -> Iterator[Command]:
    constants = _constants(commands)
    lasting: dict[str, Sequence[Part]] = {}
    in_chain: dict[str, Sequence[Part]] = {}  # set after an `&&`, so sure only until the chain ends
    in_loops: dict[str, Sequence[Part]] = {}
    chain = NO_CHAIN
    for command in commands:
        if command.after == "&":
            lasting.clear()
        if command.after == "done":
            in_loops.clear()
        if command.chain == NO_CHAIN or not constants:
            yield command
            continue
        if command.chain != chain:
            chain = command.chain
            in_chain.clear()
        command = _substituted(command, lasting, in_chain, in_loops)
        yield command
        if command.is_in_main_shell and not command.words:
            values = {_name(each): _value(each) for each in command.assignments if _name(each) in constants}
            (lasting if command.after == ";" else in_chain).update(values)
        elif _is_loop(command) and (name := command.words[1].text) in constants:
            in_loops[name] = [_loop_value(name, command.words[3:])]


def _constants(commands: Sequence[Command]) -> set[str]:
    times = Counter[str]()
    for command in commands:
        if _may_set_any(command):
            return set()
        times.update(map(_name, command.assignments))
        if _is_loop(command):
            times[command.words[1].text] += 1
        elif _sets_what_it_names(command):
            times.update(2 * re.findall(r"\w+", " ".join(word.text for word in command.words[1:])))
    return {name for name, count in times.items() if count == 1 and is_ordinary(name)}


def _may_set_any(command: Command) -> bool:
    if not command.words:
        return any(_name(each) == "IFS" for each in command.assignments)
    program, *arguments = command.words
    if program.text == "command":
        return not (arguments and arguments[0].text in ("-v", "-V"))
    if program.text in _SETTERS - {"((", "export"} and not all(word.literal for word in arguments):
        return True
    return program.text in _MAY_SET_ANY


def _sets_what_it_names(command: Command) -> bool:
    match [word.text for word in command.words[:2]]:
        case ["$((", expression]:
            return re.search(r"=|\+\+|--", expression) is not None
        case ["for", _] | ["printf", "-v"]:
            return True
        case [program, *_]:
            return program in _SETTERS
    return False


def _is_loop(command: Command) -> bool:
    return [word.text for word in command.words[:3:2]] == ["for", "in"]


def _loop_value(name: str, values: Sequence[Word]) -> Part:
    """Return what stands for a loop's variable. It is quoted if it needs no quotes to stay one word."""
    if any(word.could_be_any_option or word.text.startswith("-") for word in values):
        return Part(f"${name}", "unknown", quoted=False)
    is_plain = all(word.literal and re.fullmatch(r"[\w./@:-]+", word.text) for word in values)
    return Part(f"${name}", "operand", quoted=is_plain)


def _name(assignment: Word) -> str:
    return assignment.text.partition("=")[0].removesuffix("+")


def _value(assignment: Word) -> list[Part]:
    first, *rest = assignment.parts
    name, _, start = first.text.partition("=")
    if name.endswith("+") or len(assignment.text) > _MAX_VALUE:
        return [Part(f"${_name(assignment)}", "unknown")]
    return [Part(start), *rest]


def _substituted(command: Command, *scopes: Mapping[str, Sequence[Part]]) -> Command:
    def replaced(part: Part) -> Sequence[Part]:
        name, _, subscript = part.text.removeprefix("$").strip("{}").partition("[")
        value = next((scope[name] for scope in scopes if name in scope), None)
        if part.kind != "unknown" or value is None:
            return [part]
        if subscript and not (value[-1].text == ARRAY and re.fullmatch(r"(\d+|[@*])\]", subscript)):
            return [part]
        if part.quoted:
            return [each._replace(quoted=True) for each in value]
        if not _stays_one_word(value):
            return [part]
        return [each._replace(quoted=False) for each in value]

    def each_of(words: Sequence[Word]) -> tuple[Word, ...]:
        return tuple(
            Word.of([new for part in word.parts for new in replaced(part)]) if word.dynamic else word
            for word in words
        )

    return command._replace(
        words=each_of(command.words),
        assignments=each_of(command.assignments),
        reads=each_of(command.reads),
        writes=each_of(command.writes),
    )


def _stays_one_word(value: Sequence[Part]) -> bool:
    if len(value) == 1 and value[0].kind == "operand":  # a loop's
        return value[0].quoted
    texts = "".join(part.text for part in value if part.kind == "text")
    return any(part.text for part in value) and not re.search(r"[\s{}\\]", texts)
