"""The command and the package as processes: signals, idle pipes and the cores that they use."""
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import TestCase

import variate
from variate._calls import thread_count

COMMAND = os.environ["VARIATE_COMMAND"]


class Processes(TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

        # Slow to write, since each number needs 17 digits.
        self.data = self.folder / "data.csv"
        self.data.write_text("x\n" + "0.30000000000000004\n1.1000000000000003\n" * 200000)
        self.output = self.folder / "output.csv"

    def start(self, *arguments: object, prepare: Callable[[], object]) -> Any:
        process = subprocess.Popen([COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL,
                                   env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                                   preexec_fn=prepare)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def status_after_signal_in_writing(self, number: int, action: signal.Handlers) -> int:
        self.output.write_text("old")
        process = self.start("convert", self.data, f"--output={self.output}",
                             prepare=lambda: signal.signal(number, action))

        while not list(self.folder.glob(".variate-*")):
            self.assertIsNone(process.poll())
        process.send_signal(number)
        return process.wait(60)

    def test_a_terminated_command_leaves_the_old_file_and_no_other(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.assertEqual(self.status_after_signal_in_writing(number, signal.SIG_DFL), -number)
            self.assertEqual(sorted(self.folder.iterdir()), [self.data, self.output])
            self.assertEqual(self.output.read_text(), "old")

    def test_an_ignored_signal_stays_ignored(self) -> None:
        self.assertEqual(self.status_after_signal_in_writing(signal.SIGHUP, signal.SIG_IGN), 0)
        self.assertEqual(self.output.read_text(), self.data.read_text())

    def test_ctrl_c_is_heard_while_a_fifo_has_no_writer(self) -> None:
        os.mkfifo(self.output)
        self.addCleanup(signal.signal, signal.SIGALRM, signal.getsignal(signal.SIGALRM))
        signal.signal(signal.SIGALRM, signal.default_int_handler)

        with self.assertRaises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            variate.Dataset(self.output)

    def most_threads_on(self, cores: list[int]) -> int:
        process = self.start("kmeans", self.data, "x", "--clusters=2", "--restarts=100",
                             prepare=lambda: os.sched_setaffinity(0, cores))
        most = 0
        while process.poll() is None:
            most = max(most, len(os.listdir(f"/proc/{process.pid}/task")))
            time.sleep(0.0002)
        self.assertEqual(process.returncode, 0)
        return most

    def test_the_command_uses_the_cores_that_it_may_run_on(self) -> None:
        cores = sorted(os.sched_getaffinity(0))
        self.assertEqual(self.most_threads_on(cores[:1]), 1)
        if len(cores) > 1:
            self.assertGreater(self.most_threads_on(cores[:2]), 1)

    def test_the_package_uses_the_cores_that_it_may_run_on(self) -> None:
        cores = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        self.assertEqual(thread_count(None), len(cores))

        os.sched_setaffinity(0, [min(cores)])
        self.assertEqual(thread_count(None), 1)
