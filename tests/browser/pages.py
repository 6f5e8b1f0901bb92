"""Exports pages once for all tests, and gives each class a browser of its size."""

import functools
import subprocess
import tempfile
import unittest
from pathlib import Path

from chromium import Chromium

ROOT = Path(__file__).resolve().parents[2]
LESSONS = {path.name.split("-")[1]: path for path in sorted(ROOT.glob("sample_data/lesson-*.tideline.json"))}
LAPTOP = (1366, 768)
PHONE = (390, 844)
SCRATCH = tempfile.TemporaryDirectory()


class PageTest(unittest.TestCase):
    size = LAPTOP
    folder = Path(SCRATCH.name)

    @classmethod
    def setUpClass(cls):
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)
        cls.browser.resize(*cls.size)

    @staticmethod
    @functools.cache
    def export(name, *arguments):
        page = PageTest.folder / f"{name}.html"
        subprocess.run([ROOT / "build/tideline", "report", *arguments, "--out", page], check=True, capture_output=True)
        return page

    def lesson(self, number):
        return self.export(number, LESSONS[number])
