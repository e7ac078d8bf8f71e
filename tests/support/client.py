"""A pytest-lsp client that speaks plain dicts, and holds every reply and notification to the schema."""

import asyncio
import json
from collections import defaultdict
from functools import cache

import jsonschema_rs
from lsprotocol import converters, types
from pygls.protocol import JsonRPCNotification, JsonRPCResponseMessage, default_converter
from pytest_lsp import ClientServerConfig, LanguageClient

from lsp_server import bundled
from tests.support.site import PATIENCE

PROTOCOL = bundled.schema("protocol")
OURS = {"experimental": {"modes": {}}}
ACTIONS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
EDITOR = OURS | {
    "textDocument": {
        "codeAction": ACTIONS,
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "hover": {"contentFormat": ["markdown"]},
    }
}
STANDARD = ("textDocument/publishDiagnostics", "window/showMessage")

_converter = converters.get_converter()


@cache
def _validator(section, method, part):
    return jsonschema_rs.Draft7Validator(
        {**PROTOCOL[section][method][part], "definitions": PROTOCOL["definitions"]}
    )


def _plain(value):
    return json.loads(json.dumps(value, default=_converter.unstructure))


def _typed(method, params):
    return _converter.structure(params, types.METHOD_TO_TYPES[method][2])


@cache
def _dict_converter():
    converter = default_converter()
    for kind in (JsonRPCNotification, JsonRPCResponseMessage):
        converter.register_structure_hook(kind, lambda data, kind: kind(**data))
    # lsprotocol would read a code action that has a command as a bare command.
    converter.register_structure_hook(
        types.CodeActionResponse, lambda data, _: JsonRPCResponseMessage(**data)
    )
    return converter


def position(text, marker, encoding="utf-16"):
    """Where `marker` starts in `text`."""
    *lines, last = text[: text.index(marker)].split("\n")
    codec, unit = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}[encoding]
    return {"line": len(lines), "character": len(last.encode(codec)) // unit}


class Client:
    @classmethod
    async def start(cls, site, capabilities=EDITOR, folders=None):
        self = cls()
        self.site, self.version, self.stopped = site, 0, False
        self.inbox, self.replies = defaultdict(asyncio.Queue), []
        config = ClientServerConfig(
            [*site.program(site.environment), "serve", "--stdio"],
            client_factory=lambda: LanguageClient(converter_factory=_dict_converter),
            server_env=site.environment,
        )
        self.lsp = await config.start()
        for method in (*STANDARD, *PROTOCOL["notifications"]):
            self.lsp.feature(method)(self._collector(method))
        for method in ("window/showMessageRequest", "workspace/applyEdit"):
            self.lsp.feature(method)(self._answerer(method))
        listed = [{"uri": folder.as_uri(), "name": folder.name} for folder in folders or [site.root]]
        params = {"capabilities": capabilities, "workspaceFolders": listed, "processId": None}
        result = await self.lsp.initialize_session(_converter.structure(params, types.InitializeParams))
        self.capabilities = _plain(result.capabilities)
        await self.ask("current")  # the server is now following the workspace
        return self

    def _collector(self, method):
        return lambda params: self.inbox[method].put_nowait(_plain(params))

    def _answerer(self, method):
        """The server's request reaches the inbox with a `reply` future, for the test to resolve."""

        async def answer(params):
            reply = asyncio.get_running_loop().create_future()
            self.replies.append(reply)
            self.inbox[method].put_nowait({**_plain(params), "reply": reply})
            return await reply

        return answer

    async def stop(self):
        if not self.stopped:
            self.stopped = True
            for reply in self.replies:
                reply.cancel()
            await self.lsp.shutdown_session()
            await self.lsp.stop()

    def ask(self, name, /, **params):
        """Send `modes/<name>` now, and return a task for its result."""
        method = f"modes/{name}"
        sent = self.lsp.protocol.send_request_async(method, params)

        async def checked():
            result = await asyncio.wait_for(sent, PATIENCE)
            _validator("requests", method, "params").validate(params)
            _validator("requests", method, "result").validate(result)
            return result

        return asyncio.ensure_future(checked())

    async def request(self, method, **params):
        params = _typed(method, params)
        return _plain(await asyncio.wait_for(self.lsp.protocol.send_request_async(method, params), PATIENCE))

    def notify(self, method, **params):
        self.lsp.protocol.notify(method, _typed(method, params))

    async def next(self, method, where=lambda params: True, patience=1):
        """The next message of this method that `where` accepts."""
        async with asyncio.timeout(PATIENCE * patience):
            while not where(params := await self.inbox[method].get()):
                pass
        if method in PROTOCOL["notifications"]:
            _validator("notifications", method, "params").validate(params)
        return params

    async def open(self, text, name=".roomodes", expect_diagnostics=True):
        self.uri, self.text = (self.site.root / name).resolve().as_uri(), text
        self.version += 1
        document = {"uri": self.uri, "languageId": "yaml", "version": self.version, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)
        return await self.diagnostics() if expect_diagnostics else None

    async def change(self, *changes):
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)
        return await self.diagnostics()

    async def diagnostics(self):
        def is_current(params):
            return (params["uri"], params.get("version")) == (self.uri, self.version)

        return (await self.next("textDocument/publishDiagnostics", is_current))["diagnostics"]

    async def at(self, feature, marker, **params):
        """Ask `textDocument/<feature>` where `marker` starts."""
        place = position(self.text, marker)
        return await self.request(
            f"textDocument/{feature}", textDocument={"uri": self.uri}, position=place, **params
        )

    async def actions(self, range=None, **context):
        start = {"line": 0, "character": 0}
        return await self.request(
            "textDocument/codeAction",
            textDocument={"uri": self.uri},
            range=range or {"start": start, "end": start},
            context={"diagnostics": [], **context},
        )

    async def apply(self, edits):
        """Apply text edits as an editor would, and return the diagnostics that follow."""
        last_first = sorted(edits, key=lambda edit: tuple(edit["range"]["start"].values()), reverse=True)
        return await self.change(*({"range": edit["range"], "text": edit["newText"]} for edit in last_first))
