"""What long work owes the person waiting: a progress bar, and a stop that loses nothing."""

import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

SECONDS_BEFORE_A_BAR = 1.0
SECONDS_BEFORE_INSISTING = 1.0
"""A key that is pressed twice, `timeout` and a closing terminal each send two signals for one."""
STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Stopper:
    """A signal handler that raises KeyboardInterrupt, or first asks patient work to stop."""

    def __init__(self) -> None:
        self.signal: int = signal.SIGINT
        self.patient_work: threading.Event | None = None
        self._deaf_until = 0.0

    def __call__(self, number: int, _: object) -> None:
        if time.monotonic() < self._deaf_until:
            return
        self.signal, self._deaf_until = number, time.monotonic() + SECONDS_BEFORE_INSISTING
        if self.patient_work is None or self.patient_work.is_set():
            raise KeyboardInterrupt
        self.patient_work.set()


@contextmanager
def _handling(signals: Iterable[int], handler: Stopper | signal.Handlers) -> Iterator[None]:
    with ExitStack() as stack:
        for number in signals if threading.current_thread() is threading.main_thread() else ():
            # None is a handler from outside Python, which could not be put back.
            if signal.getsignal(number) is not None:
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


def uninterrupted() -> AbstractContextManager[None]:
    """For the short work of saving after a stop."""
    return _handling(STOPS, signal.SIG_IGN)


class Watch:
    """Tells work whether to stop. This plain one shows nothing, as suits a part of a larger job."""

    def __init__(self, stop: threading.Event | None = None) -> None:
        self.stop = stop or threading.Event()

    @property
    def interrupted(self) -> bool:
        return self.stop.is_set()

    def reached(self, done: int) -> None:
        pass


class _WithBar(Watch):
    def __init__(self, total: int, unit: str, stack: ExitStack) -> None:
        super().__init__()
        self._total, self._unit, self._stack = total, unit, stack
        self._show_from = time.monotonic() + SECONDS_BEFORE_A_BAR
        self._bar: Any = None

    def reached(self, done: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif time.monotonic() > self._show_from:
            from tqdm import tqdm

            bar = tqdm(total=self._total, initial=done, unit=self._unit, leave=False)
            self._bar = self._stack.enter_context(bar)


@contextmanager
def watching(total: int, unit: str, patient: bool = True) -> Iterator[Watch]:
    """If `patient`, a first stop only sets a flag, and is raised on leaving."""
    with ExitStack() as stack:
        seen = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        watch = _WithBar(total, unit, stack) if seen else Watch()
        if patient and threading.current_thread() is threading.main_thread():
            if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
                stack.enter_context(_handling([signal.SIGINT], Stopper()))
            for stopper in {h for h in map(signal.getsignal, STOPS) if isinstance(h, Stopper)}:
                stack.callback(setattr, stopper, "patient_work", stopper.patient_work)
                stopper.patient_work = watch.stop
        yield watch
    if watch.interrupted:
        raise KeyboardInterrupt
