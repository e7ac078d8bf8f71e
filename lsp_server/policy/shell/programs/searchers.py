"""Programs that search, compare or pack all that a folder holds."""

import posixpath
import re
from collections.abc import Callable, Sequence

from lsp_server.model import globs
from lsp_server.policy.shell.programs import archives, find, text
from lsp_server.policy.shell.programs.git import GitCall
from lsp_server.policy.shell.programs.options import Arguments, parse
from lsp_server.policy.shell.programs.scanning import (
    Choice,
    Scan,
    Visited,
    depth_in,
    fits,
    fits_as_in_git,
    texts_of,
)
from lsp_server.policy.shell.syntax.words import Word

GITIGNORE = ".gitignore"

HERE = [Word(".")]
# The names of the files of ripgrep's common types. Any other type may hold any file.
_TYPES = {
    "c": "*.[chH] *.[chH].in *.cats",
    "cpp": "*.[ChH] *.[ch]pp *.[ch]xx *.cc *.hh *.in *.inl",
    "cs csharp": "*.cs",
    "css": "*.css *.scss",
    "dart": "*.dart",
    "go": "*.go",
    "html": "*.ejs *.htm *.html",
    "java": "*.java *.jsp *.jspx *.properties",
    "js": "*.cjs *.js *.jsx *.mjs *.vue",
    "json": "*.json *.sarif composer.lock",
    "kotlin": "*.kt *.kts",
    "lua": "*.lua",
    "markdown md": "*.markdown *.md *.mdown *.mdwn *.mdx *.mkd *.mkdn",
    "php": "*.php *.php[3-8] *.pht *.phtml",
    "py python": "*.py *.pyi",
    "ruby": "*.gemspec *.rake *.rb *.rbw .irbrc Gemfile Rakefile config.ru",
    "rust": "*.rs",
    "sql": "*.psql *.sql",
    "swift": "*.swift",
    "toml": "*.toml Cargo.lock",
    "ts typescript": "*.cts *.mts *.ts *.tsx",
    "vue": "*.vue",
    "yaml": "*.yaml *.yml",
}
_NAMES_OF_TYPE = {name: patterns.split() for names, patterns in _TYPES.items() for name in names.split()}

# Each with the option that turns it off.
_RG_IGNORE_FILES = {
    ".rgignore": "--no-ignore-dot",
    ".ignore": "--no-ignore-dot",
    GITIGNORE: "--no-ignore-vcs",
}
_AG = "-A* -B* -C* -g= -G= -m= -p= -W= --depth= --file-search-regex= --ignore= --ignore-dir= --max-count="
_ACK = "-A= -B= -C* -m= -t= --ignore-dir= --ignore-file= --match= --type="
_DIFF = "-C= -F= -I= -L= -S= -U= -W= -x= -X= --exclude= --exclude-from= --label="
_FD = "-d= -e= -E= -j= -t= --exclude= --extension= --max-depth= --type="
_FD_RUNS = ("-x", "-X", "--exec", "--exec-batch")


def _paths(given: Arguments) -> list[Word]:
    """Return the operands of a search, apart from its pattern."""
    return given.operands if given.has(*text.GIVE_PATTERN) else given.operands[1:]


def _without(patterns: Sequence[Word]) -> Choice:
    """Return the choice of a program that leaves out the entries whose names match."""
    texts = texts_of(patterns)
    return lambda entry: False if any(fits(each.rstrip("/"), entry.name) for each in texts) else None


def _grep(arguments: Sequence[Word]) -> Scan | None:
    given = parse(arguments, text.GREP_OPTIONS)
    follows_links = given.has("-R", "--dereference-recursive")
    recurses = any(word.text == "recurse" for word in given.values("-d", "--directories"))
    if not (follows_links or recurses or given.has("-r", "--recursive")):
        return None
    of_folders = _without(given.values("--exclude-dir"))
    rules = [
        (name == "--include", pattern)
        for name, value in given.named("--include", "--exclude")
        for pattern in texts_of([value])
    ]

    def choice(entry: Visited) -> bool | None:
        if entry.is_folder:
            return of_folders(entry)
        for includes, pattern in reversed(rules):
            matches = fits(pattern, entry.name)
            if matches or (matches is None and includes):
                return includes
        return not (rules and rules[0][0])

    return Scan(
        _paths(given) or HERE,
        by_options=choice,
        follows_links=follows_links,
        excluding=lambda name, path, is_folder: [
            f"--exclude-dir={name}" if is_folder else f"--exclude={name}"
        ],
    )


