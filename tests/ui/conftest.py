import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

TIMEOUT_MS = 60_000
expect.set_options(timeout=TIMEOUT_MS)


@contextmanager
def serving(command, folder):
    """`prismlab app`, started outside the checkout."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(
        [*command, "app", "--port", str(port)],
        cwd=folder,
        env=os.environ | {"PRISMLAB_HOME": str(folder), "STREAMLIT_SERVER_HEADLESS": "true"},
    ) as server:
        try:
            for _ in range(300):
                try:
                    urlopen(f"{url}/_stcore/health").close()
                    break
                except OSError:
                    time.sleep(0.2)
            yield url
        finally:
            server.kill()


@pytest.fixture(scope="session")
def serve():
    return serving


@pytest.fixture(scope="session")
def app_url(tmp_path_factory):
    with serving([sys.executable, "-m", "prismlab"], tmp_path_factory.mktemp("app")) as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def upload(page):
    def upload(label, *paths):
        named = page.get_by_text(re.compile(f"^{label}"))
        uploader = page.get_by_test_id("stFileUploader").filter(has=named)
        uploader.locator("input[type=file]").set_input_files(paths)

    return upload


@pytest.fixture
def page(browser, app_url):
    context = browser.new_context(base_url=app_url, viewport={"width": 1400, "height": 1300})
    context.set_default_timeout(TIMEOUT_MS)
    page, requested = context.new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    yield page
    expect(page.get_by_test_id("stException")).to_have_count(0)
    context.close()
    assert [url for url in requested if not url.startswith((app_url, "data:", "blob:"))] == []
