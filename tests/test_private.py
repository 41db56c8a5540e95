import stat
import tempfile
from pathlib import Path

import pytest

from teiten.admin.doctor import diagnose
from tests.home import Home


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize(("umask", "folder", "file"), [(0o022, 0o700, 0o600), (0o002, 0o770, 0o660)])
def test_new_stores_are_closed_to_other_users_and_exports_are_not(shop, home, umask, folder, file):
    shop.sell({1: 5})
    home.write(shop.site(exports="out/items.csv"))
    assert home.command("run", "shop", umask=umask).returncode == 0
    made = home.settings.home
    assert (mode(made), mode(made / "archive"), mode(made / "warehouse.db")) == (folder, folder, file)
    assert mode(home.folder / "out") == 0o777 & ~umask


def test_doctor_names_an_older_home_that_everyone_can_read(shop):
    shop.sell({1: 5})
    with tempfile.TemporaryDirectory(dir="/tmp") as name, Home(Path(name)) as home:
        home.write(shop.site())
        home.run()

        def said():
            return [one.detail for one in diagnose(home, [], deep=False, days=None) if one.subject == "permissions"]

        home.folder.chmod(0o755)
        assert said() == []
        for path in (home.settings.home, home.settings.home / "archive"):
            path.chmod(0o755)
        home.run(2)
        assert said() == [
            f"Every user of this machine can read {name}/.teiten. To close it: chmod go-rwx {name}/.teiten"
        ]
