"""`agent-modes verify`."""

from argparse import Namespace
from collections import Counter

from lsp_server.cli import reports
from lsp_server.cli.exit_codes import MISUSE, NO, YES
from lsp_server.cli.opening import reading_workspace
from lsp_server.cli.output import refuse, warn
from lsp_server.cli.reports import CheckedFile
from lsp_server.enforcement.verifying import problems_since
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import counted, quoted, series
from lsp_server.system.revisions import Revision
from lsp_server.workspace.workspace import Workspace


@reading_workspace
def verify(workspace: Workspace, arguments: Namespace) -> int:
    try:
        base = Revision.named(arguments.base, workspace.root)
        changed = problems_since(base, workspace, arguments.modes)
        if base.has_later_commits:
            warn(
                "The base has commits that HEAD lacks, and their files count as changed. "
                "To leave those out, use the commit that `git merge-base` gives."
            )
    except Refusal as refusal:
        refuse(arguments, refusal)
        return MISUSE
    files = [CheckedFile(path, "", problems) for path, problems in changed.items() if problems]
    found = Counter(problem.code for file in files for problem in file.problems)
    modes = series(map(quoted, arguments.modes), "or")
    last_line = (
        f"{counted(len(changed), 'path')} changed since {quoted(arguments.base)}: "
        f"{found['mode-breach']:,} not allowed in mode {modes}, {found['protected-file']:,} protected."
    )
    reports.show(files, arguments, last_line)
    return NO if files else YES
