"""What an edit in the web pages may not do. It is judged on loaded sites, so no spelling in YAML gets round it."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from teiten.config.address import is_path
from teiten.config.rule import LinkRule, Rule
from teiten.config.site import Site
from teiten.net.address_policy import AddressPolicy

_PLAIN_ORIGIN = re.compile(r"https?://[^/?#\\{}@*\s]+(?=[/?#]|\Z)", re.I)
_ACCESS = ("proxy", "login", "auth", "ca", "secret_hosts")
_MOST_HOSTS = 20  # each is looked up while the person waits


def new_python(before: Site, after: Site) -> list[str]:
    """A text that this finds fault with must not even be tried."""
    added = sorted({path for path, _ in _python_rules(after) - _python_rules(before)})
    return [f"{path}: a python rule cannot be added or altered here, since it runs code." for path in added]


def forbidden_edits(before: Site, after: Site) -> list[str]:
    found = new_python(before, after)
    for path in sorted({path for path, _ in _references(after) - _references(before)}):
        found.append(f"{path}: a reference to a secret cannot be added or altered here.")
    for section, keys in (("alerts", ("channels", "sentry", "rollbar", "rollbar_endpoint")), ("fetch", _ACCESS)):
        old, new = getattr(before, section), getattr(after, section)
        changed = [key for key in keys if getattr(old, key) != getattr(new, key)]
        found += [f"{section}.{key} cannot be changed here, since it bears on secrets or files." for key in changed]
    if before.public_only and not after.public_only:
        found.append("public_only cannot be turned off here, since it keeps the crawl out of private networks.")
    if set(filter(is_path, after.feed)) - set(before.feed):
        found.append("feed cannot be given a path here, since it reads a file outside the sites folder.")
    if before.retention != after.retention:
        found.append("retention cannot be changed here, since it deletes what cannot be fetched again.")
    if _channels(after) - _channels(before):
        found.append("watches.channels cannot be added to here, since messages may go to any address.")
    if {one.to for one in after.exports} - {one.to for one in before.exports}:
        found.append("exports cannot be given a new place here, since they are written outside the sites folder.")
    if _references(after.fetch) and (added := sorted(_destinations(after) - _destinations(before))):
        found.append(f"This site is fetched with secrets, so no host or address can be added here: {added[0]}")
    return found


def adds_hosts(before: Site, after: Site) -> bool:
    return not _origins(after) <= _origins(before)


def forbidden_hosts(before: Site, after: Site, reach: AddressPolicy) -> list[str]:
    """Looks up the hosts that the edit brings in, and those that `public_only` would newly bear on."""
    added = sorted(_origins(after) - _origins(before))
    if len(added) > _MOST_HOSTS:
        return [f"At most {_MOST_HOSTS} hosts can be added in one save."]
    if added and not after.public_only:
        return ["A host can be added here only with public_only: true."]
    if after.public_only and not before.public_only:
        added += sorted(filter(_PLAIN_ORIGIN.match, _origins(before) & _origins(after)))[:_MOST_HOSTS]
    reasons = (
        reach.why_not(one) if _PLAIN_ORIGIN.match(one) else f"{one} stands for many hosts, which cannot be checked."
        for one in added
    )
    return list(filter(None, reasons))


def _parts(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """A list's members share its path, so that their order does not count."""
    yield ".".join(path), value
    if isinstance(value, BaseModel | dict):
        for key, inner in dict(value).items():
            yield from _parts(inner, (*path, key))
    elif isinstance(value, tuple):
        for inner in value:
            yield from _parts(inner, path)


def _python_rules(site: Site) -> set[tuple[str, Rule]]:
    return {(path, part) for path, part in _parts(site) if isinstance(part, Rule) and part.python}


def _references(section: BaseModel) -> set[tuple[str, str]]:
    return {(path, part) for path, part in _parts(section) if isinstance(part, str) and "${" in part}


def _channels(site: Site) -> set[str]:
    return {channel for watch in site.watches for channel in watch.channels}


def _destinations(site: Site) -> set[str]:
    made = (part for _, part in _parts(site) if isinstance(part, LinkRule) and part.address)
    return {
        *(start.text.strip() for start in site.start),
        *site.sitemaps,
        *site.pages,
        *site.feed,
        *site.hosts,
        *(f"{rule.address} {getattr(rule, 'body', None) or ''}".strip() for rule in made),
        *(f"{one.regex} rewritten as {one.replacement}" for one in site.links.rewrite),
    }


def _origins(site: Site) -> set[str]:
    """An address whose host is not plain stays whole."""
    addresses = [*site.addresses, *(f"https://{host}" for host in site.hosts)]
    return {plain[0] if (plain := _PLAIN_ORIGIN.match(address)) else address for address in addresses}
