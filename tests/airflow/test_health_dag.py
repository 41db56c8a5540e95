import email
import json
from datetime import UTC, datetime, timedelta

import pytest
from aiosmtpd.controller import Controller

from tests.airflow.running import free_port, teiten, wait_for
from tests.shop import Answer

pytestmark = pytest.mark.airflow


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content))
        return "250 OK"


@pytest.fixture
def mailbox():
    box = Mailbox()
    server = Controller(box, hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
    server.start()
    box.address = f"mailto://127.0.0.1:{server.port}?from=teiten@example.com&to=team@example.com&mode=insecure"
    yield box
    server.stop()


def test_each_branch_the_digest_its_retry_and_a_backfill(airflow, shop, zone, hook, mailbox):
    def titles():
        return [json.loads(visit.body)["title"] for visit in hook.visits]

    for file in (airflow.root / "include" / "sites").glob("[!_]*"):
        file.unlink()
    connection = {
        "connection_id": "hook",
        "conn_type": "generic",
        "password": hook.address + "/hush",
    }
    airflow.call("POST", "/connections", connection)
    shop.sell({1: 10, 2: 20})
    told = {"alerts": {"channels": ["${conn:hook.password}", mailbox.address]}, "health": {"team": "aki"}}
    airflow.write_site("sound", shop.site(timezone=zone, **told))
    assert airflow.dag("site_sound").first_run().finish() == "success"
    health = airflow.dag("health")
    clear = health.trigger()
    assert clear.finish() == "success"
    assert clear.states() == {"check": "success", "branch": "success", "alert": "skipped", "all_clear": "success"}
    assert clear.messages("all_clear") == ["Nobody is alerted. 0 red, 1 green, 0 pending, 0 paused."]

    wrong = {"title": "//h1", "price": {"css": ".cost", "type": "price"}}
    for name in ("redone", "resting"):
        airflow.write_site(name, shop.site(timezone=zone, fields=wrong, **(told if name == "redone" else {})))
    assert [airflow.dag(f"site_{name}").first_run().finish() for name in ("redone", "resting")] == ["failed"] * 2
    wait_for(lambda: mailbox, "the alert about the failed task")
    assert titles() == ["teiten: redone failed in parse"]
    airflow.dag("site_resting").pause()

    hook.routes["/hush"] = lambda visit: Answer(status=500 if visit.count == 2 else 200)
    run = health.trigger()
    wait_for(lambda: run.states().get("alert") == "up_for_retry", "the failed delivery")
    assert "hush" not in json.dumps(run.log("alert"))
    run.clear("alert")
    assert (run.finish(), run.states()["alert"], run.states()["all_clear"]) == ("success", "success", "skipped")
    assert titles()[1:] == ["teiten: redone needs attention"] * 2 and len(mailbox) == 2
    mail = next(part for part in mailbox[1].walk() if part.get_content_type() == "text/plain")
    for body in (json.loads(hook.visits[-1].body)["message"], mail.get_payload(decode=True).decode()):
        assert "price is missing or unreadable on 2 of 2 pages" in body
        assert f"assigned to aki: {airflow.public}/dags/site_redone" in body
    listed = teiten(airflow.root, "incidents", "--format", "jsonl").stdout.splitlines()
    assert "resting" not in [json.loads(line)["site"] for line in listed]

    run.clear("check")
    assert run.finish() == "success"
    health.backfill(datetime.now(UTC) - timedelta(1), datetime.now(UTC), "completed")
    backfilled = wait_for(lambda: [r for r in health.runs() if airflow.get(r.path)["run_type"] == "backfill"], "a run")
    assert (backfilled[0].finish(), backfilled[0].states()["alert"]) == ("success", "skipped")
    assert (len(hook.visits), len(mailbox)) == (3, 2)
