"""Slips that must neither keep people from hearing, nor stop more sites than they concern."""

import json
from contextlib import suppress

import pytest

from teiten.errors import CrawlError, ParseError, SiteFileError
from teiten.monitoring import incidents
from teiten.monitoring.digest import night_summary, red_sites, send_digest
from teiten.monitoring.failed_tasks import alert_failure
from teiten.monitoring.verdicts import CheckRunner
from tests.home import day
from tests.shop import Answer

PRICES = {n: 10 + n for n in range(8)}


@pytest.fixture(autouse=True)
def a_shop(shop, home, hook):
    shop.sell(PRICES)
    home.write(shop.site())
    home.write(f"alerts:\n  channels: {hook.address}\n", "_defaults")


def tell(home, **options):
    judged = list(CheckRunner(home, **options).run(home.sites.chosen(None)))
    send_digest(home, red_sites(home, [(one.site, one.day) for one in judged if one.current], str))
    return judged


def heard(hook):
    return [json.loads(visit.body)["message"] for visit in hook.visits]


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ("health:\n  tema: [aki]\nalerts:\n  channels: HOOK", '_defaults.yaml:2: unknown key "tema" in health'),
        ("health: {pages: {change: much}}\nalerts: {channels: HOOK}", "health.pages.change: should be a number"),
        ("health:\n  team: [aki\nalerts:\n  channels: HOOK", "not valid YAML"),
        ("health:\n\tteam: [aki]\nalerts:\n  channels:\n  - HOOK", "_defaults.yaml:2: the line is indented with a tab"),
        ("health: {crawl: {enabled: false}, x: 1}\nalerts: {channels: HOOK}", 'unknown key "x" in health'),
        ("retention: {archive: 12 monts}\nalerts: {channels: HOOK}", "retention.archive: should be a whole number"),
        ("helth: {team: aki}\nalerts: {channels: HOOK}", 'Did you mean "health"?'),
        ("health:\nteam: aki\nalerts: {channels: HOOK}", "It belongs under health."),
        ("alerts:\n  per_hour: {5\n  channels: HOOK", "not valid YAML"),
        ("alerts:\n  chanels: HOOK", 'Did you mean "channels"?'),
        ("health:\n  alerts:\n    channels: HOOK", 'unknown key "alerts" in health'),
    ],
)
def test_a_mistake_in_the_settings_for_health_stops_no_crawl_and_reaches_people(home, hook, text, mistake):
    home.write(f"{text.replace('HOOK', hook.address)}\nfetch: {{user_agent: ours}}\n", "_defaults")
    done = home.command("run", "shop")
    assert (done.returncode, mistake in done.stderr, home.prices()) == (0, True, PRICES)
    assert home.sites.load_to_run("shop").fetch.user_agent == "ours"
    tell(home)
    assert [mistake in message for message in heard(hook)] == [True]


@pytest.mark.parametrize(
    "text",
    ["fetch: {dealy: 5}\n", "fetch: {delay: 5\n", "timezone: Mars\n", "extends: _none.yaml\n", "# 店\n"],
)
def test_a_shared_file_that_stops_the_sites_reaches_people(home, hook, text):
    (home.settings.sites / "_defaults.yaml").write_bytes(f"{text}alerts:\n  channels: {hook.address}\n".encode("cp932"))
    with pytest.raises(SiteFileError):
        home.sites.load_to_run("shop")
    tell(home)
    assert ["The site file cannot be used: _defaults.yaml:" in message for message in heard(hook)] == [True]


def test_a_bad_file_keeps_its_own_channels_and_schedule(home, hook):
    home.write(f"fields: [\nschedule: 0 9 * * *\nalerts: {{channels: {hook.address}/own}}\n")
    tell(home)
    assert (hook.paths(), home.sites.monitoring("shop").cron) == (["/own"], "0 9 * * *")


def test_a_site_that_has_failed_before_it_is_due_is_told_once(shop, home, hook):
    home.run(1)
    shop.routes["/list"] = Answer(status=500)
    home.hour = 0
    with suppress(CrawlError):
        home.run(2)
    retrying = tell(home, under_way=lambda _: True)
    assert "shop is pending on 2025-05-02: fetch failed, and is to be tried again" in night_summary(retrying, (), ())
    assert heard(hook) == []
    tell(home)
    home.hour = 7
    tell(home)
    assert ["shop on 2025-05-02" in message and "HTTP 500" in message for message in heard(hook)] == [True]


def test_a_site_that_is_fine_is_not_judged_before_it_is_due(home):
    home.run(1)
    home.hour = 0
    home.run(2)
    assert [one.day for one in tell(home)] == [day(1)]


