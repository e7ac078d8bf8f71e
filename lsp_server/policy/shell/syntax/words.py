"""A simple command and its words, as the parser gives them."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

UNSEEN = "\0"  # stands for what an expansion gives. No word can hold it
NO_CHAIN = -1

PartKind = Literal[
    "text",
    # The rest are expansions, by what they can give.
    "number",
    "operand",  # never an option
    "unknown",
]


class Part(NamedTuple):
    text: str  # an expansion stays as it was written
    kind: PartKind = "text"
    quoted: bool = True


class Word(NamedTuple):
    text: str  # without its quotes
    dynamic: bool = False  # it holds an expansion
    wildcard: bool = False  # it holds an unquoted `*`, `?`, `[` or `{a,b}`
    parts: tuple[Part, ...] = ()

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "Word":
        bare = "".join(part.text for part in parts if part.kind == "text" and not part.quoted)
        # Like a wildcard, `{a,b}` becomes several words that start alike.
        braced = bare.partition("{")[2].rpartition("}")[0]
        is_class = "[" in bare and "]" in bare
        return cls(
            text="".join(part.text for part in parts),
            dynamic=any(part.kind != "text" for part in parts),
            wildcard="*" in bare or "?" in bare or is_class or "," in braced or ".." in braced,
            parts=tuple(parts),
        )

    @classmethod
    def unknown(cls, text: str) -> "Word":
        return cls.of([Part(text, "unknown", quoted=False)])

    def unknown_at(self, marker: str, text: str) -> "Word":
        """Return the word with an unknown part, which reads as `text`, in place of each marker."""
        if marker not in self.text:
            return self
        parts = []
        for part in self.parts or [Part(self.text)]:
            first, *rest = part.text.split(marker)
            parts.append(part._replace(text=first))
            for piece in rest:
                parts += [Part(text, "unknown", part.quoted), part._replace(text=piece)]
        return Word.of([part for part in parts if part.text])

    @property
    def literal(self) -> bool:
        return not (self.dynamic or self.wildcard)

    @property
    def is_single(self) -> bool:
        """Whether it stays exactly one word."""
        return not self.wildcard and all(
            part.quoted or part.kind in ("text", "number") for part in self.parts
        )

    @property
    def could_be_any_option(self) -> bool:
        """Whether it could turn into an option that its text does not show. A file can be named like one."""
        if self.literal:
            return False
        if any(part.kind == "unknown" and not part.quoted for part in self.parts):
            return True
        # An operand may be empty, which leaves the start to what follows it.
        first = next((part for part in self.parts if part.text and part.kind != "operand"), None)
        if first is None or first.kind == "number":
            return False
        if first.kind == "unknown":
            return True
        is_value_of_named_option = re.match(r"--[\w-]+=", self.shape)
        return first.text[0] in "-*?[{" and not is_value_of_named_option

    @property
    def shape(self) -> str:
        """The text, with 0 for each expansion that gives a number, and `UNSEEN` for any other."""
        if not self.dynamic:
            return self.text
        return "".join({"text": part.text, "number": "0"}.get(part.kind, UNSEEN) for part in self.parts)


class Command(NamedTuple):
    """One without words marks the end of a subshell or loop, or holds only assignments or redirects."""

    words: tuple[Word, ...]
    assignments: tuple[Word, ...] = ()
    reads: tuple[Word, ...] = ()  # redirected from
    writes: tuple[Word, ...] = ()  # redirected to
    after: str = ";"  # the operator or keyword before it
    documents: Sequence[Word] = ()  # the text that it is given as input
    chain: int = NO_CHAIN  # the number of the outermost `a && b | c` that it is part of
    is_in_main_shell: bool = False  # it is in no block, subshell or pipe, so its assignments last
    subshells: int = 0  # how many it is in: `( )` and substitutions
    cmdlet: tuple[Word, ...] = ()  # the words of the PowerShell command that it stands for


SUBSHELL_END = Command((), after=")")
