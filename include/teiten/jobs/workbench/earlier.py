"""Whether days before the one on the bench still need a field's saved rule."""

from contextlib import suppress
from datetime import date

from teiten.archive.day import captured_days
from teiten.config.site import Site
from teiten.errors import DamageError, UsageError
from teiten.jobs.previews import pages_read
from teiten.jobs.specimens import archived_pages
from teiten.pipeline.deployment import Deployment

BACK = (1, 4, 16)  # in archived days; the first of all is tried too
PAGES = 5


def reads_less_earlier(deployment: Deployment, old: Site, new: Site, name: str, day: date) -> bool:
    earlier = [one for one in captured_days(deployment.archive, old.name) if one < day]
    for one in dict.fromkeys([*earlier[:1], *(earlier[-back] for back in BACK if back <= len(earlier))]):
        with suppress(UsageError, DamageError), archived_pages(deployment, old, one) as archived:  # it may be deleted
            pages = [archived.specimen(entry) for entry in archived.items[:PAGES]]
            if pages_read(old, pages, name) - pages_read(new, pages, name):
                return True
    return False
