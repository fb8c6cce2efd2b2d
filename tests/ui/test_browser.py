import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import prismlab


def open_with(page, upload, measurement, mask):
    page.goto("/reconstruct")
    page.get_by_text("Your snapshot").click()
    expect(page.get_by_text("Upload a measurement and its mask")).to_be_visible()
    upload("Measurement", measurement)
    upload("Mask", mask)


def download(page, label, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_upload_click_drag_and_download(page, upload, files, mask, measurement):
    open_with(page, upload, files / "meas.npy", files / "mask.npy")
    expect(page.get_by_text("101 rows × 151 columns")).to_be_visible()
    expect(page.get_by_test_id("stMetricLabel")).to_have_text(["Method", "Time", "Residual"])

    def position(row, column):
        box = page.locator(".frame").bounding_box()
        return box["x"] + (column + 0.5) / 151 * box["width"], box["y"] + (row + 0.5) / 101 * box[
            "height"
        ]

    expect(page.get_by_text("Reconstruction, band 14")).to_be_visible()
    page.mouse.click(*position(30, 97))
    expect(page.get_by_text("1: row 30 column 97")).to_be_visible()
    page.mouse.move(*position(80, 60))
    page.mouse.down()
    page.mouse.move(*position(55, 12), steps=3)
    page.mouse.up()
    expect(page.get_by_text("2: rows 55-80 columns 12-60")).to_be_visible()

    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    expected = prismlab.reconstruct(measurement, mask)
    curves = pd.read_csv(download(page, "Curves (CSV)", files))
    np.testing.assert_allclose(curves["wavelength_nm"], expected.wavelengths)
    np.testing.assert_allclose(curves["row 30 column 97"], expected.values[30, 97], atol=1e-5)
    box_mean = expected.values[55:81, 12:61].mean((0, 1))
    np.testing.assert_allclose(curves["rows 55-80 columns 12-60"], box_mean, atol=1e-5)

    page.get_by_role("tab", name="Download").click()
    paths = [download(page, label, files) for label in ("NumPy", "MATLAB", "TIFF")]
    with zipfile.ZipFile(download(page, "ENVI", files)) as archive:
        archive.extractall(files)
    for path in (*paths, files / "cube.hdr"):
        cube = prismlab.read_cube(path)
        np.testing.assert_allclose(cube.values, expected.values, atol=1e-5)
        np.testing.assert_array_equal(cube.wavelengths, expected.wavelengths)

    page.get_by_role("link", name="Home").click()
    page.get_by_role("button", name="Reconstruct a snapshot").click()
    expect(page.get_by_text("Your snapshot meas.npy, through")).to_be_visible()


def test_the_page_opens_on_a_reconstructed_sample_with_every_view(page):
    page.goto("/reconstruct")
    expect(page.get_by_text("Synthetic sample")).to_be_visible()
    expect(page.get_by_text("(r = ")).to_be_visible()
    page.get_by_role("slider").press("ArrowRight")
    expect(page.get_by_text("Reconstruction, band 15 · 536.5 nm")).to_be_visible()
    page.get_by_role("tab", name="All bands").click()
    expect(page.get_by_test_id("stImageContainer")).to_have_count(28)
    page.get_by_role("tab", name="Errors").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(9)
    page.get_by_role("tab", name="Compare methods").click()
    expect(page.get_by_text("Error of gap-tv, band 14")).to_be_visible()


@pytest.mark.parametrize("name", ["**bold** :red[x] $x$.npy", "![](a.png) www.example.org `a`.npy"])
def test_a_file_name_stays_text(name, page, upload, files):
    (files / name).write_text("not an array")
    open_with(page, upload, files / name, files / "mask.npy")
    alert = page.get_by_test_id("stAlertContentError")
    expect(alert).to_contain_text(f"Cannot read {name}")
    expect(alert.locator("a, img, strong, .katex")).to_have_count(0)


def test_a_real_capture_comes_back_as_a_cube(page, upload, datasets, tmp_path):
    open_with(
        page, upload, datasets / "cassi-tsa/real_scene1.mat", datasets / "cassi-tsa/mask_real.mat"
    )
    expect(page.get_by_text("The cube is 660×660×28")).to_be_visible()
    expect(page.get_by_test_id("stMetricValue").first).to_contain_text("lsst-")
    expect(page.get_by_text("do not trust")).to_have_count(0)


def test_view_opens_an_envi_pair_and_converts_it(page, upload, scene, tmp_path):
    prismlab.write_cube(scene, tmp_path / "scène.hdr")
    page.goto("/view")
    expect(page.get_by_text("145 rows × 145 columns")).to_be_visible()
    upload("Your cube or image", tmp_path / "scène.hdr", tmp_path / "scène.img")
    expect(page.get_by_text("101 rows × 151 columns")).to_be_visible()
    page.locator(".frame").click(position={"x": 1, "y": 1})
    expect(page.get_by_text("1: row 0 column 0")).to_be_visible()
    page.get_by_role("tab", name="Convert").click()
    expect(page.get_by_text("The cube is float32")).to_be_visible()
    expect(page.get_by_role("button", name="Curves (CSV)")).to_have_count(1)
    curves = pd.read_csv(download(page, "Curves (CSV)", tmp_path))
    np.testing.assert_allclose(curves["row 0 column 0"], scene.values[0, 0], rtol=1e-6)
    converted = prismlab.read_cube(download(page, "MATLAB", tmp_path))
    np.testing.assert_array_equal(converted.values, scene.values)


def test_a_variables_name_stays_text(page, upload, tmp_path):
    name = "<b>a</b> **b** [c](d) :smile:"
    np.savez(tmp_path / "two.npz", **{name: np.ones((4, 4, 2)), "x": np.ones((5, 5, 2))})
    page.goto("/view")
    upload("Your cube or image", tmp_path / "two.npz")
    expect(page.get_by_test_id("stAlertContentInfo")).to_contain_text(f"two.npz holds {name}, x")
    page.get_by_role("combobox", name="Which variable?").click()
    page.get_by_role("option", name=name).click()
    expect(page.get_by_text(f"variable {name}")).to_be_visible()
