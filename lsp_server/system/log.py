"""The log. It goes to stderr, which editors keep, or to a file."""

import logging
import os

from lsp_server.model.environment import LOG_FILE, LOG_LEVEL, LOG_LEVELS
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import without_controls


class _SafeFormatter(logging.Formatter):
    """Keeps text from a file or an agent from acting on the terminal that shows the log."""

    def format(self, record: logging.LogRecord) -> str:
        return without_controls(super().format(record))


def start() -> None:
    """Set up the log as the environment says."""
    path, wanted = os.environ.get(LOG_FILE), os.environ.get(LOG_LEVEL, "").lower()
    level = "info" if path else "warning"
    if wanted in LOG_LEVELS:
        level = wanted

    handler = _file_handler(path) if path else logging.StreamHandler()
    handler.setFormatter(_SafeFormatter("%(asctime)s %(levelname)s [%(process)d] %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    logging.getLogger("lsp_server").setLevel(level.upper())
    # pygls logs every message, and a traceback for every refusal.
    logging.getLogger("pygls").setLevel(logging.DEBUG if level == "debug" else logging.CRITICAL)
    if wanted and wanted != level:
        logging.getLogger(__name__).warning("%s must be one of %s.", LOG_LEVEL, ", ".join(LOG_LEVELS))


def _file_handler(path: str) -> logging.Handler:
    path = os.path.expanduser(path)
    try:
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # it may come to hold commands and prompts
        return logging.FileHandler(path, encoding="utf-8")
    except OSError as error:
        raise Refusal("write-failed", f"The log file {path} cannot be written: {error.strerror}.") from error
