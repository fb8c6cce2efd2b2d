import subprocess
import sys

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from prismlab.paths import bundle


@pytest.fixture
def app():
    return AppTest.from_file(bundle() / "app.py", default_timeout=60).run()


def test_the_page_and_the_sidebar_each_list_every_page(app):
    scripts = sorted(path.stem for path in (bundle() / "pages").glob("*.py"))
    listed, beside = (
        sorted(link.proto.page for link in part.get("page_link"))
        for part in (app.main, app.sidebar)
    )
    assert (listed, beside) == (scripts, ["", *scripts])


def test_each_user_is_one_click_from_their_job(app, monkeypatch):
    monkeypatch.setattr(st, "switch_page", (opened := []).append)
    for index in range(len(app.button)):
        app.button[index].click().run()
    assert opened == ["pages/reconstruct.py", "pages/select.py", "pages/searches.py"]


def test_the_home_and_view_pages_import_no_torch():
    script = (
        "import sys; from streamlit.testing.v1 import AppTest\n"
        "app = AppTest.from_file(sys.argv[1], default_timeout=60).run()\n"
        "assert not app.exception and app.switch_page('pages/view.py').run().metric\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, bundle() / "app.py"], check=True)


def test_a_figure_can_be_drawn_while_another_tab_is_importing_pandas():
    script = """
import sys, threading, time

class SlowPandas:
    def find_spec(self, name, *_):
        if name == "pandas.compat":
            begun.set()
            time.sleep(2)

import plotly.graph_objects as go, streamlit
begun = threading.Event()
sys.meta_path.insert(0, SlowPandas())
threading.Thread(target=__import__, args=["pandas"]).start()
assert begun.wait(60)
from prismlab.ui import figures
assert go.Bar(hovertemplate="band").hovertemplate == "band"
"""
    subprocess.run([sys.executable, "-c", script], check=True)
