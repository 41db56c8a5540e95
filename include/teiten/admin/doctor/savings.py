"""What `retention.pack` would save."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from teiten.admin.doctor.diagnosis import Diagnosis
from teiten.admin.packing import finished_months
from teiten.archive.day import day_folders
from teiten.archive.packs.estimate import plain_bytes, share_left
from teiten.errors import ArchiveError
from teiten.pipeline.deployment import Deployment
from teiten.text import count, in_bytes

_SITES_TRIED = 10


def check_savings(deployment: Deployment, names: Iterable[str]) -> Iterator[Diagnosis]:
    """From the latest finished month of the largest sites."""
    sizes, latest = Counter[str](), {}
    for name in names:
        for days in finished_months(deployment, day_folders(deployment.archive, name)).values():
            if size := sum(map(plain_bytes, days.values())):
                sizes[name] += size
                latest[name] = days
    shares = {}
    for name, _ in sizes.most_common(_SITES_TRIED):
        with suppress(ArchiveError):  # --deep names what cannot be read
            shares[name] = share_left(deployment.archive, name, latest[name])
    if shares:
        share = sum(sizes[name] * one for name, one in shares.items()) / sum(sizes[name] for name in shares)
        whole = sizes.total()
        yield Diagnosis(
            "packing",
            "ok",
            f"The finished months of {count(len(sizes), 'site')} take {in_bytes(whole)} as WARC. With retention.pack,"
            f" upkeep would save about {in_bytes(round(whole * max(0, 1 - share)))} of that.",
        )
