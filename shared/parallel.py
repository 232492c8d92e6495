"""Spreads work on photos and clips over the cores. OpenCV and NumPy let go of the GIL, so threads do."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Tool = TypeVar("Tool")
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MOST_THREADS = 4  # beyond these, the GIL and the copies of the models cost more than they gain


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    make_tool: Callable[[], Tool], work: Callable[[Tool, Item], Outcome], items: Iterable[Item]
) -> Iterator[Outcome]:
    """Each thread makes its own tool once. Work runs only a little ahead of the caller."""
    own = threading.local()

    def work_with_own_tool(item: Item) -> Outcome:
        if not hasattr(own, "tool"):
            own.tool = make_tool()
        return work(own.tool, item)

    threads = min(cores(), MOST_THREADS)
    ahead: deque[Future[Outcome]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            ahead.append(pool.submit(work_with_own_tool, item))
            if len(ahead) > 2 * threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
