"""The files in dags/, read as Airflow's DAG processor reads them but with no Airflow running."""

import json
import runpy
from collections import Counter
from datetime import timedelta

import pytest

from teiten.cli.local.layout import lay_out
from teiten.errors import ArchiveError, CrawlError, DamageError, ParseError, SiteFileError, UsageError, WarehouseError
from tests.shop import Answer

SITE = {"pages": "https://shop.example/p/1", "fields": {"title": "//h1"}}


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path / "airflow"))
    monkeypatch.chdir(tmp_path)
    lay_out(tmp_path / "deployment")
    return tmp_path / "deployment"


def write(root, name, **contents):
    (root / "include" / "sites" / f"{name}.yaml").write_text(json.dumps(contents))


def dags(root, file="sites"):
    from airflow.dag_processing.dagbag import DagBag

    bag = DagBag(root / "dags" / f"teiten_{file}.py")
    assert bag.import_errors == {}
    return bag.dags


def test_a_dag_has_the_four_steps_and_the_settings_of_its_site_file(root):
    retries = {"retries": 2, "retry_delay": "5m", "retry_exponential_backoff": 3, "max_retry_delay": "2h"}
    write(root, "tea", **SITE, schedule="15 3 * * *", timezone="Asia/Tokyo", airflow=retries)

    dag = dags(root)["site_tea"]

    chain = {"fetch": {"store_raw"}, "store_raw": {"parse"}, "parse": {"load"}, "load": set()}
    assert {task.task_id: task.downstream_task_ids for task in dag.tasks} == chain
    assert {(t.retries, t.retry_delay, t.retry_exponential_backoff, t.max_retry_delay) for t in dag.tasks} == {
        (2, timedelta(minutes=5), 3, timedelta(hours=2))
    }
    assert (dag.timetable.expression, dag.timetable.timezone) == ("15 3 * * *", "Asia/Tokyo")
    assert (dag.rerun_with_latest_version, dag.catchup) == (True, False)


def test_a_task_builds_only_its_own_dag(root, monkeypatch):
    write(root, "tea", **SITE)
    write(root, "cups", **SITE)
    monkeypatch.setenv("_AIRFLOW_PARSING_CONTEXT_DAG_ID", "site_cups")
    assert list(dags(root)) == ["site_cups"]


def test_catalogues_and_comparisons_wait_for_the_loads_of_their_sites(root, monkeypatch):
    write(root, "ours", **SITE, rivals="kiln")
    write(root, "kiln", **SITE)
    (root / "include" / "sites" / "catalogues").mkdir()
    write(root, "catalogues/all", sites="k*", fields={"title": "text"}, exports="all.csv", wait="10m")
    write(root, "catalogues/bad", sites="k*")
    found = dags(root, "after_loads")
    assert {name: (dag.task_ids, dag.description) for name, dag in found.items() if name != "catalogue_bad"} == {
        "catalogue_all": (["wait", "write"], "Writes one catalogue of 1 site"),
        "compare_ours": (["wait", "compare"], "Matches ours with 1 rival, and compares their prices"),
    }
    assert [one.name for one in found["compare_ours"].schedule.objects] == ["teiten/ours", "teiten/kiln"]
    assert [one.name for one in found["catalogue_all"].schedule.objects] == ["teiten/kiln"]
    assert found["catalogue_all"].get_task("wait").poke_interval == 10
    assert found["catalogue_bad"].schedule is None
    for name in found:
        monkeypatch.setenv("_AIRFLOW_PARSING_CONTEXT_DAG_ID", name)
        assert list(dags(root, "after_loads")) == [name]


def test_a_name_that_cannot_be_a_dag_id_is_reported_and_harms_no_other_site(root):
    write(root, "tea", **SITE)
    write(root, "my shop", **SITE)
    assert list(dags(root)) == ["site_tea"]
    with pytest.raises(SiteFileError, match=r"my shop\.yaml:1: rename"):
        runpy.run_path(str(root / "dags" / "teiten_site_files.py"))


def test_a_mistake_in_the_defaults_is_reported_once_and_every_dag_stays(root):
    write(root, "tea", **SITE)
    write(root, "cups", **SITE)
    write(root, "_defaults", timezone="Mars")
    assert sorted(dags(root)) == ["site_cups", "site_tea"]
    with pytest.raises(SiteFileError) as caught:
        runpy.run_path(str(root / "dags" / "teiten_site_files.py"))
    assert str(caught.value).count("_defaults.yaml:1:") == 1


