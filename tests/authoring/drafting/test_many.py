from teiten.authoring.drafting.many import draft_all


def test_a_second_home_page_on_one_host_is_named_and_not_passed_over(home, shop):
    rows = list(draft_all(home, [f"{shop.url}/en/", f"{shop.url}/de/"], render=False, force=False))
    assert [row["address"] for row in rows] == [f"{shop.url}/en/", f"{shop.url}/de/"]
    assert rows[1]["result"] == "failed" and "--name" in rows[1]["detail"]
