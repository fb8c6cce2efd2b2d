"""Several visitors on one server."""

import gc
import io
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from streamlit import net_util
from streamlit.testing.v1 import AppTest
from streamlit.web.server.server_util import is_url_from_allowed_origins

import prismlab
from prismlab.cassi.simulate import random_mask
from prismlab.paths import bundle
from prismlab.ui import snapshot
from prismlab.ui.turns import Queue

VISITORS = 8


def test_eight_visitors_at_once_each_get_their_own_cube(browser, app_url, scene, tmp_path):
    """Their files have the same names, sizes and masks."""
    mask, pages, frames = random_mask(32, 40), [], []
    np.save(tmp_path / "mask.npy", mask)
    for visitor in range(VISITORS):
        frames.append(prismlab.simulate(scene.values[8 * visitor :][:32, :40], mask))
        (tmp_path / str(visitor)).mkdir()
        np.save(tmp_path / str(visitor) / "meas.npy", frames[-1])
    # Each tab is a session of its own; one context lets them share the app's scripts.
    with browser.new_context(base_url=app_url, reduced_motion="reduce") as context:
        context.set_default_timeout(120_000)
        for _ in range(VISITORS):
            pages.append(page := context.new_page())
            page.goto("/view")
            page.get_by_role("link", name="Reconstruct").click()
            page.get_by_text("Your snapshot").click()
            expect(page.get_by_text("Upload a measurement and its mask")).to_be_visible()
            page.locator("input[type=file]").nth(1).set_input_files(tmp_path / "mask.npy")
        for visitor, page in enumerate(pages):
            page.locator("input[type=file]").first.set_input_files(tmp_path / f"{visitor}/meas.npy")
        for page, frame in zip(pages, frames, strict=True):
            expect(page.get_by_text("The cube is 32×40×28")).to_be_visible()
            page.get_by_role("tab", name="Download").click()
            with page.expect_download() as started:
                page.get_by_role("button", name="NumPy").click()
            cube = np.load(started.value.path())["cube"]
            np.testing.assert_allclose(cube, prismlab.reconstruct(frame, mask).values, atol=1e-4)
            page.close()


def test_a_hundred_reconstructions_leave_two_in_memory(monkeypatch):
    made, reconstruct = [], snapshot.reconstruct

    def watched(*arguments, **options):
        made.append(weakref.ref((result := reconstruct(*arguments, **options)).values))
        return result

    def upload(label, values):
        np.save(buffer := io.BytesIO(), values)
        app.file_uploader(f"uploader-{label}").set_value([("a.npy", buffer.getvalue(), "")]).run()

    monkeypatch.setattr(snapshot, "reconstruct", watched)
    app = AppTest.from_file(bundle() / "app.py", default_timeout=60)
    for key, value in {"source": "Your snapshot", "method": "lsst-s", "view": "Download"}.items():
        app.session_state[key] = value
    app.switch_page("pages/reconstruct.py").run()
    upload("Mask", random_mask(8, 8))
    for seed in range(100):
        upload("Measurement", np.random.default_rng(seed).random((8, 62)))
    gc.collect()
    assert (len(made), sum(values() is not None for values in made)) == (100, 2)


def test_turns_are_taken_in_order_and_one_who_leaves_holds_nobody_up():
    queue, served, reports = Queue(1), [], []

    def visit(ticket):
        queue.wait(ticket, reports.append)
        served.append(ticket)
        queue.leave(ticket)

    for ticket in ("busy", "first", "gone", "second"):
        queue.join(ticket)
    threads = [threading.Thread(target=visit, args=[ticket]) for ticket in ("second", "first")]
    for thread in threads:
        thread.start()
        thread.join(0.05)
    assert served == []
    assert {"Waiting for a turn: 3 ahead", "Waiting for a turn: 1 ahead"} == set(reports)
    queue.leave("gone")
    queue.leave("busy")
    for thread in threads:
        thread.join()
    assert served == ["first", "second"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_app_listens_on_loopback_alone(app_url):
    port = int(app_url.rpartition(":")[2])
    tables = filter(Path.exists, map(Path, ("/proc/net/tcp", "/proc/net/tcp6")))
    rows = [line.split() for table in tables for line in table.read_text().splitlines()]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{port:04X}")]
    assert listening == [f"0100007F:{port:04X}"]


def test_another_origin_is_refused_without_a_look_up(monkeypatch):
    asked = []
    for name in ("get_internal_ip", "get_external_ip"):
        monkeypatch.setattr(net_util, name, lambda: asked.append(True))
    assert (is_url_from_allowed_origins("https://other.invalid"), len(asked)) == (False, 2)
    AppTest.from_file(bundle() / "app.py", default_timeout=60).run()
    assert (is_url_from_allowed_origins("https://other.invalid"), len(asked)) == (False, 2)


def test_streamlit_run_from_any_folder_has_the_same_private_settings(tmp_path):
    script = (
        "import sys; from streamlit import config; from streamlit.web import bootstrap, cli\n"
        "names = 'server.address', 'browser.gatherUsageStats', 'server.allowedHosts'\n"
        "bootstrap.run = lambda *_, **__: print(*map(config.get_option, names))\n"
        "cli.main(['run', sys.argv[1]])"
    )
    command = [sys.executable, "-c", script, bundle() / "app.py"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed.strip() == "127.0.0.1 False ['127.0.0.1', 'localhost']"
