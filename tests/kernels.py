"""Start each test kernel as a fork of one process, so that the libraries are imported once.

A kernel is still a new process, with no variables and no `utils.setup()`.
tests/test_nbmake.py and the grader's tests start theirs in the ordinary way.
"""

import gc
import multiprocessing
import os
import sys
from contextlib import nullcontext
from unittest.mock import patch

# Not CmdStanPy, and so not utils: on import, it chooses progress bars for a terminal or a notebook.
LIBRARIES = [
    "arviz",
    "matplotlib.pyplot",
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "ipywidgets",
]


def forked_kernels():
    if sys.platform != "linux":  # macOS's own libraries do not survive a fork
        return nullcontext()
    multiprocessing.set_forkserver_preload(LIBRARIES)
    return patch("jupyter_client.provisioning.local_provisioner.launch_kernel", ForkedKernel)


class ForkedKernel:
    """As much of `subprocess.Popen` as jupyter_client uses."""

    stdin = stdout = stderr = None

    def __init__(self, command, *, env, cwd, **_):
        arguments = command[command.index("-f") :]
        context = multiprocessing.get_context("forkserver")
        self.process = context.Process(target=_serve, args=(arguments, dict(env), cwd))
        self.process.start()
        self.pid = self.process.pid
        while self.poll() is None and os.getpgid(self.pid) != self.pid:
            self.process.join(0.01)  # or jupyter_client would send its signals to pytest's group

    def poll(self):
        return self.process.exitcode

    def wait(self):
        self.process.join()
        return self.process.exitcode

    def send_signal(self, number):
        os.kill(self.pid, number)


def _serve(arguments, environment, folder):
    import matplotlib
    from ipykernel.kernelapp import launch_new_instance

    gc.freeze()  # or each search for garbage would copy the libraries' memory
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    matplotlib.rcParams["backend"] = "module://matplotlib_inline.backend_inline"
    launch_new_instance(arguments)
