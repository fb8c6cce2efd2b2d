import json

import h5py
import numpy as np
import pytest
import scipy.io
import spectral
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from prismlab import Cube, PrismlabError, read_cube, write_cube
from prismlab.data.read import AmbiguousVariableError, read_array, read_wavelengths
from prismlab.data.scenes import read_scenes, scene_paths
from prismlab.data.write import check_output

VALUES = np.random.default_rng(0).random((7, 9, 5), np.float32)
WAVELENGTHS = [453.3, 457.6, 520.0, 510.5, 648.1]
SUFFIXES = [".npz", ".mat", ".tif", ".hdr", ".NPZ", ".MAT"]


def save_matlab_73(path, **variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in variables.items():
            file[name] = values.T
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


@given(
    st.sampled_from(SUFFIXES),
    st.tuples(*[st.integers(2, 6)] * 2, st.integers(1, 6)),
    st.sampled_from(["u1", "u2", "i4", "f4", "f8"]),
)
def test_what_we_write_we_read_back(tmp_path_factory, suffix, shape, dtype):
    values = np.random.default_rng(0).uniform(0, 200, shape).astype(dtype)
    path = tmp_path_factory.mktemp("written") / f"scène 1{suffix}"
    write_cube(Cube(values, 400.5 + np.arange(shape[2])), path)
    cube = read_cube(path)
    np.testing.assert_array_equal(cube.values, values, strict=True)
    assert cube.wavelengths.tolist() == [400.5 + band for band in range(shape[2])]


def test_other_libraries_read_what_we_write(tmp_path):
    for suffix in SUFFIXES[:4]:
        write_cube(Cube(VALUES, WAVELENGTHS), tmp_path / f"c{suffix}")
    matlab, numpy = scipy.io.loadmat(tmp_path / "c.mat"), np.load(tmp_path / "c.npz")
    envi = spectral.open_image(str(tmp_path / "c.hdr"))
    with tifffile.TiffFile(tmp_path / "c.tif") as tiff:
        pages, description = tiff.asarray(), json.loads(tiff.pages[0].description)
    for values, wavelengths in (
        (matlab["cube"], matlab["wavelengths"][0]),
        (numpy["cube"], numpy["wavelengths"]),
        (envi[:, :, :], envi.bands.centers),
        (pages.transpose(1, 2, 0), description["wavelengths_nm"]),
    ):
        np.testing.assert_array_equal(values, VALUES)
        assert list(wavelengths) == WAVELENGTHS


def test_matlab_73_is_not_transposed(tmp_path):
    save_matlab_73(tmp_path / "new.mat", anything=VALUES, wavelength=np.array([WAVELENGTHS]))
    cube = read_cube(tmp_path / "new.mat")
    np.testing.assert_array_equal(cube.values, VALUES)
    assert cube.wavelengths.tolist() == WAVELENGTHS


@pytest.mark.parametrize("layout", ["pages", "bands last", "planar", "appended"])
def test_tiff_layouts(layout, tmp_path):
    path, pages = tmp_path / "c.tif", VALUES.transpose(2, 0, 1)
    if layout == "appended":
        for page in pages:
            tifffile.imwrite(path, page, append=True)
    elif layout == "planar":
        tifffile.imwrite(
            path, pages, planarconfig="separate", photometric="minisblack", compression="lzw"
        )
    else:
        tifffile.imwrite(path, pages if layout == "pages" else VALUES)
    np.testing.assert_array_equal(read_cube(path).values, VALUES)


def test_an_untidy_envi_header_and_a_short_data_file(tmp_path):
    (tmp_path / "c.hdr").write_text(
        "ENVI\n; a comment\nSamples = 9\nlines = 7\nbands = 5\nheader offset = 3\nsensor type =\n"
        "data type = 4\ninterleave = BIL\nbyte order = 1\nwavelength = {\n0.4533, 0.4576,\n"
        "0.52, 0.5105, 0.6481}\n"
    )
    data = b"abc" + VALUES.transpose(0, 2, 1).astype(">f4").tobytes()
    (tmp_path / "c.RAW").write_bytes(data)
    cube = read_cube(tmp_path / "c.RAW")
    np.testing.assert_array_equal(cube.values, VALUES, strict=True)
    assert cube.wavelengths.tolist() == WAVELENGTHS
    (tmp_path / "c.RAW").write_bytes(data[:100])
    with pytest.raises(PrismlabError, match="has 100 bytes, but its header describes 1263"):
        read_cube(tmp_path / "c.hdr")


def test_a_folder_of_scenes_as_cave_is_downloaded(tmp_path):
    counts = np.random.default_rng(0).integers(0, 65535, (4, 6, 11)).astype(np.uint16)
    (folder := tmp_path / "beads_ms" / "beads_ms").mkdir(parents=True)
    for band in range(11):
        Image.fromarray(counts[..., band]).save(folder / f"beads_ms_{band + 1}.png")
    np.savetxt(tmp_path / "wavelengths_nm.txt", np.arange(400, 510, 10))
    [(path, cube)] = read_scenes(scene_paths(tmp_path))
    assert (path.name, cube.wavelengths[-1]) == ("beads_ms", 500)
    np.testing.assert_allclose(cube.values, counts / 65535, rtol=1e-6)


def test_bands_first_is_told_from_the_wavelengths_or_the_mask():
    for hint in ({"wavelengths": WAVELENGTHS}, {"image_shape": (7, 9)}):
        np.testing.assert_array_equal(read_cube(VALUES.transpose(2, 0, 1), **hint).values, VALUES)


def test_one_file_serves_each_role_by_its_customary_names(tmp_path):
    variables = {
        "meas": VALUES[..., 0],
        "mask": VALUES[..., 1],
        "truth": VALUES,
        "pred": VALUES / 2,
    }
    scipy.io.savemat(tmp_path / "all.mat", variables | {"note": "text"})
    for role, name in (("measurement", "meas"), ("mask", "mask"), ("truth", "truth")):
        np.testing.assert_array_equal(read_array(tmp_path / "all.mat", role), variables[name])


def test_a_solvers_lambda_is_not_a_wavelength(tmp_path):
    scipy.io.savemat(tmp_path / "workspace.mat", {"img": VALUES, "lambda": 0.1})
    assert read_cube(tmp_path / "workspace.mat").wavelengths is None


def test_several_candidates_are_listed_and_one_can_be_named(tmp_path):
    np.savez(tmp_path / "two.npz", before=VALUES, after=VALUES / 2)
    with pytest.raises(AmbiguousVariableError, match=r"before \(7×9×5\), after \(7×9×5\)"):
        read_cube(tmp_path / "two.npz")
    np.testing.assert_array_equal(read_cube(tmp_path / "two.npz", "after").values, VALUES / 2)


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".mat", ".tif"])
def test_a_truncated_file_is_our_own_error(suffix, tmp_path):
    write_cube(Cube(VALUES), path := tmp_path / f"c{suffix}")
    whole = path.read_bytes()
    for length in (0, 5, 100, len(whole) // 3):
        path.write_bytes(whole[:length])
        with pytest.raises(PrismlabError, match=path.name):
            read_cube(path)


def test_pickles_huge_arrays_and_links_to_other_files_are_refused(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([[{}]]), allow_pickle=True)
    VALUES.tofile(tmp_path / "other.bin")
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        file.create_dataset("cube", (10**5, 10**5, 31), "f4", chunks=(8, 8, 8))
    with h5py.File(tmp_path / "link.h5", "w") as file:
        file.create_dataset("cube", VALUES.shape, "f4", external=str(tmp_path / "other.bin"))
    for name, cause in (("objects.npy", "objects"), ("huge.h5", "limit"), ("link.h5", "no cube")):
        with pytest.raises(PrismlabError, match=cause):
            read_cube(tmp_path / name)


def test_an_output_never_overwrites_an_input(tmp_path):
    write_cube(Cube(VALUES), tmp_path / "c.hdr")
    with pytest.raises(PrismlabError, match="would overwrite"):
        check_output(tmp_path / "c.hdr", [tmp_path / "c.img"])


@pytest.mark.parametrize(
    "text",
    [
        "453.3\n500\n648.1\n",
        "453.3, 500, 648.1",
        "[453.3 500 648.1]",
        "\ufeffRig 2, March 2026\r\n\r\nwavelength (nm)\r\n453,3\r\n500\r\n648,1\r\n;\r\n",
        "453,3;500;648,1",
        'band,nm\n1,"453,3"\n2,500\n3,"648,1"\n',
        "band;nm\n0;453,3\n1;500,0\n2;648,1\n",
        "band,nm\n1,453.3\n2,500\n3,648.1\n",
        "wavelength_nm,fwhm,note\n453.3,4,checked\n500,5,\n648.1,9,\n",
        "# µm\n0.4533\n0.5\n0.6481\n",
        "453.3 nm\n500 nm\n648.1 nm\n",
    ],
)
def test_wavelength_lists_as_people_save_them(text, tmp_path):
    (tmp_path / "w.CSV").write_text(text, encoding="utf-8")
    assert read_wavelengths(tmp_path / "w.CSV").tolist() == [453.3, 500, 648.1]


@pytest.mark.parametrize("text", ["450,500,650", "1,450\n2,500\n3,650", "450, 500, 650"])
def test_commas_between_whole_wavelengths_are_not_decimal_marks(text, tmp_path):
    (tmp_path / "w.csv").write_text(text)
    assert read_wavelengths(tmp_path / "w.csv").tolist() == [450, 500, 650]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("450\n5OO\n650", "Line 2"),
        ("450 7\n500 9\n650 4", "several"),
        ("nm", "no numbers"),
        ("band,nm\n0,n/a\n1,500", "Line 2"),
    ],
)
def test_an_unclear_wavelength_list_says_why(text, cause, tmp_path):
    (tmp_path / "w.txt").write_text(text)
    with pytest.raises(PrismlabError, match=cause):
        read_wavelengths(tmp_path / "w.txt")


@pytest.mark.parametrize(
    ("name", "shape", "peak", "wavelengths"),
    [
        ("envi_rgbsmall_bil.hdr", (49, 50, 3), 222, 0),
        ("uint16_envi_bigendian.hdr", (20, 20, 1), 255, 0),
        ("corn-kernel-hyperspectral.raw", (31, 43, 580), 2887, 580),
        ("an_hsi_img_for_class_demo.mat", (31, 20, 72), 0.77412, 72),
        ("shapes_hyper.tif", (72, 128, 7), 1, 0),
        ("shapes_lzw_planar.tif", (72, 128, 3), 255, 0),
    ],
)
def test_files_from_the_field(name, shape, peak, wavelengths, datasets):
    cube = read_cube(datasets / "formats" / name)
    assert (cube.values.shape, cube.values.max()) == (shape, pytest.approx(peak, abs=1e-5))
    assert (0 if cube.wavelengths is None else len(cube.wavelengths)) == wavelengths