def test_a_mistake_under_health_is_an_import_error_and_takes_no_schedule_away(root):
    write(root, "tea", **SITE, schedule="15 3 * * *")
    write(root, "_defaults", health={"tema": "aki", "schedule": "0 8 * * *"})
    (root / "include" / "sites" / "cups.YAML").touch()
    assert dags(root)["site_tea"].timetable.expression == "15 3 * * *"
    assert dags(root, "health")["health"].timetable.expression == "0 8 * * *"
    with pytest.raises(SiteFileError, match=r'(?s)Rename it to cups\.yaml.*unknown key "tema"'):
        runpy.run_path(str(root / "dags" / "teiten_site_files.py"))


@pytest.mark.usefixtures("root")
@pytest.mark.parametrize(
    ("error", "action"),
    [(error, "default") for error in (CrawlError, ArchiveError, WarehouseError)]
    + [(error, "fail") for error in (ParseError, DamageError, UsageError, SiteFileError)],
)
def test_only_errors_that_may_pass_are_retried(error, action):
    from teiten.airflow.failures import RetryWhatMayPass, task_errors

    with pytest.raises(SystemExit) as caught, task_errors():
        raise error("what happened")
    assert RetryWhatMayPass().evaluate(caught.value, 1, 5).action.value == action


def test_a_prefix_pools_a_queue_and_tags(root, monkeypatch):
    monkeypatch.setenv("TEITEN_DAG_PREFIX", "shops_")
    own = {"pool": "crawlers", "queue": "tokyo", "tags": ["jp"]}
    write(root, "tea", **SITE, airflow=own)
    write(root, "cups", **SITE | {"pages": "https://www.shop.example/p/2"})
    write(root, "alone", **SITE | {"pages": "https://other.example/"}, airflow=own)

    found = dags(root)

    placed = {name: [(task.pool, task.queue) for task in dag.tasks[:2]] for name, dag in found.items()}
    assert placed == {
        "shops_site_tea": [("teiten_host_shop.example", "tokyo"), ("crawlers", "tokyo")],
        "shops_site_cups": [("teiten_host_shop.example", "default"), ("default_pool", "default")],
        "shops_site_alone": [("crawlers", "tokyo")] * 2,
    }
    assert found["shops_site_tea"].tags == {"teiten", "jp"}
    assert [*dags(root, "health"), *dags(root, "upkeep")] == ["shops_health", "shops_upkeep"]


def test_local_stores_under_celery_are_an_import_error_and_fail_a_task(root, monkeypatch):
    from teiten.airflow.context import open_deployment

    monkeypatch.setenv("AIRFLOW__CORE__EXECUTOR", "CeleryExecutor")
    with pytest.raises(UsageError, match="TEITEN_SHARED_DISK"):
        runpy.run_path(str(root / "dags" / "teiten_site_files.py"))
    with pytest.raises(UsageError, match="TEITEN_SHARED_DISK"):
        open_deployment(root)


def test_steps_are_counted_also_when_they_fail(root, home, shop, monkeypatch):
    from teiten.airflow import metrics

    counted = Counter()
    monkeypatch.setattr(metrics.stats, "incr", lambda name, n, tags: counted.update({(tags["site"], name): n}))
    shop.sell({1: "none", 2: "none"})
    page = shop.routes["/p/1"]
    shop.routes["/p/1"] = lambda visit: Answer(status=503) if visit.count == 1 else page
    home.write(shop.site())
    home.on_step = metrics.count_step
    with pytest.raises(ParseError):
        home.run()
    expected = {"pages.ok": 3, "retries.503": 1, "failures.parse": 2, "steps.parse.failed": 1, "errors.parse": 1}
    assert {name: counted["shop", f"teiten.{name}"] for name in expected} == expected
    assert counted["shop", "teiten.bytes"] > len(page)


def test_tasks_know_that_a_bundles_checkout_does_not_last(root, monkeypatch):
    from teiten.airflow.context import open_deployment

    assert not open_deployment(root).settings.sites_in_a_checkout
    monkeypatch.setenv("AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH", str(root.parent))
    assert open_deployment(root).settings.sites_in_a_checkout
