"""What the server knows of its editor: what it can do, and what it has open."""

from asyncio import Lock, Task, TimerHandle
from collections.abc import Callable
from typing import Any, Literal

from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.folders import OpenFolders
from lsp_server.lsp.text import Text
from lsp_server.lsp.transport import Outbox
from lsp_server.lsp.worker import Worker
from lsp_server.model import limits
from lsp_server.model.decoding import decode
from lsp_server.model.modes import Mode
from lsp_server.model.words import without_controls
from lsp_server.store.approvals import Approval
from lsp_server.system import disk
from lsp_server.workspace import asking, views
from lsp_server.workspace.host import Host
from lsp_server.workspace.views import Json
from lsp_server.workspace.watching import Baseline
from lsp_server.workspace.workspace import Workspace

SEVERITIES = {"error": 1, "warning": 2, "information": 3, "hint": 4}  # of diagnostics and messages alike


class Editor:
    def __init__(self, outbox: Outbox, host: Host, folder: str, session: str) -> None:
        self.outbox = outbox
        self.host = host
        self.session = session
        self.capabilities: Json = {}
        self.encoding = "utf-16"  # of positions
        self.folders = OpenFolders(host, folder)
        self.buffers: dict[str, Buffer] = {}
        self.saving = Lock()
        self.checks = Worker()
        self.authoring = Worker()  # so that diagnostics never queue behind an outline
        self.publishing: dict[str, TimerHandle | Task[None]] = {}  # diagnostics that are due, by URI
        self.rules_paths: dict[str, list[str]] = {}  # beside each open project file
        self.approvals: dict[str, Approval] = {}  # the pending ones that the client has been told of
        self.baselines: dict[str, Baseline] = {}  # of the first workspaces, until they are followed
        self.catch_up: Callable[[], None] = lambda: None  # sends the notifications that are due

    @property
    def knows_modes(self) -> bool:
        return self.can("experimental.modes") is not None

    @property
    def shows_prompts(self) -> bool:
        return self.can("window.showMessage") is not None

    def can(self, capability: str) -> Any:
        """A capability by its dotted name, or None if it is missing or false."""
        found: Any = self.capabilities
        for name in capability.split("."):
            found = found.get(name) if isinstance(found, dict) else None
        return None if found is False else found

    def choices(self, capability: str) -> list[str]:
        """A capability that lists what the editor takes."""
        found = self.can(capability)
        return [each for each in found if isinstance(each, str)] if isinstance(found, list) else []

    def modes_buffer(self, uri: str) -> Buffer | None:
        buffer = self.buffers.get(uri)
        return buffer if buffer and buffer.holds_modes else None

    def buffer_at(self, path: str) -> Buffer | None:
        return next((each for each in self.buffers.values() if each.holds_modes and each.is_at(path)), None)

    def read(self, path: str) -> Buffer | None:
        """A modes or rules file as the user sees it: open in the editor, or else on disk."""
        if buffer := self.buffer_at(path):
            return buffer
        try:
            text = decode(disk.read(path, limits.FILE_BYTES)).text.removeprefix("\ufeff")
        except OSError:
            return None
        return Buffer(views.uri(path), Text.of(text, self.encoding), "global")

    def beneath(self, buffer: Buffer, slug: str) -> Mode | None:
        """The definition that a mode in `buffer` overrides, or would."""
        definitions = self.folders.holding(buffer.uri).catalog.definitions(slug)
        return next((mode for mode in definitions if mode.source not in ("project", buffer.kind)), None)

    def asked_in(self, approval: str) -> Workspace:
        """The workspace that knows an approval's id, so that an answer need not name it."""
        known = (each for each in self.folders.workspaces() if asking.find(each, approval))
        return next(known, None) or self.folders.named(None)

    def notify(self, method: str, params: Json) -> None:
        self.outbox.send({"method": method, "params": params})

    def tell(self, text: str, severity: Literal["error", "warning", "information"] = "information") -> None:
        self.notify("window/showMessage", {"type": SEVERITIES[severity], "message": inert(text)})


def inert(text: str) -> str:
    """Some editors turn `[label](command:...)` in a message into a live link."""
    return without_controls(text).replace("](", "] (")
