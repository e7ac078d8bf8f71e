"""Where a `git push` goes, however that is written."""

from collections.abc import Callable, Iterator, Sequence

from lsp_server.policy.calls import Branch
from lsp_server.policy.shell.folders import entered, with_folders
from lsp_server.policy.shell.programs.git import GitCall
from lsp_server.policy.shell.script import Script, Step
from lsp_server.policy.shell.syntax.words import Command, Word

Branches = Callable[[str], Sequence[Branch]]  # of the repository that holds a folder

_DEFAULT_REMOTE = "origin"


def explicit_pushes(script: Script, branches: Branches) -> Iterator[tuple[Step, Step]]:
    """Yield each push with a step in the form `git push REMOTE BRANCH`, once for each branch that it changes."""
    switched_to = None
    for step, folders in with_folders(script.all_steps):
        if (call := step.git_call) is None:
            continue
        if call.subcommand.text in ("checkout", "switch"):
            switched_to = _switched_to(call) or switched_to
        if call.subcommand.text != "push":
            continue
        options = [word for word in call.arguments if word.text.startswith("-")]
        for folder in folders:
            local = branches(entered(folder, *call.folders) or ".")
            for remote, refspec in _destinations(call, local, switched_to):
                forced = [Word("--force")] if refspec.startswith("+") else []
                deleted = [Word("--delete")] if refspec.startswith(":") else []
                name = (
                    refspec.removeprefix("+").rpartition(":")[2].removeprefix("refs/").removeprefix("heads/")
                )
                words = (*map(Word, ("git", "push", remote, name)), *options, *forced, *deleted)
                yield step, Step(Command(words))


def _switched_to(call: GitCall) -> Word | None:
    given = call.given
    created = given.values("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
    if created:
        return created[0]
    is_branch = len(given.operands) == 1 and not given.separated
    return given.operands[0] if is_branch else None


def _destinations(
    call: GitCall, local: Sequence[Branch], switched_to: Word | None
) -> Iterator[tuple[str, str]]:
    """Yield each remote, with a refspec that names the branch there."""
    given = call.given
    current = [branch for branch in local if branch.is_current]
    if switched_to and not _is_path(switched_to):
        name = switched_to.text
        current = [each for each in local if each.name == name] or [Branch(name, True, "", name)]
    remote, *refspecs = given.texts or [""]
    if given.has("--all", "--branches", "--mirror"):
        yield from ((remote or each.remote or _DEFAULT_REMOTE, each.name) for each in local)
    elif not (refspecs or given.has("--tags")):
        yield from ((remote or each.remote or _DEFAULT_REMOTE, each.remote_name) for each in current)
    for refspec in refspecs:
        plus = "+" if refspec.startswith("+") else ""
        if refspec.removeprefix("+") in ("HEAD", "@"):
            yield from ((remote, plus + each.name) for each in current)
        else:
            yield remote, refspec


def _is_path(word: Word) -> bool:
    """Whether what `git checkout` is given looks like a file, which leaves the branch as it is."""
    return word.text.startswith(".") or (word.text.rpartition(".")[2].isalpha() and "." in word.text)
