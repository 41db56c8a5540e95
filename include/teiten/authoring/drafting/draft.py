"""Drafts a site file from an address, and saves it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from teiten.authoring.drafting.coverage import Coverage, coverage_of
from teiten.authoring.drafting.discovery import Discovery, NoItemsError, find_discovery, of_pages
from teiten.authoring.drafting.examples import Example, choose_from_example, example_of, find_example
from teiten.authoring.drafting.feeds import is_named_like_a_feed, of_a_file, of_a_reply
from teiten.authoring.drafting.field_rules import ChosenRule, choose, known_values
from teiten.authoring.drafting.page_watch import page_watch
from teiten.authoring.drafting.parameters import sessions_in
from teiten.authoring.drafting.plan import DraftPlan, plan_for
from teiten.authoring.drafting.platforms import by_platform
from teiten.authoring.drafting.result import AN_EXAMPLE, Draft
from teiten.authoring.drafting.shop_client import Asking, ShopClient, logged, shop_client
from teiten.authoring.drafting.text import platform_text, site_text
from teiten.authoring.drafting.variants import variants_rule
from teiten.authoring.drafting.whole_shop import is_home, whole_shop
from teiten.config.address import is_path
from teiten.config.editing import replace_file
from teiten.config.file_names import ENDINGS, NAME_RULE, is_site_name
from teiten.config.rule import FieldRule, with_defaults
from teiten.errors import CrawlError, TeitenError, UsageError
from teiten.extract.field import Field
from teiten.extract.hints import Hints
from teiten.extract.scope import RuleScope
from teiten.output.listing import Row
from teiten.page.address import normalise, without_params
from teiten.page.document import Page
from teiten.pipeline.deployment import Deployment


def draft_site(
    deployment: Deployment,
    address: str,
    name: str | None = None,
    examples: Mapping[str, str] | None = None,
    *,
    render: bool = False,
    asking: Asking = logged,
) -> Draft:
    """Asks the shop for a few pages, and writes nothing."""
    name = site_name(address, name)
    if _is_a_file(address):
        return of_a_file(deployment, address, name)
    url = _url(address)
    taught = [example_of(field, text, url) for field, text in (examples or {}).items()]
    with shop_client(deployment, url, render, asking, feed=is_named_like_a_feed(url)) as visit:
        feed, leads_on = of_a_reply(deployment, visit.page(url, "list"), url, name)
        if feed and not leads_on:
            return feed
        known, misfits = (None, []) if taught or render or feed else by_platform(visit, url)
        if known:
            doubts = [*misfits, *known.warnings]
            return Draft(name, platform_text(known, url, doubts), known.rows, doubts, _line(known.coverage))
        try:
            route = (is_home(url) and whole_shop(visit, url)) or find_discovery(visit, url, taught=bool(taught))
        except CrawlError as error:
            plain = isinstance(error, NoItemsError) and not (misfits or taught)
            if other := feed or (plain and page_watch(deployment, visit.page(url, "list"), url, name)):
                return other
            raise CrawlError(" ".join([*misfits, str(error)])) from None
        return _draft(visit, route, name, taught, render)


def draft_watch_list(deployment: Deployment, addresses: list[str], name: str, *, render: bool = False) -> Draft:
    """Of product pages that are all on one shop."""
    urls = list(map(_url, addresses))
    with shop_client(deployment, urls[0], render) as visit:
        return _draft(visit, of_pages(visit, urls), name, (), render)


def _draft(visit: ShopClient, route: Discovery, name: str, taught: Sequence[Example], render: bool) -> Draft:
    if route.key == "start" and "drop_params" not in route.links and (sessions := sorted(sessions_in(route.urls))):
        addresses = [without_params(url, sessions) for url in route.addresses]
        route = replace(route, addresses=addresses, links=route.links | {"drop_params": sessions})
    variants, own_pages = variants_rule(route.samples, visit)
    samples, choices = _fields(replace(route, samples=own_pages), taught, visit)
    plan, coverage = plan_for(route, choices, samples, render, variants), coverage_of(route, visit.delay)
    plan.warnings.extend(filter(None, [*route.doubts, coverage and coverage.warning]))
    rows = _rows(plan, samples)
    values = {field: value for row in reversed(rows) for field, value in row["fields"].items() if value is not None}
    return Draft(name, site_text(plan, len(samples), values), rows, plan.warnings, _line(coverage))


def _line(coverage: Coverage | None) -> str:
    return f"Coverage: {coverage.line}." if coverage else ""


def site_name(address: str, given: str | None = None) -> str:
    """By default the shop's host, without www and its ending."""
    if given is None and _is_a_file(address):
        return re.sub("[^a-z0-9]+", "-", Path(address).name.partition(".")[0].lower()).strip("-")[:100] or "feed"
    if given is None:
        host = (urlsplit(_url(address)).hostname or "").removeprefix("www.")
        if not re.search("[a-z]", host) or ":" in host:
            return "shop"
        return re.sub("[^a-z0-9]+", "-", re.sub(r"(\.(com?|ne|or))?\.[^.]+$", "", host)).strip("-")[:100] or "shop"
    if not is_site_name(given):
        raise UsageError(f'"{given}" cannot name a site. A name is {NAME_RULE}.')
    return given


