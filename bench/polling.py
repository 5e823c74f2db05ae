"""Watches something while a run goes on."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def polling(look: Callable[[], object], interval_s: float = 0.25) -> Iterator[None]:
    """Calls `look` again and again on another thread until the block ends. Its failure is raised then."""
    ended = threading.Event()

    def poll() -> None:
        while not ended.wait(interval_s):
            look()

    with ThreadPoolExecutor(1) as pool:
        thread = pool.submit(poll)
        try:
            yield
        finally:
            ended.set()
    thread.result()
