"""Tells each channel what the site's watches ask for, since that channel was last told."""

import logging
from collections import defaultdict
from datetime import date

from teiten.alerts.channels import Message, deliver
from teiten.config.days import live_until
from teiten.config.publishing import Watch
from teiten.config.site import Site
from teiten.errors import DeliveryError
from teiten.pipeline.deployment import Deployment
from teiten.publishing.news import News
from teiten.publishing.watch_message import watch_message
from teiten.text import count
from teiten.warehouse.day_marks import day_marks
from teiten.warehouse.watches import save_watch_state, watch_state

log = logging.getLogger(__name__)
THE_LOG = ""
ANY_CHANNEL = "*"  # where a channel that is new, or whose address was edited, begins


def send_watches(deployment: Deployment, site: Site, site_id: int, day: date) -> str:
    """Returns what it did, in a sentence."""
    warehouse = deployment.warehouse
    with warehouse.lock(f"the watches of {site.name}"):
        if silent := why_silent(deployment, site, site_id, day):
            return silent
        news = News(deployment, site, site_id, day)
        sent, failures, latest = 0, [], watch_state(warehouse, site_id, ANY_CHANNEL)
        for channel, watches in watches_by_channel(site).items():
            state = (own := watch_state(warehouse, site_id, channel)) or latest
            if message := watch_message(site, day, watches, news.of(state)):
                if failure := tell(deployment, channel, message):
                    failures.append(failure)
                    if not own:  # or it would begin anew tomorrow
                        save_watch_state(warehouse, site_id, channel, state or news.told.at_its_base())
                    continue
                sent += 1
            save_watch_state(warehouse, site_id, channel, news.told)
        save_watch_state(warehouse, site_id, ANY_CHANNEL, news.told)
    if failures:
        raise DeliveryError(" ".join(failures))
    return f"The watches made {count(sent, 'message')}."


def why_silent(deployment: Deployment, site: Site, site_id: int, day: date) -> str:
    marks = day_marks(deployment.warehouse, site_id)
    if max(marks, default=None) != day or deployment.now() >= live_until(site, day):
        return "Watches do not tell of past days, so nothing was sent."
    return "Changes are held back." * bool(marks[day].doubt)


def tell(deployment: Deployment, channel: str, message: Message) -> str:
    """What went wrong, if anything did."""
    if channel != THE_LOG:
        return deliver(deployment.secrets, channel, message)
    log.info("%s", message)
    return ""


def watches_by_channel(site: Site, *, undercut: bool = False, digest: bool = False) -> dict[str, list[Watch]]:
    found = defaultdict(list)
    for watch in (one for one in site.watches if (one.when == "undercut", one.digest) == (undercut, digest)):
        for channel in watch.channels or site.alerts.channels or (THE_LOG,):
            found[channel].append(watch)
    return found
