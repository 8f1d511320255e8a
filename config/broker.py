"""Celery's broker when there is no Redis: a folder per queue, and a file per message.

Kombu's own file transport lets a worker take a half-written message, and grows for as long as a worker is busy.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils import json

QUEUES = {"quick": "scoring", "mail": "invitations and other mail", "heavy": "validation, imports and downloads"}


class Channel(virtual.Channel):
    def _folder(self, queue: str) -> Path:
        return Path(self.connection.client.transport_options["folder"], queue)

    def _waiting(self, queue: str) -> list[Path]:
        with suppress(FileNotFoundError), os.scandir(self._folder(queue)) as entries:
            return [Path(entry) for entry in entries if entry.name.endswith(".json")]
        return []

    def _put(self, queue: str, message: dict[str, Any], **_: Any) -> None:
        """Tasks are safe to repeat, so a message replaces a waiting one for the same task and arguments."""
        folder = self._folder(queue)
        folder.mkdir(parents=True, exist_ok=True)
        name = hashlib.sha256(f"{message['headers'].get('task')} {message['body']}".encode()).hexdigest()
        draft = folder / f"{os.getpid()}.draft"
        draft.write_text(json.dumps(message))
        draft.replace(folder / f"{name}.json")

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        # Another worker may take the message first, or a power cut may have left it empty.
        with suppress(FileNotFoundError, ValueError):
            oldest = min(self._waiting(queue), key=os.path.getmtime)
            taken = oldest.replace(oldest.with_name(f"{os.getpid()}.taken"))
            text = taken.read_text()
            taken.unlink()
            return json.loads(text)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._waiting(queue))


class Transport(virtual.Transport):
    Channel = Channel
    polling_interval = 0.25
    driver_type = driver_name = "folder"
