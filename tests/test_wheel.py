import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from teiten.cli.local.layout import CODE

CHECKOUT = Path(__file__).parent.parent


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_wheel_does_the_main_job_outside_the_checkout(tmp_path, shop):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=CHECKOUT)
    (wheel,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "venv", symlinks=True)
    python, teiten = tmp_path / "venv/bin/python", tmp_path / "venv/bin/teiten"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel, cwd=tmp_path)
    # This lends the dependencies but not the checkout: Python reads no .pth file in a folder that one names.
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import teiten; print(teiten.__file__)", cwd=tmp_path).startswith(str(packages))

    root = tmp_path / "shops"
    run(teiten, "init", root, cwd=tmp_path)
    shop.sell({1: 10, 2: 20})
    (root / "include/sites/shop.yaml").write_text(json.dumps(shop.site()))
    run(teiten, "run", "shop", cwd=root)

    rows = run(teiten, "export", "shop", "--format", "jsonl", cwd=root).splitlines()
    assert sorted(json.loads(row)["fields"]["title"] for row in rows) == ["Item 1", "Item 2"]
    assert all((root / name).read_bytes() == (CHECKOUT / name).read_bytes() for name in CODE)
