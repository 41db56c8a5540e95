"""Presses Backfill under `teiten up` for days that already ran, while three other sites run and two people click.

python -m tests.benchmarks.backfill [DAYS] [PRESSES]
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.airflow.crowd import clicking, ended, four_sites, press_and_cancel, with_finished_runs
from tests.airflow.running import Running, midnight, teiten, wait_for, zone_at_noon


def main(days=365, presses=3):
    root, zone = Path(tempfile.mkdtemp(prefix="teiten-backfill.")), zone_at_noon()
    print(f"The deployment and its logs are in {root}.")
    teiten(root, "init").check_returncode()
    with Running(root, "up") as airflow:
        airflow.timeout = 600
        airflow.sign_in()
        with four_sites(airflow, zone) as (pressed, *others):
            with_finished_runs(pressed, zone, days)
            before = pressed.run_states().keys()
            with clicking(airflow, others) as people:
                took = [press_and_cancel(pressed, zone, days) for _ in range(presses - 1)]
                print("Seconds for a press:", *(f"{one:.1f}" for one in took))
                pressed.backfill(midnight(zone, days), midnight(zone, 1), "completed")
            began = time.monotonic()
            wait_for(lambda: ended(pressed), "the last backfill to end", seconds=30 * days, every=10)
            print(f"The last backfill ran to its end in {time.monotonic() - began:.0f} s.")
            wait_for(lambda: all(map(ended, others)), "the other sites")
        print("Answers to clicks:", dict(sum((person.answers for person in people), Counter())))
        print(f"The slowest took {max(person.slowest for person in people):.1f} s.")
        print("Runs lost:", len(before - pressed.run_states().keys()))
        print("Runs by state:", dict(Counter(s for dag in (pressed, *others) for s in dag.run_states().values())))
        print("Components restarted:", airflow.said.count("Starting it again"))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
