"""Each header that declares something public compiles alone."""

import json
import os
import shlex
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import BUILD, ROOT, Test, run


def is_public(header):
    text = header.read_text()
    return "namespace haloark {" in text or "namespace haloark::detail" not in text


class Headers(Test):
    def test_each_compiles_alone(self):
        entries = json.loads((BUILD / "compile_commands.json").read_text())
        (entry,) = [entry for entry in entries if entry["file"].endswith("consumer/main.cpp")]
        words = shlex.split(entry["command"])
        compiler = [*words[: words.index("-o")], "-fsyntax-only", "-xc++", os.devnull, "-include"]
        headers = [path for path in (ROOT / "src/haloark").rglob("*.hpp") if is_public(path)]
        self.assertGreater(len(headers), 40)
        with ThreadPoolExecutor(2) as pool:
            for result in pool.map(lambda header: run(*compiler, header), headers):
                self.assertEqual(result.returncode, 0, result.stderr)


if __name__ == "__main__":
    unittest.main()