def ripgrep(arguments: Sequence[Word]) -> Scan | None:
    given = parse(arguments, text.RG_OPTIONS)
    only_lists = given.has("--files")
    if not (only_lists or given.operands or given.has(*text.GIVE_PATTERN)):
        return None
    freedom = len(given.named("-u", "--unrestricted"))
    obeyed = tuple(name for name, option in _RG_IGNORE_FILES.items() if not given.has(option))
    ignores_none = freedom or given.has(
        "--no-ignore", "--no-ignore-parent", "--no-ignore-exclude", "--no-ignore-global"
    )
    return Scan(
        (given.operands if only_lists else _paths(given)) or HERE,
        max_depth=depth_in(given.values("-d", "--max-depth")),
        by_options=_overrides(given),
        ignore_files=() if ignores_none else obeyed,
        by_type=_types(given),
        skips_hidden=freedom < 2 and not given.has("-.", "--hidden"),
        follows_links=given.has("-L", "--follow"),
        only_lists=only_lists,
        excluding=lambda name, path, is_folder: ["-g", f"!{name}"],
    )


def _overrides(given: Arguments) -> Choice:
    """Return the choice that `-g` makes. The last one that matches decides, even for a hidden or ignored file."""
    rules = [
        (not value.text.startswith("!"), pattern, name == "--iglob")
        for name, value in given.named("-g", "--glob", "--iglob")
        for pattern in globs.alternatives(value.text.removeprefix("!"))
    ]

    def choice(entry: Visited) -> bool | None:
        for includes, pattern, ignores_case in reversed(rules):
            path = entry.plain_path
            if ignores_case:
                pattern, path = pattern.lower(), path.lower()
            matches = fits_as_in_git(pattern, path, is_folder=entry.is_folder)
            # A path that is not given from the current folder may be matched from there all the same.
            may_match = matches is None or (
                "/" in pattern.removeprefix("**/") and path.startswith(("/", "~"))
            )
            if matches or (includes and may_match):
                return includes
        return False if any(includes for includes, _, _ in rules) and not entry.is_folder else None

    return choice


def _types(given: Arguments) -> Choice:
    wanted = [each for word in given.values("-t", "--type") for each in _NAMES_OF_TYPE.get(word.text, ["*"])]
    unwanted = [
        each for word in given.values("-T", "--type-not") for each in _NAMES_OF_TYPE.get(word.text, [])
    ]
    if wanted and given.has("--type-add"):
        wanted = ["*"]

    def choice(entry: Visited) -> bool | None:
        if entry.is_folder:
            return None
        if wanted:
            return any(fits(pattern, entry.name) for pattern in wanted)
        return False if any(fits(pattern, entry.name) for pattern in unwanted) else None

    return choice


def _ag(arguments: Sequence[Word]) -> Scan | None:
    given = parse(arguments, _AG)
    if not given.operands or given.has("-g"):
        return None
    if given.has("-u", "--unrestricted"):  # then it takes no notice even of `--ignore`
        return Scan(given.operands[1:] or HERE, follows_links=given.has("-f", "--follow"))
    obeyed = (".ignore",) if given.has("-U", "--skip-vcs-ignores") else (".ignore", GITIGNORE)
    return Scan(
        given.operands[1:] or HERE,
        by_options=_without(given.values("--ignore", "--ignore-dir")),
        ignore_files=obeyed,
        skips_hidden=not given.has("--hidden"),
        follows_links=given.has("-f", "--follow"),
        excluding=lambda name, path, is_folder: [f"--ignore={name}"],
    )


def _ack(arguments: Sequence[Word]) -> Scan | None:
    given = parse(arguments, _ACK)
    if not given.operands or given.has("-f", "-g"):
        return None
    names = [Word(word.text.removeprefix("is:")) for word in given.values("--ignore-dir", "--ignore-file")]
    return Scan(
        given.operands[1:] or HERE,
        by_options=_without(names),
        excluding=lambda name, path, is_folder: [
            f"--ignore-dir={name}" if is_folder else f"--ignore-file=is:{name}"
        ],
    )


