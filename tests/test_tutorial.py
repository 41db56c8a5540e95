"""Runs the commands of docs/getting-started/tutorial.md as they are written."""

import re
import shlex
import subprocess
from pathlib import Path

from ruamel.yaml import YAML

from tests.authoring.drafting.layouts import ITEMS, open_shop
from tests.home import TEITEN

TUTORIAL = Path(__file__).parents[1] / "docs/getting-started/tutorial.md"


def test_the_tutorial_leads_from_an_address_to_items(tmp_path, shop):
    open_shop(shop, "noisy")
    text = TUTORIAL.read_text().replace("https://shop.example", shop.url)
    *lines, last = "".join(re.findall(r"```sh\n(.*?)```", text, re.S)).splitlines()
    assert last == "teiten up"
    folder, printed, drafts = tmp_path, {}, []
    for program, *words in map(shlex.split, lines):
        if program == "cd":
            folder /= words[0]
            (folder / "include/sites/_defaults.yaml").write_text("fetch: {delay: 0}\n")
            continue
        done = subprocess.run([TEITEN, *words], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, (words, done.stderr)
        printed[words[0]] = done.stdout
        if words[0] == "new":
            drafts.append(YAML(typ="safe").load(folder / "include/sites/kiln.yaml"))

    assert drafts[0] == YAML(typ="safe").load(re.search(r"```yaml\n(.*?)```", text, re.S)[1])
    assert "kiln" in printed["test"]
    for item in ITEMS:
        assert re.search(rf"{item.title},{item.price},JPY,{item.sku},.*{item.clay}", printed["export"])
