import json
import socket
from contextlib import suppress

import pytest

from teiten.errors import CrawlError, DeliveryError
from teiten.model import Verdict
from teiten.monitoring import incidents
from teiten.monitoring.digest import red_sites, send_digest
from teiten.monitoring.digest_message import MAX_LENGTH, RedSite, digest_of
from teiten.monitoring.failed_tasks import alert_failure
from teiten.monitoring.verdicts import CheckRunner
from tests.home import Home, day
from tests.shop import Answer


def red(site, cause, detail="evidence"):
    return RedSite(
        site, day(2), [Verdict("parse", "alert", detail, cause)], "aki", day(1), "_cart.yaml", f"http://a/{site}"
    )


def tell(home):
    judged = CheckRunner(home).run(home.sites.names())
    send_digest(home, red_sites(home, [(one.site, one.day) for one in judged], lambda site: f"http://a/{site}"))


def test_forty_shops_with_one_cause_read_as_one_event():
    message = digest_of([red(f"s{n:02}", "price cannot be read") for n in range(40)] + [red("odd", "other")])
    title, body = message.title, message.body
    assert title == "teiten: 41 sites need attention, 2 causes"
    assert body.startswith(
        "parse: price cannot be read (40 sites, all extending _cart.yaml)\n"
        "- s00 on 2025-05-02, red since 2025-05-01, assigned to aki: http://a/s00\n  parse: evidence\n"
    )
    assert body.count("evidence") == 4 and "s39" in body


@pytest.mark.parametrize("causes", [1, 500])
def test_a_digest_is_bounded(causes):
    body = digest_of([red(f"s{n}", f"cause {n % causes}", "x" * 5000) for n in range(1000)]).body
    assert len(body) < MAX_LENGTH + 500 and " more" in body


def test_crawled_text_cannot_ping_or_link():
    body = digest_of([red("s", "c", "<!channel> @everyone [pay](http://x)\n- forged `line`")]).body
    assert not any(live in body for live in ("<!", "@everyone", "](", "\n- forged", "`"))


def test_a_failed_channel_fails_the_digest_and_a_retry_spares_the_others(shop, home, hook, monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_CHAT", json.dumps({"password": f"{hook.address}/hush"}))
    home.write({"alerts": {"channels": ["${conn:chat.password}", f"{hook.address}/b"]}}, "_defaults")
    home.write(shop.site())
    hook.routes["/hush"] = lambda visit: Answer(status=400 if visit.count == 1 else 200)
    with pytest.raises(DeliveryError, match=r"\$\{conn:chat.password\}.*400") as raised:
        tell(home)
    assert "hush" not in str(raised.value)
    tell(home), tell(home)
    assert hook.paths() == ["/hush", "/b", "/hush"]
    assert "2025-05-01 was due and did not run" in json.loads(hook.visits[-1].body)["message"]


def test_a_site_has_its_own_channels_and_a_snoozed_one_is_left_out(shop, home, hook):
    home.write({"alerts": {"channels": f"{hook.address}/all"}}, "_defaults")
    home.write(shop.site())
    home.write(shop.site(alerts={"channels": f"{hook.address}/own"}), "other")
    tell(home)
    assert {visit.path: json.loads(visit.body)["title"] for visit in hook.visits} == {
        "/all": "teiten: shop needs attention",
        "/own": "teiten: other needs attention",
    }
    incidents.snooze(home, "other", day(9), "aki")
    home.number = 2
    tell(home)
    assert hook.paths()[2:] == ["/all"]


def test_with_no_channel_the_digest_is_logged(shop, home, caplog):
    home.write(shop.site())
    tell(home)
    assert "teiten: shop needs attention" in caplog.text


def test_failed_tasks_alert_once_a_day_and_only_so_many_an_hour(shop, home, hook):
    home.write({"alerts": {"channels": hook.address, "per_hour": 2}}, "_defaults")
    for hour, name in ((9, "a"), (9, "a"), (9, "b"), (9, "c"), (11, "a"), (11, "d")):
        home.hour = hour
        home.write(shop.site(), name)
        alert_failure(home, name, day(1), "fetch", "It is down.", "http://a")
    alert_failure(home, "c", day(-5), "parse", "A past day.", "http://a")
    assert [json.loads(visit.body)["title"] for visit in hook.visits] == [f"teiten: {n} failed in fetch" for n in "abd"]


def test_a_failed_task_alerts_without_the_warehouse(shop, tmp_path, hook):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        home = Home(tmp_path, TEITEN_DATABASE=f"postgresql://127.0.0.1:{unused.getsockname()[1]}/shops")
        for name in "ab":
            home.write(shop.site(alerts={"channels": hook.address}), name)
            alert_failure(home, name, day(1), "load", "Cannot use the warehouse.", "http://a")
    assert len(hook.visits) == 1


def test_errors_reach_sentry_and_rollbar_grouped_and_once(shop, home, hook, monkeypatch):
    monkeypatch.setenv("DSN", hook.url.replace("://", "://key@") + "/1")
    monkeypatch.setenv("TOKEN", "hush")
    home.write(
        shop.site(alerts={"sentry": "${env:DSN}", "rollbar": "${env:TOKEN}", "rollbar_endpoint": f"{hook.url}/r/"})
    )
    shop.sell(dict.fromkeys(range(30), 5))
    shop.routes |= {f"/p/{n}": f"<h1>Item {n}</h1>" for n in range(9)}
    home.run(), home.run(), home.run(5, on=1)
    sentry, rollbar = hook.visits
    assert sentry.path == "/api/1/envelope/" and "sentry_key=key" in sentry.headers["X-Sentry-Auth"]
    event = json.loads(sentry.body.splitlines()[-1])
    assert event["fingerprint"] == ["teiten", "shop", "parse", "price"] and event["extra"]["pages"] == 9
    item = json.loads(rollbar.body)["data"]
    assert (item["title"], item["custom"]["address"]) == ("shop: parse error in price", f"{shop.url}/p/0")
    shop.routes["/list"] = Answer(status=403)
    with suppress(CrawlError):
        home.run(6)
    assert json.loads(hook.visits[-1].body)["data"]["title"] == "shop: crawl error"


def test_a_tracker_that_is_not_set_up_fails_no_step(shop, home, caplog):
    home.write(shop.site(alerts={"sentry": "${env:NO_SUCH_DSN}"}))
    shop.sell({1: 5, 2: 5, 3: "ask"})
    home.run()
    assert "NO_SUCH_DSN is not set" in caplog.text


@pytest.mark.parametrize("status", [401, 429])
def test_what_a_tracker_refuses_is_logged_and_sent_again(shop, home, hook, monkeypatch, caplog, status):
    monkeypatch.setenv("DSN", hook.url.replace("://", "://key@") + "/1")
    monkeypatch.setenv("TOKEN", "hush-hush")
    home.write(
        shop.site(alerts={"sentry": "${env:DSN}", "rollbar": "${env:TOKEN}", "rollbar_endpoint": f"{hook.url}/"})
    )
    shop.sell({1: 5, 2: 5, 3: "ask"})
    for answer in (Answer('{"err": 1}', status), Answer('{"err": 1}', status), Answer('{"err": 0}'), None):
        hook.fallback = answer
        home.run()
    assert len(hook.visits) == 6 and "hush" not in caplog.text
    assert [caplog.text.count(f"not reported to {name}") for name in ("Sentry", "Rollbar")] == [2, 2]
