"""Whether days before the one on the bench still need a field's saved rule."""

from contextlib import suppress
from datetime import date
from itertools import islice

from teiten.archive.day import captured_days
from teiten.authoring.preview.lines import pages_read
from teiten.authoring.workbench.day_pages import day_pages
from teiten.config.site import Site
from teiten.errors import DamageError, UsageError
from teiten.pipeline.deployment import Deployment

BACK = (1, 4, 16)  # in archived days; the first of all is tried too
PAGES = 5


def reads_less_earlier(deployment: Deployment, old: Site, new: Site, name: str, day: date) -> bool:
    earlier = [one for one in captured_days(deployment.archive, old.name) if one < day]
    for one in dict.fromkeys([*earlier[:1], *(earlier[-back] for back in BACK if back <= len(earlier))]):
        with suppress(UsageError, DamageError):  # the day may have been deleted
            archived = day_pages(deployment, old.name, one)
            pages = list(islice(archived.sample(with_rows=old.rows is not None), PAGES))
            if pages_read(old, pages, name) - pages_read(new, pages, name):
                return True
    return False
