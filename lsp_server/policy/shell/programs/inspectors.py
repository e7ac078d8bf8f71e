"""The forms in which build tools, package managers and other larger programs only report."""

from collections.abc import Sequence

from lsp_server.policy.shell.programs.options import ReadCheck, known, matching, only

_DOCKER = {
    "compose config": "-q --format= --images --no-interpolate --profiles --quiet --services --volumes",
    "compose images": "-q",
    "compose logs": "-n= -t --no-color --no-log-prefix --since= --tail= --timestamps",
    "compose ls": "-a --all --format=",
    "compose ps": "-a -q --all --format= --services --status=",
    "compose version": "--short",
    "images": "-a -q -f= --filter= --format=",
    "info": "-f= --format=",
    "inspect": "-f= --format= --type=",
    "logs": "-n= -t --since= --tail= --timestamps",
    "network ls": "-q -f= --filter= --format=",
    "ps": "-a -q -f= --all --filter= --format= --no-trunc",
    "version": "-f= --format=",
    "volume ls": "-q -f= --filter= --format=",
}
_FD = """-0 -a -F -g -H -i -I -L -p -s -u -d= -e= -E= -t= --exclude= --extension= --full-path --glob --hidden
    --max-depth= --no-ignore --type="""
_PIP = r"(freeze|list( --format[= ]\w+)?|show( -f)?( \w[\w.-]*)+)"
_FILE = r"[^- ]\S*"


def _docker(arguments: Sequence[str]) -> bool:
    words = list(arguments)
    while words[:1] == ["compose"] and words[1:2] in (["-f"], ["-p"], ["--file"], ["--profile"]):
        del words[1:3]
    for length in (2, 1):
        if (options := _DOCKER.get(" ".join(words[:length]))) is not None:
            return known(words[length:], options) is not None
    return False


READERS: dict[str, ReadCheck] = {
    "arch": matching(""),
    "defaults": matching(rf"read( -g)?( {_FILE})*"),
    "docker": _docker,
    "docker-compose": lambda arguments: _docker(["compose", *arguments]),
    "fd": only(_FD),
    "gofmt": only("-d -e -l -s"),
    "gofumpt": only("-d -l"),
    "launchctl": matching(rf"list( {_FILE})?"),
    "lsb_release": only("-a -c -d -i -r -s"),
    "nm": only("-C -D -g -u -U"),
    "npm": matching(r"(ls|list)( -g| --all| --json| --depth[= ]\d+| [\w@][\w@/.-]*)*"),
    "otool": only("-l -L"),
    "pdfinfo": only(""),
    "pip": matching(_PIP),
    "pip3": matching(_PIP),
    "plutil": matching(rf"-(lint|p)( {_FILE})+"),
    "shellcheck": only("-a -x -e= -f= -s= -S= --exclude= --format= --severity= --shell="),
    "shfmt": only("-d -l -i="),
    "sysctl": matching(r"(-n )?[a-z][\w.]*( [a-z][\w.]*)*"),
    "systemctl": matching(rf"(--user )?(cat|is-active|is-enabled|list-units|status)( --no-pager| {_FILE})*"),
    "tar": matching(r"-?[vz]*t[vz]*f [^- :][^ :]*"),  # a name with a colon is on another host
    "tokei": only("-e= -t="),
    "unzip": matching(rf"-l( {_FILE})+"),
    "uv": matching(rf"pip {_PIP}"),
    "yq": only("-e -r -P -I= -o= -p="),
    "zipinfo": only("-1"),
}
