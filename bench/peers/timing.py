"""The rule by which peers are timed. bench/jobs.mjs times tabfit by the same one."""

import time
from collections.abc import Callable
from typing import TypeVar

from store import Json

Result = TypeVar("Result")
ONCE: Json = {"runs": 1, "seconds": 0}


def timed(work: Callable[[], Result], repeat: Json = ONCE) -> tuple[float, Result]:
    """The best time of up to `runs` runs; no new one starts after `seconds`."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if len(times) >= repeat["runs"] or sum(times) > repeat["seconds"]:
            return min(times), result
