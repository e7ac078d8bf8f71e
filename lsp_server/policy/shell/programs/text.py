"""Programs that show, search or filter files, or report on the system."""

import re
from collections.abc import Sequence

from lsp_server.policy.shell.programs import find
from lsp_server.policy.shell.programs.options import ReadCheck, known, matching, only
from lsp_server.policy.shell.syntax.words import UNSEEN

# No argument makes one of these write or run anything.
ALWAYS_READ = frozenset(
    """basename cat cksum cmp column comm cut df diff dirname du egrep expand fgrep fold free getconf grep groups
    head hexdump id jq ls md5 md5sum mdfind netstat nl nproc od paste pgrep printenv ps readlink realpath rev seq
    sha1sum sha256sum sha512sum shasum sleep stat strings sw_vers tac tail tr tty uname uptime wc whereis which
    whoami zcat""".split()  # noqa: SIM905
)

# Each operand of these is a file or folder that is read.
READ_OPERANDS = frozenset(
    """awk base64 cat cmp cp diff egrep fgrep grep head hexdump jq less ls more nl od rg rsync sed sort strings
    tac tail tar tree uniq wc xxd zip""".split()  # noqa: SIM905
)

_USE_ONLY_NAMES = frozenset(
    """: [ [[ basename case chgrp chmod chown dirname du echo for ls printf read readlink realpath rm rmdir stat test
    touch""".split()  # noqa: SIM905
)

# As readers, these open no file that they are not given.
OPEN_ONLY_OPERANDS = frozenset(
    """cat cmp cut date du find head ls nl readlink realpath sed sleep sort stat tac tail tr uniq wc
    which""".split()  # noqa: SIM905
)

GREP_OPTIONS = """-A= -B= -C= -d= -D= -e= -f= -m= --after-context= --before-context= --binary --binary-files= --context=
    --devices= --directories= --exclude= --exclude-dir= --exclude-from= --file= --include= --label= --max-count=
    --regexp="""
RG_OPTIONS = """-A= -B= -C= -d= -e= -E= -f= -g= -j= -m= -M= -r= -t= -T= --after-context= --before-context= --color=
    --colors= --context= --context-separator= --encoding= --engine= --file= --files --glob= --iglob= --ignore
    --ignore-file= --max-columns= --max-count= --max-depth= --max-filesize= --no-ignore --pre= --regexp= --replace=
    --sort= --sortr= --threads= --type= --type-add= --type-not="""
SED_OPTIONS = "-e= -f= -i* -l= --expression= --file= --in-place --line-length="
# The first operand of these is a pattern or a program, unless an option gives that.
PATTERN_FIRST = {
    "awk": "-F= -v= -f=",
    "egrep": GREP_OPTIONS,
    "fgrep": GREP_OPTIONS,
    "grep": GREP_OPTIONS,
    "jq": "-f=",
    "rg": RG_OPTIONS,
    "sed": SED_OPTIONS,
}
GIVE_PATTERN = ("-e", "-f", "--expression", "--file", "--regexp")
# The word after each of these options is a pattern.
PATTERN_OPTIONS = {**dict.fromkeys(PATTERN_FIRST, ("-e",)), "find": find.PATTERNS, "tree": ("-I", "-P")}

only_sums_sizes = only("-c -h -k -m -s -d= --max-depth=")  # of `du`

_RG = """-0 -a -b -c -F -h -H -i -I -l -L -n -N -o -p -P -q -s -S -u -U -v -V -w -x -. -A= -B= -C= -d= -e= -E= -f= -g=
    -j= -m= -M= -r= -t= -T= --after-context --before-context --binary --byte-offset --case-sensitive --color --colors
    --column --context --context-separator --count --count-matches --crlf --encoding --engine --file --files
    --files-with-matches --files-without-match --fixed-strings --follow --glob= --heading --help --hidden --iglob=
    --ignore-case --ignore-file --invert-match --json --line-number --line-regexp --max-columns
    --max-columns-preview --max-count --max-depth --max-filesize --multiline --multiline-dotall --no-config
    --no-filename --no-heading --no-ignore --no-ignore-dot --no-ignore-parent --no-ignore-vcs --no-line-number
    --no-messages --null --only-matching --passthru --pcre2 --pretty --quiet --regexp= --replace= --smart-case --sort
    --sortr --stats --text --threads --trim --type --type-add --type-list --type-not --unrestricted --version
    --vimgrep --with-filename --word-regexp"""
