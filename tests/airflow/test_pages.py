"""The plugin inside a running Airflow, in a real browser, through nginx with TLS and a path prefix."""

import re
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from teiten.crawl.download.browser.installation import find_chromium
from teiten.warehouse.database import Warehouse
from teiten.warehouse.site_files import stored_site_files
from tests.airflow.running import teiten, wait_for
from tests.web.test_guards import every_route

pytestmark = [pytest.mark.airflow, pytest.mark.server]
PRICES = {n: 20 + 3 * n for n in range(12)}


def test_the_morning(airflow, shop, zone, chromium, monkeypatch):
    shop.sell(PRICES)
    airflow.write_site("morning", shop.site(timezone=zone, health={"team": "admin"}))
    dag = airflow.dag("site_morning")
    assert dag.first_run().finish() == "success"
    with monkeypatch.context() as yesterday:
        yesterday.setenv("TEITEN_NOW", (datetime.now(UTC) - timedelta(1)).isoformat())
        assert teiten(airflow.root, "run", "morning").returncode == 0
    shop.routes = {path: page.replace('"price"', '"amount"') for path, page in shop.routes.items()}
    # The pass of the morning saw the old design, which would stand in for pages that do not parse.
    for file in (airflow.root / ".teiten/archive/sites/morning").glob(f"{dag.today(zone):%Y-%m/%d}/*"):
        file.unlink()
    dag.first_run().clear("fetch")
    assert dag.first_run().finish() == "failed"
    assert airflow.dag("health").trigger().finish() == "success"
    shop.reset()

    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium(None)) as browser:
        page = browser.new_page(viewport={"width": 1500, "height": 900}, ignore_https_errors=True)
        page.set_default_timeout(120_000)

        def sign_in():
            page.locator("input[name=username]").fill("admin")
            page.locator("input[name=password]").fill(airflow.password)
            page.locator("button[type=submit]").click()

        page.goto(f"{airflow.public}/")
        sign_in()
        page.get_by_role("link", name="Shops").click()
        frame = page.frame_locator("iframe")
        row = frame.locator('[data-site="morning"]')
        expect(row.locator('[data-check="parse"]')).to_have_attribute("data-status", "alert")
        row.get_by_role("link", name="morning", exact=True).click()
        frame.get_by_role("link", name="Review the proposal").click()
        expect(frame.locator("main")).to_contain_text("on 12 of 12 items")
        frame.get_by_role("button", name="Apply").click()
        frame.get_by_role("button", name=re.compile("Re-read")).first.click()
        expect(frame.locator('[data-check="parse"]')).not_to_have_attribute("data-status", "alert")
        frame.get_by_role("link", name="Board").click()
        expect(row.locator('[data-check="parse"]')).to_have_attribute("data-status", "ok")
        expect(row.locator('[data-status="alert"]')).to_have_count(0)
        row.get_by_role("button", name="Fixed").click()
        expect(row).to_contain_text(re.compile("fixed by admin", re.I))

        row.get_by_role("link", name="morning", exact=True).click()
        frame.get_by_role("link", name="Items").click()
        frame.get_by_role("link", name="Item 3").click()
        asked = list(shop.visits)
        with page.context.expect_page() as opened:
            frame.get_by_role("link", name=f"{shop.url}/p/3").click()
        expect(opened.value.locator("h1")).to_have_text("Item 3")
        opened.value.close()
        page.get_by_role("link", name="Shops").click()
        expect(row).to_be_visible()

        page.context.clear_cookies()
        row.get_by_role("link", name="morning", exact=True).click()
        frame.get_by_role("link", name="Sign in").click()
        sign_in()
        expect(frame.locator("h1")).to_contain_text("morning")

        page.goto(f"{airflow.public}/dags/site_morning/plugin/teiten-site")
        expect(frame.locator("h1")).to_contain_text("morning")

    with closing(Warehouse(f"sqlite:///{airflow.root}/.teiten/warehouse.db")) as warehouse:
        assert ".amount" in stored_site_files(warehouse)["morning.yaml"]
    shop.reset()
    assert asked == [] and ".amount" in airflow.site_file("morning").read_text()
    assert len(dag.first_run().tries("parse")) == 3

    days = f"{dag.today(zone) - timedelta(1)}..today"
    longer = f"{dag.today(zone) - timedelta(2)}..today"
    assert airflow.plugin("POST", "reread", data={"site": "morning", "days": days}).ok
    assert "still being read again" in airflow.plugin("POST", "reread", data={"site": "morning", "days": longer}).text
    wait_for(lambda: len(dag.runs()) == 2, "the backfill")
    assert [run.finish() for run in dag.runs()] == ["success"] * 2 and shop.visits == []


def test_no_route_answers_without_airflows_login(airflow):
    with requests.Session() as nobody:
        nobody.trust_env = False
        for method, path in every_route("morning"):
            assert nobody.request(method, f"{airflow.address}/teiten/{path}", timeout=60).status_code == 401, path
