"""Ends the host, and the processes that its tools started, when the parent ends in any way."""

from __future__ import annotations

import os
import signal
import sys

# How long exit handlers may take once the parent is gone.
GRACE_SECONDS = 1.0

if sys.platform == "win32":

    def tie_to_parent(lifeline: int | None) -> None:
        """Node ends its children with it. A job passes that on to ours."""
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose fifth word is LimitFlags.
        limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
        limits[4] = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))

    def end_everything() -> None:
        os._exit(1)

else:

    def tie_to_parent(lifeline: int | None) -> None:
        """Leaves a process to watch the parent. A thread would not do: a tool stuck in C code starves it."""
        # The group that is ended must have no strangers in it, whoever started this process.
        if os.getpgrp() != os.getpid():
            os.setpgid(0, 0)
        if lifeline is None:
            return
        host_ended, host_alive = os.pipe()
        if os.fork():
            os.close(host_ended)
            os.close(lifeline)
            return
        try:
            import select

            for fd in (1, 2, host_alive):
                os.close(fd)
            select.select([lifeline], [], [])
            select.select([host_ended], [], [], GRACE_SECONDS)
        finally:
            end_everything()

    def end_everything() -> None:
        os.killpg(0, signal.SIGKILL)
