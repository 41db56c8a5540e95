"""The rival: python spider.py START CONCURRENCY OUTPUT RULES. It runs in an environment of its own."""

import json
import sys

import scrapy
from scrapy.crawler import CrawlerProcess

START, CONCURRENCY, OUTPUT, RULES = sys.argv[1], int(sys.argv[2]), sys.argv[3], json.loads(sys.argv[4])


class Shop(scrapy.Spider):
    name = "shop"
    start_urls = (START,)

    def parse(self, response):
        yield from response.follow_all(xpath=RULES["lists"], priority=1) if response.xpath(RULES["lists"]) else ()
        yield from response.follow_all(xpath=RULES["items"], callback=self.item)

    def item(self, response):
        found = {name: response.xpath(f"{rule}/text()").get() for name, rule in RULES["fields"].items()}
        yield found | {
            "url": response.url,
            "price": float(found["price"][1:]),
            "in_stock": found["in_stock"] == "In stock",
        }


process = CrawlerProcess(
    {
        "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
        "CONCURRENT_REQUESTS": CONCURRENCY,
        "CONCURRENT_REQUESTS_PER_DOMAIN": CONCURRENCY,
        "COOKIES_ENABLED": False,
        "DOWNLOAD_DELAY": 0,
        "FEEDS": {OUTPUT: {"format": "jsonlines", "overwrite": True}},
        "HTTPPROXY_ENABLED": False,
        "LOG_LEVEL": "WARNING",
        "METAREFRESH_ENABLED": False,
        "REFERER_ENABLED": False,
        "ROBOTSTXT_OBEY": False,
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Shop)
process.start()
