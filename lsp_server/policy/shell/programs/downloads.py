"""Programs that save what they fetch."""

import re
from collections.abc import Callable, Sequence

from lsp_server.policy.shell.programs.options import Write, inside, parse
from lsp_server.policy.shell.syntax.words import Word

_CURL = """-A= -b= -c= -C= -d= -D= -e= -E= -F= -H= -K= -m= -o= -P= -Q= -r= -t= -T= -u= -U= -w= -x= -X= -y= -Y= -z=
    --connect-timeout= --cookie= --cookie-jar= --data= --data-binary= --data-raw= --data-urlencode= --dump-header=
    --etag-save= --form= --head --header= --json= --max-time= --output= --output-dir= --proto= --remote-name
    --request= --retry= --stderr= --trace= --trace-ascii= --user= --user-agent= --write-out="""
_CURL_LOGS = "-c -D --cookie-jar --dump-header --etag-save --stderr --trace --trace-ascii"
_WGET = """-a= -A= -B= -D= -e= -i= -I= -l= -n= -o= -O= -P= -Q= -R= -t= -T= -U= -w= -X= --append-output=
    --directory-prefix= --header= --output-document= --output-file= --post-data= --timeout= --tries= --user-agent="""
_WGET_PICKS_NAMES = "-i -m -p -r -x --content-disposition --input-file --mirror --recursive"


def _curl(arguments: Sequence[Word]) -> list[Write]:
    given = parse(arguments, _CURL)
    folder = [Word("."), *given.values("--output-dir")][-1]
    found = _files(given.values(*_CURL_LOGS.split()))
    for output in _files(given.values("-o", "--output")):
        is_moved = given.has("--output-dir") and not output.word.dynamic
        found.append(inside(folder, output.word.text) if is_moved else output)
    if given.has("-J", "--remote-header-name"):
        found.append(inside(folder))
    elif given.has("-O", "--remote-name", "--remote-name-all"):
        found += [_saved_as(address, folder) for address in given.operands]
    return found


def _wget(arguments: Sequence[Word]) -> list[Write]:
    given = parse(arguments, _WGET)
    found = _files(given.values("-a", "-o", "-O", "--append-output", "--output-document", "--output-file"))
    if given.has("-O", "--output-document", "--spider"):
        return found
    folder = [Word("."), *given.values("-P", "--directory-prefix")][-1]
    if given.has(*_WGET_PICKS_NAMES.split()):
        return [*found, inside(folder)]
    return found + [_saved_as(address, folder) for address in given.operands]


def _files(words: Sequence[Word]) -> list[Write]:
    return [Write(word) for word in words if word.text != "-"]


def _saved_as(address: Word, folder: Word) -> Write:
    name = re.search(r"[^/]/([\w.+-]+)$", address.text)
    return inside(folder, name[1]) if name and address.literal else inside(folder)


WRITERS: dict[str, Callable[[Sequence[Word]], list[Write]]] = {"curl": _curl, "wget": _wget}
