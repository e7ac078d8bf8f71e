"""The code actions that edit a modes file."""

from collections.abc import Iterator, Sequence
from functools import partial

from lsprotocol import types

from lsp_server.authoring.outline import section_at
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.fixing import fix_all
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.repeats import fix_for_all
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.features import commands, diagnostics
from lsp_server.mode_files.rewriting import with_modes
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.refusal import Refusal
from lsp_server.syntax.edits import Edit, difference
from lsp_server.workspace.workspace import Workspace

QUICK_FIX = types.CodeActionKind.QuickFix
FIX_ALL = types.CodeActionKind.SourceFixAll
REFACTOR = types.CodeActionKind.Refactor

# In a larger file the edits are worked out only once one is picked, if the editor allows that.
_EAGER_CHARACTERS = 50_000


def quick_fixes(
    buffer: Buffer, problems: Sequence[Problem], range: types.Range, workspace: Workspace
) -> Iterator[types.CodeAction]:
    """Yield the fixes for each problem on the lines of `range`."""
    start = buffer.content.offset(range.start.line, 0)
    end = buffer.content.offset(range.end.line, 2**31 - 1)
    for problem in problems:
        here = [
            each for each in (problem, *problem.repeats) if each.span.start <= end and start <= each.span.end
        ]
        if not here:
            continue
        about = [diagnostics.diagnostic(buffer, problem)]
        offered = [*(fix for each in here for fix in each.fixes), fix_for_all(problem)]
        for title, edits, is_safe in filter(None, offered):
            yield types.CodeAction(title, QUICK_FIX, about, is_preferred=is_safe, edit=_edit(buffer, edits))
        if problem.code == "needs-trust" and (
            trust := commands.trusting(workspace, _slug_at(buffer, problem))
        ):
            yield types.CodeAction(trust.title, QUICK_FIX, about, command=trust)


def _slug_at(buffer: Buffer, problem: Problem) -> str:
    default = buffer.findings().default_mode
    if default and default.span == problem.span:
        return default.slug or ""
    section = section_at(buffer.text, problem.span.end)
    return (section and section.slug) or ""


def fix_everything(buffer: Buffer) -> Iterator[types.CodeAction]:
    if any(problem.fixes and problem.fixes[0].is_safe for problem in buffer.findings().problems):
        text = buffer.text
        fixed = fix_all(text, partial(checker().check, is_project=buffer.kind == "project")).text
        if fixed != text:
            yield types.CodeAction(
                "Apply all safe fixes", FIX_ALL, edit=_edit(buffer, [difference(text, fixed)])
            )


def overrides(buffer: Buffer, *, can_resolve: bool) -> Iterator[types.CodeAction]:
    if buffer.findings().failure:
        return
    is_deferred = can_resolve and len(buffer.content) > _EAGER_CHARACTERS
    present = {entry.slug for entry in buffer.findings().entries}
    for mode in (each for each in BUILTINS.values() if each.slug not in present and each.slug != "edit"):
        title = f"Override the built-in {mode.name} ({mode.slug}) here"
        action = types.CodeAction(title, REFACTOR, data={"uri": buffer.uri, "override": mode.slug})
        try:
            yield action if is_deferred else resolved(buffer, action)
        except Refusal:
            return


def resolved(buffer: Buffer, action: types.CodeAction) -> types.CodeAction:
    definition = BUILTINS[(action.data or {})["override"]].as_written()
    text = with_modes(buffer.text, [definition], as_json=buffer.uri.endswith(".json"))
    action.edit = _edit(buffer, [difference(buffer.text, text)])
    return action


def _edit(buffer: Buffer, edits: Sequence[Edit]) -> types.WorkspaceEdit:
    return types.WorkspaceEdit(changes={buffer.uri: buffer.text_edits(edits)})