def test_a_new_weekly_site_is_first_due_at_its_first_slot(shop, home, hook):
    home.write(shop.site(schedule="0 0 * * mon"))
    for home.number in (1, 4):  # a Thursday and a Sunday
        assert tell(home) == []
    home.number = 5
    tell(home)
    assert ["2025-05-05 was due and did not run" in message for message in heard(hook)] == [True]


def test_each_mistake_of_a_day_is_sent_and_a_new_weekly_site_has_missed_nothing(shop, home, hook):
    home.write(shop.site(schedule="0 0 * * mon"))
    for key in ("tema", "tema", "holidys"):
        home.write({"health": {key: "x"}, "alerts": {"channels": hook.address}}, "_defaults")
        tell(home)
    assert [("holidys" in message, "did not run" in message) for message in heard(hook)] == [
        (False, False),
        (True, False),
    ]


@pytest.mark.parametrize("marked_fixed", [False, True])
def test_a_second_fault_of_a_day_is_sent_and_the_same_one_is_not(shop, home, hook, marked_fixed):
    shop.routes |= {f"/p/{n}": f"<h1>Item {n}</h1>" for n in PRICES}
    with suppress(ParseError):
        home.run(1)
    tell(home)
    if marked_fixed:
        incidents.fix(home, "shop", "aki")
    tell(home)
    shop.routes["/list"] = Answer(status=403)
    with suppress(CrawlError):
        home.run(new_pass="noon")
    tell(home), tell(home)
    assert ["HTTP 403" in message for message in heard(hook)] == [False, True]


def test_another_task_that_fails_on_the_same_day_is_sent(home, hook):
    for task in ("fetch", "fetch", "parse"):
        alert_failure(home, "shop", day(1), task, "It failed.", "http://a")
    assert [json.loads(visit.body)["title"][-5:] for visit in hook.visits] == ["fetch", "parse"]


def test_the_log_holds_exactly_what_was_sent(shop, home, hook, caplog):
    caplog.set_level("INFO", "teiten")
    tell(home)
    home.write(shop.site(), "second")
    caplog.clear()
    tell(home)
    sent = json.loads(hook.visits[-1].body)
    assert [record.message for record in caplog.records if record.name.startswith("teiten")] == [
        "Nothing is sent about shop: each channel has already had these alerts.",
        f"Sent to json://…:\n{sent['title']}\n\n{sent['message']}",
    ]


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("tea.YAML", "tea.yaml"),
        ("tea.yaml.txt", "tea.yaml"),
        ("shop.yaml.txt", "shop.yaml"),
        ("_Defaults.yaml", "_defaults.yaml"),
        ("_default.yaml", "_defaults.yaml"),
    ],
)
def test_a_misnamed_file_is_named_with_its_right_name_and_stops_no_other_site(home, name, right):
    (home.settings.sites / "_defaults.yaml").unlink()
    (home.settings.sites / name).write_text("timezone: UTC")
    for words in (
        ["run", "--all"],
        ["health", "--format", "jsonl"],
        *([one, "--format", "jsonl"] for one in ("doctor", "test")),
    ):
        done = home.command(*words)
        said = next(line for line in (done.stdout + done.stderr).splitlines() if f"{name}:1: " in line)
        assert done.returncode and f"to {right}" in said
    assert home.prices() == PRICES


def test_misnamed_defaults_reach_the_people_that_they_name(home, hook):
    (home.settings.sites / "_defaults.yaml").rename(home.settings.sites / "_Defaults.yaml")
    home.write("", "_other")
    tell(home)
    assert ["Rename it to _defaults.yaml" in message for message in heard(hook)] == [True]


def test_a_file_that_is_extended_may_have_any_name_and_doctor_names_the_rest(shop, home):
    (home.settings.sites / "old").mkdir()
    (home.settings.sites / "shop.yaml.bak").touch()
    home.write("timezone: Asia/Tokyo", "_default")
    home.write(shop.site(extends="_default.yaml"))
    done = home.command("doctor", "--format", "jsonl")
    warnings = [row["detail"] for row in map(json.loads, done.stdout.splitlines()) if row["subject"] == "site files"][
        1:
    ]
    assert (done.returncode, [one.split()[0] for one in warnings]) == (0, ["old", "shop.yaml.bak"])


@pytest.mark.parametrize(
    "files",
    [{"deep.yaml": "start: " + "[" * 30_000 + "]" * 30_000}, {"deep.yaml": "", "deep.yml": ""}],
    ids=["nested", "twins"],
)
def test_one_bad_file_stops_one_site(home, files):
    for name, text in files.items():
        (home.settings.sites / name).write_text(text)
    assert [home.command(*words).returncode for words in (["run", "--all"], ["doctor"])] == [2, 1]
    rows = map(json.loads, home.command("health", "--format", "jsonl").stdout.splitlines())
    assert {row["site"]: row["status"] for row in rows if row["check"] == "crawl"} == {"deep": "alert", "shop": "ok"}
