"""How long to wait before asking again."""

import random

from teiten.config.fetch import Retry


def backoff(retry: Retry, failures: int) -> float:
    """Seconds to wait after so many failed attempts. Jitter takes up to half off, so the cap always holds."""
    growth = {"exponential": retry.multiplier ** (failures - 1), "linear": failures, "fixed": 1}[retry.strategy]
    wait = min(retry.first * growth, retry.cap)
    return random.uniform(wait / 2, wait) if retry.jitter else wait
