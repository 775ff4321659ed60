"""Sharing jobs among the cores, or a cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from neurosim.errors import InputError
from neurosim.training.evaluation import EngineName

Result = TypeVar("Result")


def spread(
    jobs: Sequence[Callable[..., Result]],
    worth_sharing: bool,
    engine: EngineName,
    cluster: str | None,
) -> Iterator[Result]:
    """The jobs' results in order: from here, from all the cores, or from a Dask cluster."""
    if cluster:
        with _client(cluster) as client:
            futures = [client.submit(job, pure=False) for job in jobs]
            yield from (future.result() for future in futures)
    elif worth_sharing:
        from joblib import Parallel, delayed

        # The kernel lets go of the interpreter's lock, and threads need no start-up.
        abandoned = threading.Event() if engine == "compiled" else None
        share = Parallel(
            -1,
            prefer="threads" if abandoned else "processes",
            return_as="generator",
            initializer=_end_with,
            initargs=(os.getpid(),),
        )
        try:
            yield from share(delayed(job)(abandoned) for job in jobs)
        finally:
            if abandoned:
                abandoned.set()
    else:
        yield from (job() for job in jobs)


def _end_with(parent: int) -> None:
    """Run in each worker, since a parent that is killed has no chance to stop them."""

    def wait() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    # On Windows a launcher may stand between the two, and an orphan is given no new parent.
    if os.name == "posix":
        threading.Thread(target=wait, daemon=True).start()


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a cluster needs Dask. In the clone, run: pip install ".[dask]"') from None
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
