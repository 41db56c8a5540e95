"""What shops did over some days."""

from collections import Counter
from datetime import date

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from teiten.config.days import parse_days
from teiten.market.report import LAST_DAYS, Event, Report, left_out_note
from teiten.market.report_rows import OF_EVENTS, biggest_first, summary_rows
from teiten.market.shops import shop_of
from teiten.output.listing import Row
from teiten.web.charts import Points, lines_chart
from teiten.web.context import PageNumber, Visiting

router = APIRouter()
SHOPS, BRANDS, EVENTS = 12, 50, 15


@router.get("/report")
def of_all(context: Visiting, day: str = "", page: PageNumber = 1) -> HTMLResponse:
    return _page(context, None, sorted(context.user.visible(context.deployment.sites.chosen(None))), day, page)


@router.get("/sites/{site}/report")
def of_one(context: Visiting, site: str, day: str = "") -> HTMLResponse:
    context.may_see(site)
    return _page(context, site, [site], day, 1)


def _page(context: Visiting, site: str | None, names: list[str], day: str, page: int) -> HTMLResponse:
    deployment, window = context.deployment, slice((page - 1) * SHOPS, page * SHOPS)
    reports, rows, events = list[Report](), list[Row](), list[Event]()
    for name in names[window]:
        days = parse_days(day or LAST_DAYS, deployment.today_of(name))
        reports.append(report := Report(deployment.warehouse, shop_of(deployment, name), days[0], days[-1]))
        events += (own := list(report.events()))
        rows += summary_rows(report, own, by_brand=bool(site))
    covered, moves = (
        sorted({one for report in reports for one in report.days}),
        Counter((one.kind, one.day) for one in events),
    )
    return context.page(
        "market/report.html",
        site=site,
        day=day,
        covered=covered,
        note=left_out_note(reports),
        rows=sorted(rows, key=lambda row: -row["items"])[:BRANDS] if site else rows,
        more_rows=max(len(rows) - BRANDS, 0),
        lists={
            part: biggest_first(one for one in events if one.kind in kinds)[:EVENTS]
            for part, kinds in OF_EVENTS.items()
        },
        words={kind: word for kinds in OF_EVENTS.values() for kind, word in kinds.items()},
        stock_chart=lines_chart(
            {one.shop.name: _out_of_stock(one) for one in reports}, label="Out of stock", percent=True
        ),
        moves_chart=lines_chart(
            {word: [(one, moves[kind, one]) for one in covered] for kind, word in OF_EVENTS["moves"].items()},
            label="Prices that moved",
            level=0,
        ),
        total=len(names),
        page=page,
        window=window,
    )


def _out_of_stock(report: Report) -> Points:
    def share(day: date) -> float | None:
        return stock.out_by_day[day] / known if stock and (known := stock.known_by_day[day]) else None

    stock = report.stock(by_brand=False).get(None)
    return [(day, share(day)) for day in report.days]