_SORT = """-b -c -C -d -f -g -h -i -M -m -n -r -R -s -u -V -z -k= -t= --check --field-separator= --general-numeric-sort
    --human-numeric-sort --ignore-case --key= --numeric-sort --reverse --stable --unique --version-sort"""
_TREE = """-a -A -C -d -D -f -F -g -h -i -J -l -n -N -p -q -r -s -t -u -v -x -I -L -P -0 --charset --dirsfirst --du
    --filelimit --gitignore --noreport --prune"""
_DATE = "-j -R -u -I* -d= -r= -v= --date= --iso-8601 --rfc-3339= --rfc-email --utc"
_SED = "-E -n -r -s -u -z -e= --expression= --quiet --regexp-extended --silent"

# Print, delete, quit, number or substitute, with no `w` or `e`. A slash inside brackets does not end a
# pattern in every sed, so brackets may not hold one.
_SED_PATTERN = r"(?:[^/\\\n\[]|\\.|\[\^?(?:[^/\\\n\[\]^]|\[:[a-z]+:\])+\])*"
_SED_ADDRESS = rf"(?:[0-9]+|\$|/{_SED_PATTERN}/)"
_SED_COMMAND = (
    rf"(?:{_SED_ADDRESS}(?:,(?:{_SED_ADDRESS}|\+[0-9]+))?!? ?)?"
    r"(?:[lpdq=]|\{ ?[pdq=](?:; ?[pdq=])*;? ?\}|s\|[^|\\\n\[]*\|[^|\\\n]*\|[gpI0-9]*|s#[^#\\\n\[]*#[^#\\\n]*#[gpI0-9]*"
    rf"|s/{_SED_PATTERN}/(?:[^/\\\n]|\\.)*/[gpI0-9]*)"
)
_SED_SCRIPT = rf"{_SED_COMMAND}(?:; ?{_SED_COMMAND})*;?"


def opens_files(program: str) -> bool:
    """Whether a program may read what is in the files that it is given."""
    return program.rpartition("/")[2] not in _USE_ONLY_NAMES


def _sed(arguments: Sequence[str]) -> bool:
    if (found := known(arguments, _SED)) is None:
        return False
    scripts = [word.text for word in found.values("-e", "--expression")]
    # BSD's sed takes the first operand for its script, even if an `-e` follows.
    leading = known(arguments[: arguments.index(found.texts[0])], _SED) if found.texts else found
    if not (leading and leading.has("-e", "--expression")):
        scripts += found.texts[:1]
    return all(UNSEEN not in script and re.fullmatch(_SED_SCRIPT, script) for script in scripts)


def _awk(arguments: Sequence[str]) -> bool:
    rest = list(arguments)
    while rest and rest[0].startswith(("-F", "-v")):
        del rest[: 2 if rest[0] in ("-F", "-v") else 1]
    if not rest or UNSEEN in rest[0] or any(argument.startswith(("-", "/inet")) for argument in rest):
        return False
    # Output can be redirected only after `print`, so before the first one `>` compares and `|` is in a pattern.
    after_print = rest[0].replace("||", "").partition("print")[2]
    return not re.search(r"system|getline|ARGV|SYMTAB|@|\\\n", rest[0]) and not re.search("[>|]", after_print)


def _date(arguments: Sequence[str]) -> bool:
    """Whether `date` only prints. An operand that is not a format sets the clock."""
    found = known(arguments, _DATE)
    return found is not None and all(operand.startswith("+") for operand in found.texts)


READERS: dict[str, ReadCheck] = {
    "awk": _awk,
    "base64": only("-d -D -i -w= --decode"),
    "date": _date,
    "env": matching(""),
    "file": only("-b -h -i -I -k -L --brief --mime --mime-encoding --mime-type"),
    "find": find.only_reads,
    "hostname": matching("(-[fs])?"),
    "lsof": only("-a -b -l -n -P -R -t -U -w -F* -i* -s* -c= -d= -p= -u="),
    "rg": only(_RG),
    "sed": _sed,
    "sort": only(_SORT),
    "ss": only("-0 -a -l -n -p -t -u -x"),
    "tree": only(_TREE),
    # A second file is written to.
    "uniq": matching(r"(-[cdiu]+( |$))*([^- ]\S*)?"),
    "xxd": matching(r"((-[abeipru]|-ps|-[cgls] ?-?\d\w*)( |$))*([^- ]\S*)?"),
}

# Where a word stands decides what these do with it, so one that becomes several words is a risk.
BY_POSITION = frozenset({"awk", "sed", "uniq", "xxd"})
