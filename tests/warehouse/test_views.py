import re
from pathlib import Path

from sqlalchemy import text

from teiten.warehouse.database import Warehouse
from tests.home import Home


def test_the_documented_queries(shop, tmp_path, database):
    queries = re.findall(r"```sql\n(.*?);\n```", (Path(__file__).parents[2] / "docs/how-to/sql.md").read_text(), re.S)
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        home.write(shop.site(key="title"), "books")
        for number, prices in enumerate([{1: 10, 2: 20}, {1: 10}, {1: 8, 2: 20, 3: 30}], 1):
            shop.sell(prices)
            home.run(number, name="books")
        with home.warehouse.reading() as connection:
            results = [[tuple(map(plain, row)) for row in connection.execute(text(query))] for query in queries]
    assert results == [
        [("Item 1", 8, "USD"), ("Item 2", 20, "USD"), ("Item 3", 30, "USD")],
        [("2025-05-01", 2, 15), ("2025-05-02", 1, 10), ("2025-05-03", 3, 19.33)],
        [("2025-05-03", "Item 1", 10, 8)],
        [("added", 3), ("changed", 1), ("removed", 1), ("returned", 1)],
    ]


def plain(value):
    try:
        return round(float(value), 2)
    except (TypeError, ValueError):
        return str(value)


def test_a_warehouse_at_the_first_revision_is_upgraded(database, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("teiten.warehouse.migrate.HEAD", "0001")
        Warehouse(database).close()
    warehouse = Warehouse(database)
    with warehouse.reading() as connection:
        assert connection.execute(text("SELECT * FROM current_items")).all() == []
    warehouse.close()
