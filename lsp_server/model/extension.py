"""A mode that starts from another."""

from typing import NamedTuple

from lsp_server.model.builtins import ALWAYS_ASKS
from lsp_server.model.deny import Deny
from lsp_server.model.modes import Mode

REQUIRED_KEYS = frozenset({"name", "roleDefinition", "groups"})  # beside `slug`, of a mode without a parent

# A mode has that behaviour by its slug, so its children need it spelt out.
_ASKS_ABOUT_ALL = Deny().with_ask(Deny(edit=("*",), command=("*",), mcp=("*",)))


class Extension(NamedTuple):
    """An entry with `extends`. It says nothing of what its mode grants until it is applied to its parent."""

    parent: str
    own: Mode  # with defaults for what it leaves out
    keys: frozenset[str]  # those that it has

    @property
    def is_whole(self) -> bool:
        return self.keys >= REQUIRED_KEYS

    def applied_to(self, parent: Mode) -> Mode:
        own = self.own
        if parent.slug == ALWAYS_ASKS != own.slug:
            parent = parent._replace(deny=parent.deny.plus(_ASKS_ABOUT_ALL))
        given = {key: value for key, value in own.definition().items() if key in self.keys}
        instructions = filter(None, (parent.custom_instructions, own.custom_instructions))
        return Mode.from_definition(parent.as_written() | given)._replace(
            name=own.name,
            description=own.description,  # the parent's says what the parent may do
            icon=own.icon or parent.icon,
            groups=tuple({group.name: group for group in (*parent.groups, *own.groups)}.values()),
            deny=parent.deny.plus(own.deny),
            custom_instructions="\n\n".join(each.rstrip() for each in instructions) or None,
            rules_files=(*parent.rules_files, *own.rules_files),
            ancestors=(parent.slug, *parent.ancestors),
        )
