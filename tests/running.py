"""Running `synthgen render` as a process, and watching it from outside."""

import socket
import sys
import tempfile
import time
from contextlib import suppress

import numpy as np
import psutil

import synthgen
from synthgen.store.fields import flattened

SYNTHGEN = [sys.executable, "-m", "synthgen"]
PATIENCE_S = 900


class Render:
    """Notes every process under the run, and the addresses of their sockets."""

    def __init__(self, out, *options, env=None):
        self.out, self.processes, self.addresses = out, set(), set()
        self._logs = [tempfile.TemporaryFile("w+") for _ in range(2)]  # noqa: SIM115
        command = [*SYNTHGEN, "render", "--out", *map(str, (out, *options))]
        self.driver = psutil.Popen(
            command, stdout=self._logs[0], stderr=self._logs[1], env=env, start_new_session=True
        )

    def wait_for(self, condition):
        self._watch(condition)
        assert self.driver.poll() is None, self.finish().stderr

    def worker(self):
        """It may not have started yet: a resumed run packs what it finds in the journal first."""

        def workers():
            return [each for each in still_running(self.processes) if each.name().startswith("ray::_Worker")]

        self.wait_for(workers)
        return workers()[0]

    def finish(self, grace_s=2):
        self._watch(lambda: False)
        self.code = self.driver.returncode
        deadline = time.monotonic() + grace_s
        while (left := still_running(self.processes)) and time.monotonic() < deadline:
            time.sleep(0.1)
        self.left = [process.name() for process in left]
        for log in self._logs:
            log.seek(0)
        self.stdout, self.stderr = (log.read() for log in self._logs)
        return self

    def _watch(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while self.driver.poll() is None:
            with suppress(psutil.Error):
                self.processes.update(self.driver.children(recursive=True))
            for process in (self.driver, *still_running(self.processes)):
                with suppress(psutil.Error):
                    sockets = process.net_connections()
                    self.addresses |= {end.ip for each in sockets for end in (each.laddr, each.raddr) if end}
            if condition():
                return
            if time.monotonic() > deadline:
                self.driver.kill()
                raise TimeoutError
            time.sleep(0.3)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def still_running(processes):
    running = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            running += [process] * (process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return running


def assert_same_samples(first, second, count):
    batches = (synthgen.open(each).batch(range(count)) for each in (first, second))
    np.testing.assert_equal(*(dict(flattened(batch, "/")) for batch in batches))
