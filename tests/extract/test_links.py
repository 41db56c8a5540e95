import pytest

from teiten.config.site import Site
from teiten.extract.links import LinkFinder
from teiten.page.document import Page

SHOP = "https://shop.example"
LIST = b"""<ul><li><a href="/p/2#top"><b>Two</b></a><li><a href="p/1"><b>One</b></a><li><a href="/p/2"><b>Two</b></a>
<li><a href="#"><b>Up</b></a><li><a href="javascript:go('/p/3')"><b>Three</b></a></ul>
<a rel=next href="?page=2">Next</a>"""


def find(**more):
    site = Site.model_validate({"name": "shop", "start": SHOP, "fields": {"title": "//b"}, **more})
    return LinkFinder(site).find(Page(f"{SHOP}/", LIST))


def paths(requests):
    return [request.url.removeprefix(SHOP) for request in requests]


@pytest.mark.parametrize("rule", ["//li/a", "//li/a/@href", {"css": "li"}, {"css": "b"}])
def test_links_come_once_each_in_page_order(rule):
    assert paths(find(links={"items": rule}).items) == ["/p/2", "/p/1"]


def test_the_item_pattern_leaves_list_links_alone():
    found = find(links={"items": "//a", "lists": {"css": "[rel=next]"}, "item_pattern": "/p/1$"})
    assert (paths(found.items), paths(found.lists)) == (["/p/1"], ["/?page=2"])


def test_a_regex_takes_the_address_out_of_a_script():
    assert paths(find(links={"items": {"css": "a", "regex": "go\\('(.*)'"}}).items) == ["/p/3"]


def test_rows_are_counted():
    assert len(find(rows="//li", key="title").rows) == 5


def test_a_rule_that_fails_finds_nothing_and_is_the_pages_fault():
    found = find(links={"items": "//a[unknown()]"})
    assert not found.items and found.fault.startswith("links.items: ")
