"""Matching JavaScript regular expressions in a process that can be ended.

regress holds the GIL and ignores signals, and a runaway pattern eats memory as well as time.
"""

import json
import os
import sys
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from lsp_server.model import limits
from lsp_server.policy.calls import MatchTimeout

if TYPE_CHECKING:
    from subprocess import Popen

_WORKER = os.path.join(os.path.dirname(__file__), "match_worker.py")
_CHEAP_STEPS = 20_000_000  # of a bound that is far above the real number


class Matcher:
    def __init__(self) -> None:
        self._worker: Popen[bytes] | None = None
        self.matches = lru_cache(maxsize=1024)(self._matches)

    def select(self, pattern: str, texts: list[str]) -> list[str]:
        """Return the texts that `pattern` is found in. Raises MatchTimeout."""
        worker = self._worker
        if worker is None or worker.poll() is not None:
            worker = self._start()
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(json.dumps([pattern, texts]).encode() + b"\n")
            worker.stdin.flush()
            return [texts[index] for index in json.loads(worker.stdout.readline())]
        except (OSError, ValueError):
            self.close()
            raise MatchTimeout from None

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
            with suppress(OSError), self._worker:  # closes its pipes, and waits for it
                self._worker = None

    def _matches(self, pattern: str, text: str) -> bool:
        if not _is_cheap(pattern, text):
            return bool(self.select(pattern, [text]))
        import regress  # slow to import, and most calls meet no pattern

        return regress.Regex(pattern).find(text.encode(errors="replace").decode()) is not None

    def _start(self) -> "Popen[bytes]":
        from subprocess import DEVNULL, PIPE, Popen

        self.close()
        # -P keeps the worker's own folder off its import path.
        command = [sys.executable, "-P", _WORKER, str(limits.REGEX_SECONDS)]
        self._worker = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        return self._worker


def _is_cheap(pattern: str, text: str) -> bool:
    """Whether even the worst case is quick, so that no process need be started.

    Unless a group repeats, each repeat can end at any place in the text, and each choice go two ways.
    """
    repeats, choices = sum(map(pattern.count, "*+")), sum(map(pattern.count, "|?"))
    if ")*" in pattern or ")+" in pattern or "{" in pattern or repeats > 4 or choices > 16:
        return False
    return bool(len(pattern) * (len(text) + 1) ** (repeats + 1) * 2**choices <= _CHEAP_STEPS)
