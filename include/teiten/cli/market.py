"""The commands that look across shops."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from teiten.cli.arguments import SitesArgument
from teiten.cli.output import FileFormatOption, OutputOption, show
from teiten.cli.terminal import open_deployment, say
from teiten.errors import UsageError

Ours = Annotated[str, typer.Argument(metavar="OURS", help="The site of your own products.")]
Pair = tuple[str, str] | None
_BOTH = "KEY OTHER_KEY"


class Part(StrEnum):
    """The choices of --of."""

    summary = "summary"
    moves = "moves"
    sales = "sales"
    stock = "stock"
    range = "range"


class Grouping(StrEnum):
    """The choices of --by."""

    shop = "shop"
    brand = "brand"


def match(
    ours: Ours,
    others: Annotated[list[str] | None, typer.Argument(metavar="OTHER", help="By default its rivals.")] = None,
    accept: Annotated[Pair, typer.Option(metavar=_BOTH, help="They are one product. Addresses will do too.")] = None,
    reject: Annotated[Pair, typer.Option(metavar=_BOTH, help="They are not.")] = None,
    undo: Annotated[Pair, typer.Option(metavar=_BOTH, help="Take a decision back.")] = None,
    file: Annotated[Path | None, typer.Option("--from", help="A file of decisions: CSV, Excel or JSON Lines.")] = None,
    decided: Annotated[bool, typer.Option("--decided", help="Print only what people have decided.")] = False,
    format: FileFormatOption = None,
    output: OutputOption = None,
) -> None:
    """Find the same products in other shops, or accept and reject matches.

    \b
    Examples:
      teiten match ours kiln fernwood --output matches.csv
      teiten match ours --from matches.csv
      teiten match ours kiln --reject A-102 https://kiln.example/p/7
    """
    from collections import Counter
    from getpass import getuser

    from teiten.market.decision_files import orders_in
    from teiten.market.decisions import Choice, Order, decide
    from teiten.market.matches import match_listing
    from teiten.market.refresh import refresh_items
    from teiten.market.rematch import rematch
    from teiten.market.shops import needed_rivals, rivals_of, shop_of
    from teiten.text import count

    given: dict[Choice, Pair] = {"accepted": accept, "rejected": reject, "forgotten": undo}
    with open_deployment() as deployment:
        own, names = shop_of(deployment, ours), list(dict.fromkeys(others or needed_rivals(deployment, ours)))
        if ours in names:
            raise UsageError(f"{ours} is no rival of itself. Name your own site first, and then the others.")
        if names[1:] and any(given.values()):
            raise UsageError(f"Name the one site that the other item is in, as in: teiten match {ours} {names[0]} ...")
        rivals = [shop_of(deployment, name) for name in names]
        orders = [Order(pair[0], names[0], pair[1], choice) for choice, pair in given.items() if pair]
        orders += orders_in(file, None if names[1:] else names[0]) if file else []
        for rival in () if decided and not (orders or file) else rivals:
            if rival.good or others or not any(one.good for one in rivals):
                rematch(deployment, own, rival)
            else:
                say(f"Nothing is loaded for {rival.name}, so it is left out.")
        compared = rivals_of(deployment, ours)
        if unlisted := [name for name in names if name not in compared]:
            say(f"To compare prices with {', '.join(unlisted)} too, add that to `rivals` in the file of {ours}.")
        if not (orders or file):
            show(match_listing(deployment, own, rivals, decided=decided), format, output)
            return
        ids = decide(deployment, own, rivals, orders, getuser())
        refresh_items(deployment, own, [shop_of(deployment, name) for name in compared], ids)
        made = Counter(order.choice for order in set(orders))
        said = ", ".join(f"{count(number, 'pair')} {choice}" for choice, number in made.items())
        say(
            f"Stored: {said}." if made else f"No row of {file} has the status accepted or rejected, so nothing changed."
        )


def compare(
    ours: Ours,
    day: Annotated[str | None, typer.Option(help='A date, yesterday or "last week". By default today.')] = None,
    undercut: Annotated[bool, typer.Option("--undercut", help="Only the items that a rival sells for less.")] = False,
    index: Annotated[bool, typer.Option("--index", help="Each rival's price index, day by day.")] = False,
    format: FileFormatOption = None,
    output: OutputOption = None,
) -> None:
    """Print each own item with its cheapest rival in stock, the gap, its rank, and since when.

    \b
    Example:
      teiten compare ours --undercut --output undercut.csv
    """
    from teiten.config.days import parse_day
    from teiten.market.comparison_rows import index_listing, standing_listing
    from teiten.market.refresh import refresh

    if undercut and index:
        raise UsageError("Give --undercut or --index, not both.")
    with open_deployment() as deployment:
        market, found, mistakes = refresh(deployment, ours, parse_day(day, deployment.today_of(ours)) if day else None)
        note, standings = "\n".join(market.notes()), [one for one in found.standings if one.undercut or not undercut]
        show(
            index_listing(market, found.indexes, note)
            if index
            else standing_listing(deployment, market, standings, note),
            format,
            output,
        )
    if mistakes:
        raise UsageError("\n".join(mistakes))


def report(
    sites: SitesArgument = None,
    day: Annotated[
        str | None, typer.Option(help='"this week", "last week", a month or FROM..TO. By default 7 days.')
    ] = None,
    part: Annotated[Part, typer.Option("--of", help="The figures, or the items behind one of them.")] = Part.summary,
    by: Annotated[Grouping, typer.Option(help="What a row of the summary is about.")] = Grouping.shop,
    format: FileFormatOption = None,
    output: OutputOption = None,
) -> None:
    """Print price moves, sales, stock-outs, and new and dropped items over some days.

    \b
    Examples:
      teiten report --day "last week" --by brand
      teiten report kiln --of moves --output moves.csv
    """
    from teiten.config.days import parse_days
    from teiten.market.report import LAST_DAYS, Report
    from teiten.market.report_rows import report_listing
    from teiten.market.shops import shop_of

    if by == Grouping.brand and part != Part.summary:
        raise UsageError("--by groups the summary, and --of lists items. Give one of them.")
    with open_deployment() as deployment:
        reports = []
        for name in dict.fromkeys(sites or deployment.sites.chosen(None)):
            days = parse_days(day or LAST_DAYS, deployment.today_of(name))
            reports.append(Report(deployment.warehouse, shop_of(deployment, name), days[0], days[-1]))
        show(report_listing(deployment.warehouse, reports, part, by == Grouping.brand), format, output)