def _fd(arguments: Sequence[Word]) -> Scan:
    end = next((at for at, word in enumerate(arguments) if word.text in _FD_RUNS), len(arguments))
    given = parse(arguments[:end], _FD)
    runs = [word.text for word in arguments[end + 1 : end + 2]]
    endings = tuple(f".{word.text.lstrip('.').lower()}" for word in given.values("-e", "--extension"))
    excluded = _without(given.values("-E", "--exclude"))
    is_free = given.has("-u", "--unrestricted")

    def choice(entry: Visited) -> bool | None:
        return excluded(entry) if entry.is_folder or entry.name.lower().endswith(endings or "") else False

    return Scan(
        given.operands[1:] or HERE,
        max_depth=depth_in(given.values("-d", "--max-depth")),
        by_options=choice,
        ignore_files=() if is_free or given.has("-I", "--no-ignore") else (".fdignore", ".ignore", GITIGNORE),
        skips_hidden=not (is_free or given.has("-H", "--hidden")),
        only_lists=not any(map(text.opens_files, runs)),
        excluding=lambda name, path, is_folder: [f"--exclude={name}"],
        place="before its other options",
    )


def _find(arguments: Sequence[Word]) -> Scan:
    is_opened = any(
        text.opens_files(action[0].text) and any("{}" in word.text for word in action)
        for action in find.actions(arguments)
        if action
    )
    depths = [arguments[at + 1] for at, word in enumerate(arguments[:-1]) if word.text == "-maxdepth"]
    scan = Scan(
        list(find.starts(arguments)) or HERE,
        max_depth=depth_in(depths),
        by_options=find.choice_of(arguments),
        follows_links=any(word.text in ("-L", "-follow") for word in arguments),
        only_lists=not is_opened,
        excluding=lambda name, path, is_folder: ["-name", name, "-prune", "-o"],
        place="before its first test",
    )
    if find.has_action(arguments):
        return scan
    # It prints all for which the whole is true, and `-prune` is true.
    if any(word.text in ("-o", "-or") for word in arguments):
        scan = scan._replace(place=r"before its tests, and put those in \( \)")
    return scan._replace(
        excluding=lambda name, path, is_folder: ["(", "!", "-name", name, "-o", "-prune", "-false", ")"]
    )


def _ls(arguments: Sequence[Word]) -> Scan | None:
    given = parse(arguments, "-I= -w=")
    if given.has("-d", "-l"):
        return None
    shows_hidden = given.has("-a", "-A", "--all", "--almost-all")
    return Scan(given.operands or HERE, max_depth=1, skips_hidden=not shows_hidden, only_lists=True)


def _diff(arguments: Sequence[Word]) -> Scan | None:
    given = parse(arguments, _DIFF)
    if len(given.operands) != 2:
        return None
    scan = Scan(
        given.operands,
        max_depth=None if given.has("-r", "--recursive") else 1,
        by_options=_without(given.values("-x", "--exclude")),
        follows_links=True,
        excluding=lambda name, path, is_folder: [f"--exclude={name}"],
    )
    if given.has("-N", "-P", "--new-file", "--unidirectional-new-file") or given.operands[1].dynamic:
        return scan
    return scan._replace(starts=given.operands[:1], counterpart=given.texts[1])


def _tar(arguments: Sequence[Word]) -> Scan | None:
    given = archives.tar_arguments(arguments)
    if not given.has(*archives.TAR_PACKS):
        return None
    # To GNU's, an exclusion holds only for the paths after it.
    patterns = texts_of(archives.tar_arguments(arguments, ends_at_operand=True).values("--exclude"))

    def choice(entry: Visited) -> bool | None:
        endings = [entry.path[found.start() :] for found in re.finditer("[^/]+|^/", entry.path)]
        return False if any(fits(pattern, ending) for pattern in patterns for ending in endings) else None

    return Scan(
        given.operands,
        by_options=choice,
        follows_links=given.has("-h", "--dereference"),
        folder=[*HERE, *given.values("-C", "--directory")][-1],
        excluding=lambda name, path, is_folder: [f"--exclude={name}"],
        place="before its paths",
    )


