import pytest
from playwright.sync_api import sync_playwright

from teiten.crawl.download.browser.installation import find_chromium
from tests.web.hosting import hosted


@pytest.fixture
def web(home):
    with hosted(home) as pages:
        yield pages


@pytest.fixture
def page(web, chromium):
    """A browser's tab, in which aki is signed in."""
    with sync_playwright() as playwright:
        context, errors = playwright.chromium.launch(executable_path=find_chromium(None)).new_context(), []
        context.add_cookies([{"name": "who", "value": "aki", "url": web.url}])
        (tab := context.new_page()).on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors
