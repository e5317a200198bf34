"""Files that the library writes, for the tests of the Python package."""

import contextlib
import itertools
from unittest import mock

import hark
import numpy as np
from haloark._file import File
from harness import HAS_BLOSC, Test, drive

MODES = ["", "parts"] + ["compress", "parts,compress"] * HAS_BLOSC


@contextlib.contextmanager
def reads():
    """Lists what each read of any file was for, such as "the table of writer 2"."""
    subjects, original = [], File.read

    def read(file, offset, count, what):
        subjects.append(what)
        return original(file, offset, count, what)

    with mock.patch.object(File, "read", read):
        yield subjects


def count(subjects, what):
    return sum(subject.startswith(f"the {what} of") for subject in subjects)


class PythonTest(Test):
    def driven(self, test, mode="", name="driven.hark", ranks=3):
        result = drive(test, self.folder / name, ranks=ranks, HALOARK_TEST_MODE=mode)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return self.folder / name

    def rewritten(self, arrays, *flags, ranks=None, **keys):
        """What the library makes of the arrays, in format 2."""
        source = hark.write(self.folder / "source.hark", arrays, **keys)
        return self.convert(source, "rewritten.hark", *flags, ranks=ranks)

    def in_blocks(self, array, cuts, *flags, periodic=None, ranks=None, **keys):
        """The field "u", with a writer for each block between the cuts of each axis."""
        sides = itertools.product(*map(itertools.pairwise, cuts))
        grid = {
            "cells": [axis[-1] for axis in cuts],
            "periodic": periodic or [False] * len(cuts),
            "blocks": [[np.transpose(block).tolist()] for block in sides],
        }
        return self.rewritten({"u": array}, *flags, ranks=ranks, grids=[grid], grid=0, **keys)
