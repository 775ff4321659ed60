"""The `neurosim` command."""

import gc
import os
import signal
import sys

from neurosim.training.progress import STOPS, Stopper


def main() -> None:
    # Imports and networks make many objects and no garbage. Searching them for some, as they are
    # made and again at exit, would be a fifth of a short run.
    gc.set_threshold(1_000_000)
    # Otherwise pydantic reads every installed package's metadata, in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    stopper = Stopper()
    try:
        for number in STOPS:
            # `nohup` and background jobs ignore a signal on purpose.
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, stopper)
        # Imported here, so that Ctrl-C during start-up is caught too.
        from neurosim.cli.commands import start

        start()
    except KeyboardInterrupt as stop:
        print("\nInterrupted.", *getattr(stop, "__notes__", ()), file=sys.stderr)
        sys.exit(128 + stopper.signal)
    finally:
        gc.freeze()
