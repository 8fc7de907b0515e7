import re
import shutil

import lxml.html
import psutil
import pytest

from swarmsum.survey.index import Index
from swarmsum.survey.server import create_app
from swarmsum.survey.settings import WritingSettings
from tests import command
from tests.survey.jats import MARKUP


@pytest.fixture(scope="module")
def client(wheat):
    return create_app(Index(wheat), WritingSettings()).test_client()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"retrieved": "2001"}, "retrieved: should be less than or equal to 2000"),
        ({"retrieved": "many"}, "retrieved: should be a valid integer"),
        ({"share": "nan"}, "share: should be"),
        ({"words": "-1"}, "words: should be greater"),
        ({"clusterer": "<b>"}, "clusterer: should be 'lingo'"),
        ({"<b>": "1"}, "unknown setting '<b>'"),
        ({"q": "wheat " * 200}, "the limit is 1,000"),
    ],
)
def test_every_parameter_is_bounded(client, given, message):
    page, file = (
        client.get(p, query_string={"q": "wheat"} | given) for p in ("/", "/download/json")
    )
    assert page.status_code == file.status_code == 400 and file.mimetype == "text/plain"
    assert message in lxml.html.fromstring(page.text).text_content() and message in file.text


def test_it_answers_only_under_its_own_names(client):
    assert client.get("/", headers={"Host": "127.0.0.1:8000"}).status_code == 200
    assert client.get("/", headers={"Host": "other.test"}).status_code == 400
    assert client.get("/download/other").status_code == 404


@pytest.mark.extras
def test_a_reader_searches_picks_a_topic_reads_a_source_and_downloads(wheat):
    from playwright.sync_api import expect, sync_playwright

    with (
        command.start("survey", "serve", wheat, "--port", 0) as server,
        sync_playwright() as driver,
    ):
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            assert {each.laddr.ip for each in psutil.Process(server.pid).net_connections()} == {
                "127.0.0.1"
            }
            page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            troubles, requested = [], []
            for event in "console", "pageerror", "dialog":
                page.on(event, lambda happened: troubles.append(happened))
            page.on("request", lambda request: requested.append(request.url))

            def search(query):
                page.get_by_role("searchbox").fill(query)
                page.get_by_role("button", name="Search").click()
                expect(page.locator("h1")).to_have_text(query)

            page.goto(address)
            page.get_by_label("Clustering").select_option("suffix-tree")
            page.get_by_label("Merge labels by").select_option("none")
            search("wheat")
            page.get_by_role("link", name=re.compile(r"^Leaf rust \d+")).click()
            expect(page.locator("section h2")).to_have_text(["Leaf rust"])

            first, second = page.locator(".sentence").all()[:2]
            expect(page.get_by_role("tooltip")).to_have_count(0)
            first.hover(position={"x": 5, "y": 5})
            expect(first.get_by_role("tooltip")).to_contain_text("10.1000/wheat.")
            page.mouse.move(0, 0)
            first.get_by_label("Open the source").focus()
            page.keyboard.press("Tab")
            expect(second.get_by_role("tooltip")).to_contain_text("Wheat and ")

            with page.expect_download() as download:
                page.get_by_role("link", name="Markdown").click()
            assert download.value.suggested_filename == "survey.md"
            assert "## Leaf rust" in download.value.path().read_text()

            shown = page.locator("main").text_content()
            link = page.get_by_role("link", name="Link to this survey").get_attribute("href")
            page.goto(address + link)
            expect(page.get_by_label("Clustering")).to_have_value("suffix-tree")
            assert page.locator("main").text_content() == shown

            search('barley "><script>alert(1)</script>')
            expect(page.locator(".sentence")).to_contain_text(MARKUP)
            search("sorghum")
            expect(page.get_by_role("status")).to_contain_text("No citing sentence matches")
            assert troubles == [] and all(url.startswith(address) for url in requested)
        finally:
            server.terminate()
