"""Status 1 means refuted, whatever else goes wrong."""

import os
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "derive"]


@pytest.mark.parametrize("words", [["models"], ["--help"], ["verify", "--claim", "1 = 2"]])
def test_a_closed_pipe_is_a_quiet_failure(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *words], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, b"")


def test_a_full_disk_is_named():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "--version"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"derive: output: No space left on device\n")


def test_a_crash_is_a_failure():
    script = "import derive.cli as c; c.app.command('crash')(lambda: 1 / 0); c.main()"
    done = subprocess.run([sys.executable, "-c", script, "crash"], capture_output=True)
    assert (done.returncode, b"fault in derive" in done.stderr) == (2, True)
