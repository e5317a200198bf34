"""Fence removal finds every call, and takes only a real catch for one."""

import contextlib
import io
import sys
import unittest

from harness import ROOT, Test

sys.path.insert(0, str(ROOT / "scripts"))
from fence_sites import KINDS, Site, SourceError, find_sites, sites_in, with_switches
from remove_each_fence import BrokenTestError, Run, unnoticed_among

SITE = Site("comm/a.cpp", 1, "fence", 0, 1)
# Plays a test program. `removed` is true while the site is switched off.
PRELUDE = """
echo '[ RUN      ] Suite.Test'
removed() { [ -n "$HALOARK_REMOVED_SITE" ]; }
reach() { if removed; then : > "$HALOARK_REMOVAL_MARK"; fi; }
"""


def calls_in(text):
    return [text[site.start : site.end] for site in sites_in("a.cpp", text, list(KINDS))]


class Sites(Test):
    def test_any_spelling_of_a_call_is_found(self):
        for call in [
            "device.fence()",
            "gpu_->fence ()",
            "exec.device()\n    .fence()",
            "fence()",
            'other.upload(to(";"), from,\n bytes)',
        ]:
            for text in ("{ %s; }", "{ if (a) %s; }", "{ if (a) b(); else %s; }"):
                self.assertEqual(calls_in(text % call), [call])

    def test_comments_labels_and_the_seam_are_no_sites(self):
        text = """// device.fence();
            enum class Label { copy, fence };
            void fence() const override { runtime_.fence(); }
            void other() { log("fence()", Label::fence); runtime_.fence(); }"""
        self.assertEqual([site.line for site in sites_in("a.cpp", text, ["fence"])], [4])

    def test_a_call_that_cannot_be_switched_is_an_error(self):
        for text in ["return d.fence();", "all[0].fence();", "f(&Device::fence);", "d.fence(), b;"]:
            with self.assertRaisesRegex(SourceError, "a.cpp:1"):
                calls_in("{ " + text + " }")

    def test_a_rename_is_an_error(self):
        (self.folder / "device/detail").mkdir(parents=True)
        for name in ("fence", "wait"):
            seam = "".join(f"virtual void {call}() = 0;" for call in (name, "upload", "download"))
            (self.folder / "device/detail/executor.hpp").write_text(seam)
            (self.folder / "a.cpp").write_text("{ d.wait(); d.upload(); d.download(); }")
            with self.assertRaisesRegex(SourceError, "no fence"):
                find_sites(self.folder)

    def test_each_site_gets_its_own_switch(self):
        text = "{ d.fence(); d.fence(); }"
        switched = with_switches(text, sites_in("a.cpp", text, ["fence"]))
        for key in ("a.cpp@2", "a.cpp@13"):
            self.assertIn(f'(haloark_is_removed("{key}") ? void() : d.fence());', switched)

    def test_every_call_of_the_library_can_be_switched(self):
        self.assertGreater(len(find_sites(ROOT / "src/haloark")), 15)


class Verdicts(Test):
    def is_caught(self, script, seconds=300):
        run = Run("played", ["sh", "-c", PRELUDE + script, "sh"], {"STATE": str(self.folder / "s")})
        with contextlib.redirect_stdout(io.StringIO()):
            return unnoticed_among([SITE], [run], seconds) == []

    def test_a_failure_that_follows_the_removal_counts(self):
        self.assertTrue(self.is_caught("reach; ! removed"))
        self.assertFalse(self.is_caught("reach"))

    def test_running_out_of_time_does_not(self):
        self.assertFalse(self.is_caught("reach; if removed; then exec sleep 60; fi", seconds=0.2))

    def test_nor_does_a_failure_before_the_call(self):
        self.assertFalse(self.is_caught("! removed"))

    def test_nor_one_that_happens_once(self):
        self.assertFalse(self.is_caught('reach; [ -e "$STATE" ] || { : > "$STATE"; false; }'))

    def test_nor_a_count_of_fences_though_a_later_test_may(self):
        counts = "case $1 in *-Suite.Test) ;; *Other) ;; *) echo costs.fences; exit 1; esac"
        self.assertFalse(self.is_caught(f"reach; removed || exit 0; {counts}"))
        other = "echo '[ RUN      ] Suite.Other'; false"
        self.assertTrue(self.is_caught(f"reach; removed || exit 0; {counts}; {other}"))

    def test_a_test_that_always_fails_is_an_error(self):
        with self.assertRaisesRegex(BrokenTestError, "nothing removed"):
            self.is_caught("reach; false")


if __name__ == "__main__":
    unittest.main()
