"""What `fetch` reports of a crawl, in figures and in words."""

from collections import Counter

from teiten.archive.manifest import Entry
from teiten.config.address import is_path
from teiten.config.site import Site
from teiten.crawl.discovery.pagination import PAST_THE_END
from teiten.crawl.download.polite_client import PoliteClient
from teiten.crawl.result import CrawlResult
from teiten.crawl.rule_check import RuleCheck
from teiten.text import count


def crawl_figures(
    result: CrawlResult, polite_client: PoliteClient, rule_check: RuleCheck, passes: int
) -> dict[str, int]:
    outcomes = Counter(entry.outcome for entry in result.entries())
    return {
        "pass": passes,
        "lists": len(result.lists),
        "items": len(result.items),
        "unlisted": sum(not entry.listed for entry in result.entries()),
        "not_modified": sum(entry.status == 304 for entry in result.entries()),
        **{name: outcomes[name] for name in ("ok", "gone", "failed", "refused", "deferred")},
        "second_looks": rule_check.looked,
        "second_looks_helped": rule_check.helped,
        "requests": polite_client.requests,
        "bytes": polite_client.bytes,
        **{f"retries_{reason}": number for reason, number in sorted(polite_client.retries.items())},
    }


def crawl_summary(site: Site, result: CrawlResult, figures: dict[str, int], live: bool) -> str:
    def past_the_end(entry: Entry) -> bool:
        return site.numbered and entry.role == "list" and entry.status in PAST_THE_END and not result.plan.incomplete

    retries = [f"{name.removeprefix('retries_')} ×{n:,}" for name, n in figures.items() if name.startswith("retries_")]
    items = sum(entry.outcome != "deferred" for entry in result.items.values())
    pages = count(items, "file" if site.feed else "item page")
    pages = f"{count(figures['lists'], 'list page')} and {pages}" if figures["lists"] else pages
    anew = "; refetch asks for them again" * live
    said = [f"The archive already holds the day's {pages}, so nothing was asked for{anew}."]
    if any(map(is_path, site.feed)):  # which takes no request
        said = [f"The day has {pages}." + " One that is replaced after the day's first run takes a refetch." * live]
    if figures["requests"]:
        retried = f" (retried: {', '.join(retries)})" if retries else ""
        again = f" This is crawl {figures['pass']} of the day." * (figures["pass"] > 1)
        said = [f"The day has {pages}, after {count(figures['requests'], 'request')}{retried}.{again}"]
    for outcome, advice in (
        ("failed", " Run fetch again before the day ends to ask for them."),
        ("gone", ""),
        ("refused", ""),
    ):
        those = result.entries() if figures[outcome] else ()
        entries = [e for e in those if e.outcome == outcome and e.role != "second" and not past_the_end(e)]
        if example := min(entries, key=lambda entry: entry.url, default=None):
            verb = {"gone": "not found", "refused": "left alone"}.get(outcome, outcome)
            said.append(f"{count(len(entries), 'page')} {verb}, such as {example.url} ({example.error}).{advice}")
    if figures["deferred"]:
        said.append(
            f"The budget or the day ran out with {count(figures['deferred'], 'page')} left; they go first next time."
        )
    if result.plan.incomplete:
        said.append(f"The lists were not read in full: {result.plan.incomplete}.")
    if staying := sum(len(group.marks) for group in result.plan.missing if not group.left):
        said.append(f"The lists lack {count(staying, 'item')}, but it is not sure that those have left.")
    if result.plan.cut_off:
        said.append(f"{result.plan.cut_off} ends on a full page and has lost its last item; check links.lists.")
    if site.links.total and result.plan.lists and all(one.total is None for one in result.plan.lists):
        said.append("links.total finds no number on any list.")
    if result.seconds:
        said.append(f"Read {count(len(result.seconds), 'list page')} a second time, to be sure of what has left.")
    if result.plan.own_pages:
        said.append(f"Also read the pages of {count(len(result.plan.own_pages), 'item')}, to check their values.")
    if result.styles:
        said.append(f"Also kept {count(result.styles, 'style sheet')}.")
    if result.plan.shrunk:
        said.append("The lists lead to far fewer pages than the site held; check the rules under links.")
    if figures["unlisted"]:
        said.append(f"The item pages include {count(figures['unlisted'], 'known one')} that no list leads to.")
    if result.elsewhere:
        links = count(len(result.elsewhere), "link")
        said.append(f"Did not follow {links} to other hosts, such as {result.elsewhere[0]}; `hosts` adds one.")
    if result.barren:
        said.append(f"Went no further than {result.barren[0]}, after several list pages in a row with nothing new.")
    if looks := figures["second_looks"]:
        said.append(f"Second looks helped on {figures['second_looks_helped']:,} of {count(looks, 'page')}.")
    return " ".join(said)
