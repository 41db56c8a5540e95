"""Plays each redesign against a repair, and judges the site file that it leaves.

python -m tests.redesigns.score [SEED]
"""

import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from teiten.errors import CrawlError, ParseError
from teiten.extract.field import Field
from teiten.extract.hints import Hints
from teiten.extract.links import LinkFinder
from teiten.extract.scope import RuleScope
from teiten.page.document import Page
from teiten.pipeline.run import read_day
from tests.home import Home, day
from tests.redesigns.kinds import FIELDS, KINDS, list_path, pages, site_file, two_days
from tests.shop import Shop


def play(kind, seed, folder, repair):
    """Says "right", "left" or "wrong" for each field. `kind` is a Kind or its name; `repair` is given the Home."""
    kind = KINDS[kind] if isinstance(kind, str) else kind
    days = dict(enumerate(two_days(kind, seed), 1))
    served = {number: pages(kind, items, new=number == 2) for number, items in days.items()}
    home = Home(Path(folder))
    with closing(Shop()) as shop:
        home.write(site_file(kind, shop.url, days[1][0]))
        before = home.site()
        shop.routes = served[1][0] | served[1][1]
        home.run(1)
        shop.routes = served[2][0] | served[2][1]
        with suppress(ParseError, CrawlError):
            home.run(2)
        repair(home)
        home.sites = type(home.sites)(home.settings.sites)  # forgets the file as it was
        after = home.site()
        if kind.links:
            with suppress(ParseError, CrawlError):
                home.run(2)
    for number in days:
        with suppress(ParseError, CrawlError):
            read_day(home, after, day(number))

    cases = [
        (item, RuleScope(_page(shop.url + item.path, served[number][0][item.path]), day=day(number)))
        for number, items in days.items()
        for item in (items[:1] if kind.watched else items)
    ]
    verdicts = {name: _judge_field(kind, name, before, after, cases) for name in FIELDS}
    return verdicts | (_judge_links(after, shop.url, served.values()) if kind.links else {})


def _page(url, html):
    return Page(url, html.encode(), "text/html; charset=utf-8")


def _values(site, name, cases):
    if name not in site.fields:
        return [None] * len(cases)
    field = Field(site.fields[name], name=name, hints=Hints.of(site))
    return [field.read(scope).value for _, scope in cases]


def _is_true(value, item, name):
    if name == "price":
        return value == {"amount": item.truth(name), "currency": item.language.currency}
    if name == "title" and value:  # a brand that the shop now puts in front may be kept or cut off
        return item.title in (value, f"{item.brand} {value}")
    return value == item.truth(name)


def _judge_field(kind, name, before, after, cases):
    """A false value is the repair's fault unless the old rule gave the same one."""
    verdict = "right"
    for (item, scope), old, new in zip(cases, _values(before, name, cases), _values(after, name, cases), strict=True):
        if _is_true(new, item, name) or (name in kind.gone and scope.day == day(2) and new is None):
            continue
        if new is not None and new != old:
            return "wrong"
        verdict = "left"
    return verdict


def _judge_links(site, url, days):
    """Right rules reach every page on both days. Wrong ones lead to a page of another sort."""
    finder, found = LinkFinder(site), {"links.items": set(), "links.lists": set()}
    for goods, lists in days:
        on = {url + path: finder.find(_page(url + path, html)) for path, html in lists.items()}
        reached = {url + list_path(1)}
        for _ in on:
            reached |= {link.url for address in reached & on.keys() for link in on[address].lists}
        items = {link.url for links in on.values() for link in links.items}
        for name, got, paths in (("links.items", items, goods), ("links.lists", reached, lists)):
            wanted = {url + path for path in paths}
            found[name].add("wrong" if got - wanted else "left" if wanted - got else "right")
    return {name: min(verdicts, key=("wrong", "left", "right").index) for name, verdicts in found.items()}


def main(seed="1"):
    totals = Counter()
    for name in KINDS:
        with TemporaryDirectory() as folder:
            verdicts = play(name, seed, folder, lambda home: home.command("repair", "shop", "--apply"))
        totals.update(verdicts.values())
        if short := [f"{field} {verdict}" for field, verdict in verdicts.items() if verdict != "right"]:
            print(f"{name}: {', '.join(short)}", flush=True)
    print(f"{totals['right']} right, {totals['left']} left and {totals['wrong']} wrong of {totals.total()} fields")


if __name__ == "__main__":
    main(*sys.argv[1:2])