def _zip(arguments: Sequence[Word]) -> Scan | None:
    given = archives.zip_arguments(arguments)
    if not given.has("-r", "--recurse-paths"):
        return None
    excluded, included = (
        [each.removeprefix("./").lstrip("/") for each in texts_of(given.values(option))]
        for option in ("--exclude", "--include")
    )

    def choice(entry: Visited) -> bool | None:
        path = entry.plain_path.lstrip("/")
        if entry.is_folder:
            return not any(each.endswith("*") and fits(each, f"{path}/") for each in excluded)
        is_included = not included or any(fits(each, path) is not False for each in included)
        return is_included and not any(fits(each, path) for each in excluded)

    return Scan(
        given.operands[1:],
        by_options=choice,
        follows_links=not given.has("-y", "--symlinks"),
        excluding=lambda name, path, is_folder: ["-x", f"{path}/*" if is_folder else path],
        place="at its end",
    )


def _scp(arguments: Sequence[Word]) -> Scan | None:
    given = parse(arguments, "-c= -F= -i= -J= -l= -o= -P= -S=")
    return Scan(given.operands[:-1], follows_links=True) if given.has("-r") else None


def of_git(call: GitCall, exists: Callable[[str], bool]) -> Scan | None:
    """Return what a Git command goes through. `exists` tells a path from a revision."""
    name, given = call.subcommand.text, call.given
    if name == "diff" and given.has("--no-index") and not given.has("--name-only", "--name-status"):
        return Scan(given.operands)
    if name not in ("archive", "grep", "ls-files"):
        return None
    operands = _paths(given) if name == "grep" else given.operands
    pathspecs = [
        word
        for word in operands
        if word in (given.separated or ()) or re.search(r"^:|[*?\[]", word.text) or exists(word.text)
    ]
    scan = _of_pathspecs(pathspecs)._replace(only_lists=name == "ls-files")
    lists_others = name == "ls-files" and given.has("-o")
    if not (lists_others or given.has("--no-index", "--untracked", "--others")):
        is_stored = name != "ls-files" and (pathspecs != operands or given.has("--cached"))
        return scan._replace(only_tracked=True, from_history=is_stored)
    obeys = given.has("--exclude-standard", "--untracked") and not given.has(
        "--no-exclude-standard", "--ignored"
    )
    return scan._replace(ignore_files=(GITIGNORE,) if obeys else ())


def _of_pathspecs(pathspecs: Sequence[Word]) -> Scan:
    excluded, included = [], []
    for word in pathspecs:
        if magic := re.match(r":[!^]|:\(exclude\)", word.text):
            excluded.append(posixpath.normpath(word.text[magic.end() :]))
        else:
            included.append(word)
    wildcards = [word for word in included if re.search(r"^:|[*?\[]", word.text)]
    wanted = ["*" if word.text.startswith(":") else posixpath.normpath(word.text) for word in included]

    def choice(entry: Visited) -> bool | None:
        path = entry.plain_path
        # A wildcard must match a file's whole path. Only a plain name stands for all in a folder.
        tried = [each for each in excluded if not entry.is_folder or each in (path, globs.escaped(path))]
        if any(fits(each, path) for each in tried):
            return False
        if entry.is_folder or not wildcards:
            return None
        patterns = (pattern for each in wanted for pattern in (each, f"{each}/*".removeprefix("./")))
        return None if any(fits(pattern, path) is not False for pattern in patterns) else False

    starts = [word for word in included if word not in wildcards]
    return Scan(
        starts + HERE if wildcards or not starts else starts,
        by_options=choice,
        excluding=lambda name, path, is_folder: [f":!{path}/*" if is_folder and "*" in path else f":!{path}"],
        place="at its end",
    )


SCANS: dict[str, Callable[[Sequence[Word]], Scan | None]] = {
    **dict.fromkeys(("egrep", "fgrep", "ggrep", "grep"), _grep),
    **dict.fromkeys(("bsdtar", "gtar", "tar"), _tar),
    "ack": _ack,
    "ag": _ag,
    "diff": _diff,
    "fd": _fd,
    "fdfind": _fd,
    "find": _find,
    "ls": _ls,
    "rg": ripgrep,
    "rgrep": lambda arguments: _grep([Word("-r"), *arguments]),
    "scp": _scp,
    "zip": _zip,
}
# Given no path, these search their input if there is any.
MAY_SEARCH_INPUT = frozenset({"ack", "ag", "rg"})