def file_for(deployment: Deployment, name: str, *, force: bool) -> Path:
    """Where the site's file goes. Ask before drafting, so that the shop is not troubled for nothing."""
    deployment.sites.must_exist()
    files = [deployment.sites.path / f"{name}{ending}" for ending in ENDINGS]
    existing = next((file for file in files if file.exists()), None)
    if existing and not force:
        raise UsageError(f"{existing} exists. Choose another --name, or replace it with --force.")
    return existing or files[0]


def save(deployment: Deployment, draft: Draft, *, force: bool = False) -> Path:
    file = file_for(deployment, draft.name, force=force)
    try:
        replace_file(file, draft.text.encode())
    except OSError as error:
        raise TeitenError(f"Cannot write {file}: {error.strerror}.") from None
    return file


def _is_a_file(address: str) -> bool:
    return is_path(address) and is_named_like_a_feed(address) and not address.startswith("www.")


def _url(address: str) -> str:
    if not (url := normalise(address.strip())):
        raise UsageError(f'"{address}" is not an address that begins with http:// or https://.')
    if "@" in address.partition("//")[2].partition("/")[0]:
        raise UsageError("An address cannot hold a user name or a password. Set fetch.auth in _defaults.yaml.")
    return url.replace("{", "%7B").replace("}", "%7D")  # a site file would take these for placeholders


def _fields(route: Discovery, taught: Sequence[Example], visit: ShopClient) -> tuple[list[Page], dict[str, ChosenRule]]:
    found = {example.name: find_example(example, route, visit) for example in taught}
    samples = list(dict.fromkeys([*(page for page, _ in found.values()), *route.samples]))
    known = known_values(samples)
    chosen = {name: None if name in found else choose(name, values, samples) for name, values in known.items()}
    for example in taught:
        chosen[example.name] = choose_from_example(example, found[example.name][1], known.get(example.name), samples)
    if not (choices := {name: choice for name, choice in chosen.items() if choice}):
        raise TeitenError(f"Found no field on {samples[0].url}. Give {AN_EXAMPLE} such as price=1,980.")
    return samples, choices


def _rows(plan: DraftPlan, samples: Sequence[Page]) -> list[Row]:
    fields = {
        name: Field(FieldRule.model_validate(rule), name=name, hints=Hints(plan.currency))
        for name, rule in with_defaults(plan.fields).items()
    }
    return [
        {"url": page.url, "fields": {name: field.read(RuleScope(page)).value for name, field in fields.items()}}
        for page in samples
    ]
