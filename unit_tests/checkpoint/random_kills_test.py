"""A thousand runs save without pause, and die of SIGKILL at drawn moments."""

import random
import unittest

from harness import HAS_BLOSC, Test, drive

KILLS = 1000


class RandomKills(Test):
    def test_no_durable_save_is_lost_and_leftovers_do_not_pile_up(self):
        draws = random.Random(1)
        steps = self.folder / "steps"
        durable = {"series": 0, "path": 0}
        for kill in range(KILLS):
            place = draws.choice(list(durable))
            folder = self.folder / place
            folder.mkdir(exist_ok=True)
            options = ["background", "parts"] + ["compress"] * HAS_BLOSC
            settings = {
                "HALOARK_TEST_MODE": ",".join(
                    [place] + [o for o in options if draws.random() < 0.5]
                ),
                "HALOARK_TEST_VICTIM": draws.choice(["0", "1", "all"]),
                # From within the first save to some tens of saves later.
                "HALOARK_TEST_MICROSECONDS": int(10 ** draws.uniform(2, 5)),
            }
            steps.unlink(missing_ok=True)
            result = drive(
                "SavesUntilItIsKilled", folder, ranks=2, HALOARK_TEST_STEPS=steps, **settings
            )
            names = sorted(file.name for file in folder.iterdir())
            about = f"kill {kill}, {settings}, {names}\n{result.stdout}{result.stderr}"
            self.assertNotRegex(result.stdout + result.stderr, "Failure|FAILED", about)
            resumed, *saved = map(int, steps.read_text().split())
            self.assertGreaterEqual(resumed, durable[place], about)
            durable[place] = max([resumed, *saved])
            self.assertLessEqual(sum(not name.endswith("lock") for name in names), 3, about)
            self.assertLessEqual(len(names), 7, about)
        self.assertGreater(min(durable.values()), KILLS / 10)


if __name__ == "__main__":
    unittest.main()
