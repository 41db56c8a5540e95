import csv
import io
import json
import os
import pty
import resource
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial

import pytest

from tests.home import TEITEN
from tests.shop import product


@pytest.fixture(autouse=True)
def stocked(shop, home):
    shop.sell({1: "5.50", 2: 6})
    home.write(shop.site())


def test_run_then_export_and_changes(shop, home):
    done = home.command("run", "shop")
    assert (done.returncode, done.stdout) == (0, "") and "2 items seen: 2 added" in done.stderr
    shop.sell({1: "4.90"})
    home.run(2)
    url = f"{shop.url}/p/1"
    assert home.command("export", "shop", "--format", "jsonl").stdout == (
        f'{{"key":"{url}","url":"{url}","first_seen":"2025-05-01","last_seen":"2025-05-02",'
        '"fields":{"title":"Item 1","price":{"amount":4.90,"currency":"USD"}},"stale":false}\n'
    )
    assert "5.50 USD" in home.command("export", "shop", "--day", "yesterday").stdout
    changed, removed = map(json.loads, home.command("changes", "shop", "--format", "jsonl").stdout.splitlines())
    assert (changed["field"], changed["old"]["amount"], changed["new"]["amount"]) == ("price", 5.5, 4.9)
    assert removed == {
        "key": f"{shop.url}/p/2",
        "url": f"{shop.url}/p/2",
        "kind": "removed",
        "reason": "page not found",
    }


def test_no_csv_cell_is_a_formula(shop, home):
    shop.routes |= {"/p/1": product("=HYPERLINK(1)", "$5"), "/p/2": product("@靴, “a”", "$6")}
    home.run()
    text = home.command("export", "shop", "--format", "csv").stdout
    rows = [(row["title"], row["price"], row["price_currency"]) for row in csv.DictReader(io.StringIO(text))]
    assert text.startswith("\ufeffkey,") and rows == [("'=HYPERLINK(1)", "5", "USD"), ("'@靴, “a”", "6", "USD")]


def test_one_failing_site_does_not_stop_the_others(shop, home):
    home.write(shop.site(start=f"{shop.url}/nowhere"), "down")
    assert home.command("run", "down", "shop").returncode == 1 and len(home.items()) == 2
    home.write("feilds: {}", "typo")
    home.number = 2
    done = home.command("run", "typo", "shop")
    assert done.returncode == 2 and "typo.yaml:1: unknown key" in done.stderr and "2025-05-02 load" in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [("run shpo", 'Did you mean "shop"?'), ("export shpo", "no site"), ("changes shop --day soon", "not a day")],
)
def test_wrong_usage_exits_with_2(home, words, message):
    done = home.command(*words.split())
    assert done.returncode == 2 and message in done.stderr and done.stdout == ""


def test_an_unreachable_database_is_named_without_the_password_and_the_pages_are_archived(home):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        home.variables["TEITEN_DATABASE"] = f"postgresql://me:hush@127.0.0.1:{unused.getsockname()[1]}/shops"
        done = home.command("run", "shop")
    assert done.returncode == 1 and "failed: Cannot use the warehouse" in done.stderr.splitlines()[-1]
    assert "hush" not in done.stderr and home.archived(1).committed().total == 3


def test_a_disk_that_takes_no_more_harms_nothing_and_running_again_completes_the_day(shop, home):
    home.run(1)
    prices = {n: n for n in range(1, 30)}
    shop.sell(prices)
    shop.routes |= {f"/p/{n}": product(f"Item {n}", f"${n}", os.urandom(50_000).hex()) for n in prices}
    home.number = 2
    done = home.command("run", "shop", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)))
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "Cannot write to" in line and "File too large" in line
    assert home.prices() == {1: 5.5, 2: 6}
    shop.reset()
    home.run()
    assert home.prices() == prices and len(shop.paths("/p/")) < 20


def test_run_all_and_then_read_the_last_site_after_its_file_is_gone(shop, home):
    home.write(shop.site(), "twin")
    assert home.command("run").returncode == 2 and home.command("run", "--all").returncode == 0
    assert 'Did you mean "price"?' in home.command("log", "shop", "--field", "prise").stderr
    for name in ("shop", "twin"):
        home.sites.file(name).unlink()
    assert len(home.command("export", "twin", "--format", "jsonl").stdout.splitlines()) == 2


def test_preview_tells_a_new_key_from_new_values(shop, home):
    home.run(1)
    home.write(shop.site(key="title"))
    said = home.command("preview", "shop", "--day", "today").stderr
    assert "2 items would be added, or get another key" in said and "would change" not in said


def test_ctrl_c_says_so_and_the_next_run_goes_on(shop, home):
    page, asked, stopped = shop.routes["/p/2"], threading.Event(), threading.Event()
    shop.routes["/p/2"] = lambda _: asked.set() or (stopped.wait(60) and page)
    options = {"cwd": home.folder, "env": home.environment(), "stderr": subprocess.PIPE, "text": True}
    # A shell's background jobs, as the tests may be, ignore the signal.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([TEITEN, "run", "shop"], preexec_fn=heed, **options) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    stopped.set()
    assert process.returncode == 130 and said.startswith("Interrupted.")
    assert home.command("run", "shop").returncode == 0 and len(home.items()) == 2
    assert len(shop.paths("/list")) == 1


def test_each_mistake_in_a_site_file_is_a_row_of_its_own(shop, home):
    home.write(shop.site(timezone="Mars/Olympus", feilds={}))
    rows = home.command("test").stdout.splitlines()[1:]
    assert len(rows) == 2 and all(row.startswith("shop ") for row in rows)


def test_a_terminal_gets_a_progress_bar(home):
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen(
        [TEITEN, "run", "shop"], cwd=home.folder, env=home.environment() | {"TERM": "xterm"}, stderr=theirs
    ):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert "Items loaded" in shown.decode() and "2/2" in shown.decode()


@pytest.mark.parametrize(
    ("words", "unwanted"), [(["--help"], {"airflow", "sqlalchemy", "pydantic", "lxml"}), (["run", "shop"], {"airflow"})]
)
def test_commands_import_only_what_they_need(home, words, unwanted):
    command = [sys.executable, "-X", "importtime", TEITEN, *words]
    done = subprocess.run(command, cwd=home.folder, env=home.environment(), capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & unwanted
