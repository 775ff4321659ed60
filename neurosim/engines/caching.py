"""numba's cache on disk, used so that the worst it can cost is compiling again.

numba trusts its files, and damaged machine code crashes or gives wrong numbers. So they are sealed
with an empty file named after their checksum, and thrown away if they have no such seal.
"""

import hashlib
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import event

from neurosim.engines.kernel.epochs import run
from neurosim.engines.kernel.parts import OPTIONS


class CachedKernel:
    def __init__(self, function: Any, **options: object) -> None:
        self._name = function.__qualname__
        try:
            self._run = njit(cache=True, **options)(function)
            self._discard_if_damaged()
        except (RuntimeError, OSError):  # There is nowhere to write, or the damage must stay.
            self._run = njit(**options)(function)

    def __call__(self, *arguments: object) -> None:
        known = len(self._run.overloads)
        try:
            self._run(*arguments)
        except OSError:  # Saving failed. That comes after compiling, and before running.
            self._run(*arguments)
            return
        if len(self._run.overloads) > known and self._run.stats.cache_path:
            with suppress(OSError):
                self._seal().touch()

    def _files(self) -> list[Path]:
        return sorted(Path(self._run.stats.cache_path).glob(f"*{self._name}*.nb[ic]"))

    def _seal(self) -> Path:
        checksum = hashlib.sha256()
        for file in self._files():
            checksum.update(file.name.encode() + file.read_bytes())
        return Path(self._run.stats.cache_path, f"{self._name}.{checksum.hexdigest()[:16]}.seal")

    def _discard_if_damaged(self) -> None:
        with suppress(OSError):
            if self._seal().exists():
                return
        for file in self._files():
            file.unlink(missing_ok=True)


class _Announcer(event.Listener):
    def on_start(self, happening: event.Event) -> None:
        if happening.data["dispatcher"].py_func is run:
            print("Compiling a kernel. This takes a few seconds, once.", file=sys.stderr)

    def on_end(self, happening: event.Event) -> None:
        pass


@cache
def compiled_run() -> CachedKernel:
    # numba's cache watches only the kernel's own file, so the rest goes into the name it is under.
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for pattern in ("maths/*", "model/*", "engines/**/*", "data/classes", "data/shuffling"):
        for source in sorted(package.glob(f"{pattern}.py")):
            digest.update(source.read_bytes())
    run.__qualname__ = f"run_{digest.hexdigest()[:16]}"
    event.register("numba:compile", _Announcer())
    return CachedKernel(run, nogil=True, **OPTIONS)
