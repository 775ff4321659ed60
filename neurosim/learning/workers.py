"""Sharing jobs among the cores, or a cluster."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from neurosim.errors import InputError
from neurosim.learning.evaluation import EngineName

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
        share = Parallel(-1, prefer="threads" if abandoned else "processes", return_as="generator")
        try:
            yield from share(delayed(job)(abandoned) for job in jobs)
        finally:
            if abandoned:
                abandoned.set()
    else:
        yield from (job() for job in jobs)


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a cluster needs Dask. In the clone, run: pip install ".[dask]"') from None
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
