"""Tells each channel what the site's watches ask for, since that channel was last told."""

import logging
from collections import defaultdict
from datetime import date, timedelta

from teiten.alerts.channels import deliver
from teiten.config.days import live_until
from teiten.config.publishing import Watch
from teiten.config.site import Site
from teiten.errors import DeliveryError
from teiten.model import Difference, count, digest
from teiten.monitoring.verdicts import CheckRunner
from teiten.pipeline.deployment import Deployment
from teiten.publishing.watch_message import watch_message
from teiten.warehouse.days import loaded_days
from teiten.warehouse.items import fields_by_key
from teiten.warehouse.watches import WatchState, differences, save_watch_state, watch_state

log = logging.getLogger(__name__)
STALE = timedelta(14)
MOST_REMEMBERED = 20_000
THE_LOG = ""
ANY_CHANNEL = "*"  # where a channel that is new, or whose address was edited, begins


def send_watches(deployment: Deployment, site: Site, site_id: int, day: date) -> str:
    """Returns what it did, in a sentence."""
    warehouse, rules = deployment.warehouse, _rules(site)
    with warehouse.lock(f"the watches of {site.name}"):
        loaded = loaded_days(warehouse, site.name)
        if loaded[-1:] != [day] or deployment.now() >= live_until(site, day):
            return "Watches tell only of the latest day while it is live, so nothing was sent."
        if doubt := _doubt(deployment, site, [one for one in loaded if one >= day - STALE]):
            return f"Changes are held back, since the values look broken. {doubt}"
        base = loaded[-2] if len(loaded) > 1 else day - timedelta(1)
        today = differences(warehouse, site_id, base, day)
        now_told = (
            WatchState(day, rules, base, today) if len(today) <= MOST_REMEMBERED else WatchState(day, rules, day, {})
        )
        sent, failures, latest = 0, [], watch_state(warehouse, site_id, ANY_CHANNEL)
        for channel, watches in _by_channel(site).items():
            state = watch_state(warehouse, site_id, channel) or latest
            changed = _untold(deployment, site_id, state, now_told, base) if state else today if len(loaded) > 1 else {}
            if message := watch_message(site.name, day, watches, site.item_fields, changed):
                if channel == THE_LOG:
                    log.info("%s", message)
                elif failure := deliver(deployment.secrets, channel, message):
                    failures.append(failure)
                    continue
                sent += 1
            save_watch_state(warehouse, site_id, channel, now_told)
        if not failures:
            save_watch_state(warehouse, site_id, ANY_CHANNEL, now_told)
    if failures:
        raise DeliveryError(" ".join(failures))
    return f"The watches made {count(sent, 'message')}."


def _by_channel(site: Site) -> dict[str, list[Watch]]:
    found = defaultdict(list)
    for watch in site.watches:
        for channel in watch.channels or site.alerts.channels or (THE_LOG,):
            found[channel].append(watch)
    return found


def _doubt(deployment: Deployment, site: Site, days: list[date]) -> str:
    """The night's checks have not run yet, perhaps not for days."""
    judged = [
        one for one in CheckRunner(deployment, days=lambda _: days, store=False).run([site.name]) if one.day == days[-1]
    ]
    return next((verdict.detail for one in judged for verdict in one.red if verdict.check == "values"), "")


def _rules(site: Site) -> dict[str, str]:
    identity = [site.key, site.variants and site.variants.key, *(site.fields[name] for name in site.key)]
    return {"": digest(repr(identity))} | {name: digest(repr(rule)) for name, rule in site.item_fields.items()}


def _untold(
    deployment: Deployment, site_id: int, state: WatchState, now: WatchState, previous: date
) -> dict[str, Difference]:
    if state.day < previous - STALE or state.rules[""] != now.rules[""]:
        return {}
    changed = differences(deployment.warehouse, site_id, state.base, now.day)
    held = fields_by_key(deployment.warehouse, site_id, now.day, state.since, seen=False)
    for key, known in state.since.items():
        changed[key] = Difference(changed.get(key, known).url, known.new, held.get(key))
    # What another rule read says nothing of the shop.
    edited = {name for name, rule in state.rules.items() if now.rules.get(name) != rule}
    return {
        key: one._replace(old={n: v for n, v in one.old.items() if n not in edited}) if one.old and one.new else one
        for key, one in changed.items()
        if one.old != one.new
    }
