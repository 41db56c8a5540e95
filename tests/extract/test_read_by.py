from teiten.extract.read_by import read_by


def test_a_feed_s_time_zone_is_part_of_how_it_is_read(home):
    found = []
    for zone in ("UTC", "Asia/Tokyo"):
        home.write({"feed": "https://shop.example/feed.xml", "timezone": zone})
        found.append(read_by(home.site())["price"])
    assert found[0] != found[1]
