"""Prismlab as users install it, in an environment of its own outside the checkout.

The environment borrows this one's dependencies, which saves installing torch again.
"""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from prismlab import __version__

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def install(requirement, folder):
    """The `prismlab` command of a new environment."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = ["--python", folder / "bin/python"]
    subprocess.run([*PIP, *python, "install", "-I", *OFFLINE, requirement], check=True)
    added = {path.name for path in packages.iterdir()} - {"borrowed.pth"}
    assert added == {"prismlab", f"prismlab-{__version__}.dist-info"}
    return folder / "bin/prismlab"


def assert_reconstructs(command, files):
    line = "reconstruct meas.npy --mask mask.npy -o cube.npz --truth truth.npz --json"
    facts = json.loads(subprocess.check_output([command, *line.split()], cwd=files))
    assert (facts["method"], facts["psnr"] > 28) == ("lsst-u", True)


def test_a_wheel_reconstructs_and_serves_every_page(files, serve, browser):
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", files, ROOT], check=True)
    command = install(next(files.glob("*.whl")), files / "environment")
    assert_reconstructs(command, files)
    with serve([command], files) as url, browser.new_page() as page:
        for name in ["", *(path.stem for path in (ROOT / "pages").glob("*.py"))]:
            page.goto(f"{url}/{name}")
            expect(page.get_by_role("heading", level=1)).to_be_visible()
            expect(page.get_by_test_id("stApp")).to_have_attribute(
                "data-test-script-state", "notRunning"
            )
            problems = "[data-testid=stException], [data-testid=stAlertContentError]"
            assert page.locator(problems).all_inner_texts() == [], name


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_git_url_gives_the_same(files):
    assert_reconstructs(install(f"git+{ROOT.as_uri()}", files / "environment"), files)
    (shipped,) = files.glob("environment/lib/python*/site-packages/prismlab/_bundle")
    assert {path.name for path in shipped.iterdir()} >= {"app.py", "bench.duckdb", ".streamlit"}
    pages = [{path.name for path in root.glob("pages/*.py")} for root in (shipped, ROOT)]
    assert pages[0] == pages[1]
