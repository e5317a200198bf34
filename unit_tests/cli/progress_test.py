"""Progress goes to a terminal once the work is slow, and never to standard output."""

import os
import pty
import signal
import subprocess
import time
import unittest

import hark
import numpy as np
from harness import FORMAT_2, HALOARK, Test


def on_a_terminal(*arguments, meanwhile=lambda process: None):
    """What the command writes to standard output, and to a terminal that is its standard error."""
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [HALOARK, *arguments], stdout=subprocess.PIPE, stderr=terminal, text=True
    ) as process:
        os.close(terminal)
        meanwhile(process)
        output = process.stdout.read()
    try:
        return output, os.read(screen, 1 << 16).decode()
    except OSError:  # there is nothing
        return output, ""
    finally:
        os.close(screen)


class Progress(Test):
    def test_quick_work_shows_none(self):
        self.assertEqual(on_a_terminal("verify", FORMAT_2)[1], "")

    def test_slow_work_shows_it_and_wipes_it(self):
        big = hark.write(self.folder / "big.hark", {"u": np.zeros((256, 256, 256, 1))})

        def delay(process):
            while process.poll() is None and not list(self.folder.glob("copy.hark.partial*")):
                time.sleep(0.001)
            process.send_signal(signal.SIGSTOP)
            time.sleep(2.1)
            process.send_signal(signal.SIGCONT)

        output, shown = on_a_terminal("convert", big, self.folder / "copy.hark", meanwhile=delay)
        self.assertRegex(shown, r"converting big.hark: \d+%, 0\.\d GiB read\r\x1b\[K\Z")
        self.assertRegex(output, r"\Awrote 1 record to \S+\n\Z")

    def test_a_flag_shows_it_without_a_terminal(self):
        for words in (
            ["verify", FORMAT_2],
            ["compare", FORMAT_2, FORMAT_2],
            ["convert", FORMAT_2, self.folder / "copy.hark", "--force"],
        ):
            plain = self.succeed(HALOARK, *words, ranks=2)
            shown = self.succeed(HALOARK, *words, "--progress", ranks=2)
            self.assertEqual((plain.stderr, plain.stdout), ("", shown.stdout))
            self.assertRegex(shown.stderr, r"ing.*: \d+%")


if __name__ == "__main__":
    unittest.main()
