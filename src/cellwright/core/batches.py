"""Works through batches of runs on all cores, with progress, and stops them all at Ctrl-C."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba
import numpy as np
from threadpoolctl import ThreadpoolController

Done = TypeVar("Done")
Report = Callable[[float], None]  # takes the share that is done

_blas = ThreadpoolController()


def split(runs: range, size: int) -> list[range]:
    return [runs[start : start + size] for start in range(0, len(runs), size)]


def in_parallel(
    play: Callable[[range, Report], Done], batches: list[range], report: Report, is_thread_safe: bool = True
) -> list[Done]:
    shares = np.zeros(len(batches))
    abandoned = threading.Event()

    def played(index: int) -> Done:
        def tell(share: float) -> None:
            if abandoned.is_set():
                raise InterruptedError
            shares[index] = share
            report(float(shares.mean()))

        return play(batches[index], tell)

    threads = numba.config.NUMBA_NUM_THREADS if is_thread_safe else 1
    with _blas.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        try:
            return list(pool.map(played, range(len(batches))))
        finally:
            abandoned.set()  # after Ctrl-C or an error, the other threads must not run to their end
