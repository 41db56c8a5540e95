"""One message for each channel, with the news of every watch that has `digest`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from teiten.alerts.channels import Message
from teiten.config.site import Site
from teiten.errors import DeliveryError
from teiten.monitoring.doubt import settle_doubts
from teiten.pipeline.deployment import Deployment
from teiten.publishing.news import News
from teiten.publishing.undercuts import Undercuts
from teiten.publishing.watch_message import watch_message
from teiten.publishing.watches import tell, watches_by_channel, why_silent
from teiten.warehouse.days import loaded_days
from teiten.warehouse.watches import save_watch_state, watch_state

MAX_LENGTH = 12_000
Part = tuple[Message | None, Callable[[], None]]
"""And what to do once it is told."""


def send_news_digest(deployment: Deployment, names: Iterable[str]) -> None:
    """A channel that is down catches up with its next digest."""
    sites = [site for name in names if (site := deployment.sites.usable(name)) and any(w.digest for w in site.watches)]
    if not sites:
        return
    parts, failures = defaultdict[str, list[Part]](list), []
    with deployment.warehouse.lock("the digest of news"):
        for site in sites:
            for channel, part in _parts_of(deployment, site):
                parts[channel].append(part)
        for channel, some in parts.items():
            messages = [message for message, _ in some if message]
            if failure := messages and tell(deployment, channel, _joined(messages)):
                failures.append(failure)
                continue
            for _, was_told in some:
                was_told()
    if failures:
        raise DeliveryError(" ".join(failures))


def _parts_of(deployment: Deployment, site: Site) -> Iterator[tuple[str, Part]]:
    warehouse, days = deployment.warehouse, loaded_days(deployment.warehouse, site.name)
    if not (days and (site_id := warehouse.find_site(site.name))):
        return
    for channel, watches in watches_by_channel(site, undercut=True, digest=True).items():
        undercuts = Undercuts(deployment, site, f"digest {channel}", watches)
        yield channel, (undercuts.message, undercuts.was_told)
    settle_doubts(deployment, site.name)
    if not (by_channel := watches_by_channel(site, digest=True)) or why_silent(deployment, site, site_id, days[-1]):
        return
    news = News(deployment, site, site_id, days[-1])
    for channel, watches in by_channel.items():
        state = watch_state(warehouse, site_id, name := f"digest {channel}")
        if not state and news.told.base in days:  # or, if it is down, it would begin anew tomorrow
            save_watch_state(warehouse, site_id, name, news.told.at_its_base())
        message = watch_message(site, days[-1], watches, news.of(state))
        yield channel, (message, partial(save_watch_state, warehouse, site_id, name, news.told))


def _joined(messages: list[Message]) -> Message:
    """Each shop has an equal share of the room."""
    share, sections = MAX_LENGTH // len(messages), []
    for one in messages:
        body = one.body if len(one.body) <= share else one.body[:share].rpartition("\n- ")[0] + "\n…"
        sections.append(f"{one.title.removeprefix('teiten: ')}\n{body}".strip())
    return Message("teiten: news of the shops", "\n\n".join(sections), "info")
