from datetime import date
from urllib.parse import parse_qs, urlsplit

import pytest
from lxml import html

from teiten.errors import TeitenError
from teiten.monitoring.figures import site_figures
from teiten.monitoring.verdicts import CheckRunner
from teiten.web.charts import line_chart
from tests.home import Home, day
from tests.shop import product


def break_on_the_fifth_day(home, shop):
    home.write(shop.site())
    for number in range(1, 5):
        shop.sell(dict.fromkeys(range(9 + number), 5))
        home.run(number)
        list(CheckRunner(home).run(["shop"]))
    shop.routes |= {f"/p/{n}": product(f"Item {n}", "&lt;b&gt;ask&lt;/b&gt;") for n in range(13)}
    with pytest.raises(TeitenError):
        home.run(5)
    list(CheckRunner(home).run(["shop"]))


@pytest.fixture
def broken(home, shop):
    break_on_the_fifth_day(home, shop)


def test_the_page_shows_the_evidence_and_leads_to_the_archived_page(web, shop, broken):
    answer = web.get("sites/shop")
    page = html.fromstring(answer.text)
    assert page.xpath("//*[@data-check='parse']/@data-status") == ["alert"]
    assert "price is missing or unreadable on 13 of 13 pages" in answer.text
    assert page.xpath("//*[@aria-label='Failure rate']//@data-mark") == [str(day(5))]
    links = [parse_qs(urlsplit(link).query) for link in page.xpath("//details[@class='log']//a/@href")]
    assert len(links) == 13 and {"url": [f"{shop.url}/p/0"], "day": [str(day(5))]} in links
    assert "&lt;b&gt;ask" in answer.text and "<b>" not in answer.text
    assert "No page failed" in web.get("sites/shop", day=day(4)).text


def test_the_figures_are_those_of_the_checks_on_every_database(tmp_path, database, shop):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        break_on_the_fifth_day(home, shop)
        figures = site_figures(home, home.site(), day(5), 30)
        (verdict,) = home.rows("verdicts", day=day(5), check_name="pages")
    _, low, high = figures.pages.band[-1]
    assert f"{low} to {high} would be normal" in verdict.detail
    assert [value for _, value in figures.new_items.points] == [None, 1, 1, 1, None]
    assert [value for _, value in figures.coverage["price"].points] == [1, 1, 1, 1, 0]
    assert [(group.field, group.total) for group in figures.log] == [("price", 13)]


def test_an_action_comes_back_to_the_page(web, broken):
    answer = web.post("fix", site="shop", back="site", sure="true")
    assert urlsplit(answer.url).path.endswith("/sites/shop") and "Fixed by aki" in answer.text


def test_a_bad_site_file_is_explained_beside_the_history(web, home, broken):
    home.write("fields: [")
    text = web.get("sites/shop").text
    assert "The site file has a mistake" in text and "Failure rate" in text


def test_a_site_that_never_ran_has_a_page(web, home, shop):
    home.write(shop.site())
    assert "has not been judged" in web.get("sites/shop").text
    assert web.get("sites/other").status_code == 404


def test_a_viewer_has_no_controls_and_a_stranger_no_page(web, broken):
    seen = web.get("sites/shop", "viewer")
    assert seen.ok and 'method="post"' not in seen.text
    assert web.get("sites/shop", "stranger").status_code == 403
    assert "/sites/" not in web.get("dags/site_shop", "stranger").url


def test_the_tab_of_a_dag_leads_to_its_page(web, home, shop):
    home.write(shop.site())
    assert web.get("dags/site_shop").url == f"{web.url}sites/shop"
    assert web.get("dags/health").url == web.url
    for other in ("shop", "site_other"):
        assert "not a teiten DAG" in web.get(f"dags/{other}").text


@pytest.mark.parametrize("values", [[], [None], [0], [7, 7], [-3, None, 1e9], [0.001, 0.002]])
def test_a_chart_copes_with_few_or_flat_values(values):
    points = [(date(2025, 5, number), value) for number, value in enumerate(values, 1)]
    drawn = line_chart(points, label="<b>")
    assert "<b>" not in drawn and ("<svg" in drawn) == any(value is not None for value in values)
