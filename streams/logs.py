"""Log lines: plain in a terminal, and one JSON object each anywhere else."""

import json
import logging
import os
import sys
from datetime import UTC, datetime

LEVEL_VARIABLE = "PLANNER_LOG_LEVEL"
_OURS = ("streams", "planner", "summarizer", "replay")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "process": record.process,
            "source": record.name,
            "message": record.getMessage(),
        }
        return json.dumps(fields | ({"traceback": self.formatException(record.exc_info)} if record.exc_info else {}))


def log_as_service() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%X") if sys.stderr.isatty() else _JsonLines())
    logging.basicConfig(handlers=[handler], force=True)
    level = logging.getLevelNamesMapping().get(os.environ.get(LEVEL_VARIABLE, "").upper(), logging.INFO)
    for name in _OURS:
        logging.getLogger(name).setLevel(level)


def child_environment() -> dict[str, str]:
    """What makes a child process log as much as this one."""
    return {LEVEL_VARIABLE: logging.getLevelName(logging.getLogger("streams").getEffectiveLevel())}
