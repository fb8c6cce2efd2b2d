import re
import zipfile

import numpy as np
from playwright.sync_api import expect
from scipy import ndimage
from streamlit.testing.v1 import AppTest

from prismlab import simulate
from prismlab.cassi.catalogue import shipped_checkpoints, shipped_evaluations
from prismlab.checkpoint import read_facts
from prismlab.paths import bundle
from prismlab.ui.models import overview


def test_calibrate_save_run_frames_and_fine_tune(page, upload, files, scene, mask):
    slipped = ndimage.shift(mask, (-2, 0), mode="grid-wrap")
    np.save(files / "slipped.npy", simulate(scene, slipped))
    np.save(files / "short.npy", np.ones((5, 5)))
    page.goto("/camera")
    expect(page.get_by_text("A made-up camera")).to_be_visible()
    upload("Mask", files / "mask.npy")
    upload("Measurement", files / "slipped.npy")
    offset = re.compile(r"^(1\.9\d?|2|2\.0\d) px up")
    expect(page.get_by_test_id("stMetricValue").filter(has_text=offset)).to_be_visible()
    page.get_by_label("Profile name").fill("bench_camera")
    page.get_by_role("button", name="Save profile").click()
    expect(page.get_by_text("Saved as")).to_be_visible()

    page.get_by_role("tab", name="Frames").click()
    upload("Frames", files / "slipped.npy", files / "short.npy")
    expect(page.get_by_text("short.npy")).to_be_visible()
    page.get_by_role("button", name="Reconstruct all").click()
    with page.expect_download() as started:
        page.get_by_role("button", name="Cubes (.zip").click()
    assert zipfile.ZipFile(started.value.path()).namelist() == ["slipped.npz"]

    page.get_by_role("tab", name="Fine-tune").click()
    for name, rows in (("a", slice(0, 32)), ("b", slice(50, 82))):
        np.savez(files / f"{name}.npz", cube=scene.values[rows], wavelengths=scene.wavelengths)
    upload("Cubes to train on", files / "a.npz", files / "b.npz")
    expect(page.get_by_text("b.npz")).to_be_visible()
    page.get_by_label("Minutes").fill("0.1")
    page.get_by_label("Minutes").press("Enter")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("is now in the method list")).to_be_visible()
    expect(page.get_by_text("Validation PSNR (dB)")).to_be_visible()


def test_the_models_page_shows_each_checkpoints_own_scores():
    app = AppTest.from_file(bundle() / "app.py", default_timeout=60)
    tables = app.switch_page("pages/models.py").run().dataframe
    scores, costs, ablation = (each.value for each in tables)
    shown = scores.set_index("Method")
    assert set(shown.index) == {"gap-tv", "lsst-l", "lsst-m", "lsst-plus", "lsst-s", "lsst-u"}
    for name, path in shipped_checkpoints().items():
        assert shown["PSNR (dB)"][name] == read_facts(path)["scores"]["quality_protocol"]["psnr"]
    validation = shown["Validation PSNR (dB)"]
    assert validation[["lsst-m", "lsst-l", "lsst-plus"]].min() > validation["lsst-s"]
    assert costs.set_index("Method")["Training"]["lsst-l"].startswith("lsst-m, then ")
    assert len(ablation) == 4


def test_training_time_is_summed_by_hardware_back_to_other_shipped_weights():
    def run(name, seconds, hardware, workers, start):
        cost = {"seconds": seconds, "hardware": hardware, "workers": workers}
        return cost | {"name": name, "start": start}

    first = run("draft", 90, "a GPU", None, run("lsst-s", 999, "a GPU", 1, None))
    last = run("lsst-m", 3600, "a core", 2, run("lsst-m", 1800, "a core", 1, first))
    stored = shipped_evaluations()["lsst-m"]["quality_protocol"] | {"training": last}
    cost = overview({"lsst-m": stored})["Training"][0]
    assert cost == "lsst-s, then 90 s on a GPU, then 2.5 h on a core"
