from teiten.config.folder import SiteFolder
from tests.airflow.running import teiten


def test_a_new_deployment_has_no_site_until_the_example_is_copied(tmp_path):
    assert teiten(tmp_path, "init", "shops").returncode == 0
    sites = tmp_path / "shops" / "include" / "sites"
    assert SiteFolder(sites).names() == []

    (sites / "myshop.yaml").write_bytes((sites / "_example.yaml").read_bytes())
    assert SiteFolder(sites).load("myshop").key == ("sku",)


def test_the_commented_defaults_are_the_built_in_ones(tmp_path):
    teiten(tmp_path, "init")
    sites = tmp_path / "include" / "sites"
    (sites / "tea.yaml").write_text("pages: https://shop.example/\nfields: {title: //h1}\n")
    built_in = SiteFolder(sites).load("tea")
    lines = (sites / "_defaults.yaml").read_text().splitlines()
    settings = [line[2:] for line in lines if ":" in line and "user_agent" not in line][1:]
    (sites / "_defaults.yaml").write_text("\n".join(settings))

    assert SiteFolder(sites).load("tea").model_dump() == built_in.model_dump()
    assert SiteFolder(sites).source("tea").values.keys() > {"fetch", "airflow"}


def test_running_it_again_keeps_edits_and_restores_what_is_missing(tmp_path):
    (tmp_path / ".gitignore").write_text("notes.txt")
    teiten(tmp_path, "init")
    (tmp_path / "dags" / "teiten_sites.py").write_text("# mine")
    (tmp_path / "dags" / "teiten_site_files.py").unlink()

    done = teiten(tmp_path, "init")

    assert "dags/teiten_sites.py: kept" in done.stdout
    assert (tmp_path / "dags" / "teiten_sites.py").read_text() == "# mine"
    assert (tmp_path / "dags" / "teiten_site_files.py").exists()
    assert (tmp_path / ".gitignore").read_text() == "notes.txt\n.teiten/\n__pycache__/\n"


def test_a_folder_that_cannot_be_made_is_one_message(tmp_path):
    (tmp_path / "taken").touch()
    done = teiten(tmp_path, "init", "taken")
    assert done.returncode == 1
    assert "Cannot write taken" in done.stderr
    assert "Traceback" not in done.stderr
