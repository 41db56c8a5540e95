import csv
import io

import pytest

from teiten.alerts.channels import inert
from teiten.output.formats import write
from teiten.output.listing import Listing
from tests.shop import product


def written(text, format):
    write(
        Listing(["key", "title", "more"], iter([{"key": "k", "title": text, "more": "m"}])), format, out := io.BytesIO()
    )
    return out.getvalue().decode("utf-8-sig")


@pytest.mark.parametrize(
    "text", ["a;=1+1", "a\t=1+1", "a; @SUM(1)", 'a;"=1+1"', "a\n=1+1", "a;-1+1", "a\n-2+cmd|x!A0", "=1;+1"]
)
@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whatever_a_spreadsheet_splits_on(text, separator):
    rows = csv.reader(io.StringIO(written(text, "csv"), newline=""), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.lstrip(' "').startswith(tuple("=+-@"))]


@pytest.mark.parametrize("text", ["Red; blue", 'A "big", tall one', "Care:\n- wash cold\n- dry flat", "1+1=2"])
def test_harmless_text_comes_back_as_it_was(text):
    assert list(csv.reader(io.StringIO(written(text, "csv"), newline="")))[1] == ["k", text, "m"]
    assert '"Red; blue"' in written("Red; blue", "csv")


def test_text_cannot_turn_a_table_or_a_message_around():
    assert "Mug 01$" in written("Mug \u202e01$", "table") and inert("Mug \u202e01$\u2066") == "Mug 01$"
    assert "\u202e" in written("Mug \u202e01$", "jsonl")


def test_a_servers_status_line_reaches_no_terminal(home, shop):
    shop.routes["/p/1"] = lambda visit: visit.socket.sendall(
        b"HTTP/1.1 403 \x1b[2J\x9b31mNo\r\nContent-Length: 0\r\n\r\n"
    )
    shop.routes["/p/2"] = product("Mug \u202e1", "$5")
    home.write({"pages": [f"{shop.url}/p/1", f"{shop.url}/p/2"], "fields": {"title": "//h1"}, "fetch": {"delay": 0}})
    done = home.command("preview", "shop")
    assert (
        "HTTP 403" in done.stdout and "Mug 1" in done.stdout and not {"\x1b", "\x9b"} & set(done.stdout + done.stderr)
    )
