"""Ending the command by a signal: clean up as after Ctrl-C, and then die of that signal.

A handler can only raise KeyboardInterrupt, and Python drops an exception that is raised in a `__del__`, as
some libraries do too. So once a signal has come, a thread repeats it. The handler raises again unless the
clean-up is under way.
"""

import _thread
import contextlib
import os
import signal
import sys
import threading
import time
from typing import Any, NoReturn

from fastbfs.core.files import abandon_drafts

INTERRUPTED = 130
REMINDER_SECONDS = 0.1
# `timeout` sends its signal twice at once. One that comes later than this ends a clean-up that hangs.
GRACE_SECONDS = 1.0


class Listener:
    def __init__(self) -> None:
        """A signal that the parent has chosen to ignore stays ignored."""
        self.heard: int | None = None
        self._heard_at = 0.0
        self._is_reminder = False
        self._is_over = False
        self._process = os.getpid()
        self._report = sys.unraisablehook
        sys.unraisablehook = self._report_dropped
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
                signal.signal(getattr(signal, name), self._handle)

    def finish(self) -> None:
        """The work is over. If a signal has come, or comes from now on, the process ends by it."""
        self._is_over = True
        if self.heard is not None:
            _die_of(self.heard)

    def _handle(self, number: int, _frame: object) -> None:
        is_reminder = self._is_reminder
        self._is_reminder = False
        if self._is_over or os.getpid() != self._process:
            _die_of(self.heard or number)
        if self.heard is None:
            self.heard = number
            self._heard_at = time.monotonic()
            with contextlib.suppress(RuntimeError):  # the system has no thread to spare
                _thread.start_new_thread(self._remind, (number,))  # `threading` takes locks that may be held
        elif not is_reminder and time.monotonic() > self._heard_at + GRACE_SECONDS:
            _die_of(self.heard)
        elif is_interrupt(error := sys.exception()) or isinstance(error, GeneratorExit):
            return
        raise KeyboardInterrupt

    def _remind(self, number: int) -> None:
        while True:
            time.sleep(REMINDER_SECONDS)
            self._is_reminder = True
            if sys.platform == "win32":
                signal.raise_signal(number)
            else:  # this also wakes a thread that waits for input
                signal.pthread_kill(threading.main_thread().ident or 0, number)

    def _report_dropped(self, dropped: Any) -> None:
        if not is_interrupt(dropped.exc_value):
            self._report(dropped)


def is_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C can come wrapped in another error, as during an import."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or is_interrupt(error.__context__))


def _die_of(number: int) -> NoReturn:
    """An orderly exit would wait for threads that are still at work, and would not stop a shell's loop."""
    abandon_drafts()
    if sys.platform != "win32":
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)  # on Windows, and as process 1 of a container
