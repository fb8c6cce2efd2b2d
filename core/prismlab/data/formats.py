"""What each file format holds. Shapes come from headers, so nothing loads until it is chosen."""

import json
import math
import re
import warnings
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from prismlab.cube import Array
from prismlab.errors import PrismlabError

ENVI_DATA_SUFFIXES = (".img", ".dat", ".raw", ".bsq", ".bil", ".bip")
MATLAB_NUMBERS = re.compile(r"double|single|logical|u?int\d+")


@dataclass(frozen=True)
class Variable:
    shape: tuple[int, ...]
    load: Callable[[], Array]


Variables = dict[str, Variable]


def list_variables(path: Path) -> Variables:
    """The numeric arrays in a file, or in a folder with one PNG a band."""
    if path.is_dir():
        return _band_images(path)
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise PrismlabError(
            f"{path.name} is not of a type that Prismlab reads: {', '.join(READERS)}."
        )
    return reader(path)


def _wavelengths(values: Any) -> Variables:
    if values is None:
        return {}
    return {"wavelengths": Variable((len(values),), lambda: np.asarray(values, np.float64))}


def _npy(path: Path) -> Variables:
    mapped = np.lib.format.open_memmap(path, mode="r")
    return {"array": Variable(mapped.shape, lambda: np.array(mapped))}


def _npz(path: Path) -> Variables:
    def load(member: str) -> Array:
        with zipfile.ZipFile(path) as archive, archive.open(member) as file:
            return np.lib.format.read_array(file, allow_pickle=False)

    variables = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            with archive.open(member) as file:
                if np.lib.format.read_magic(file) == (1, 0):
                    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
                else:
                    shape, _, dtype = np.lib.format.read_array_header_2_0(file)
            if dtype.kind in "biuf":
                variables[member.removesuffix(".npy")] = Variable(shape, partial(load, member))
    return variables


def _matlab(path: Path) -> Variables:
    import scipy.io

    def load(name: str) -> Array:
        return np.asarray(scipy.io.loadmat(path, variable_names=[name])[name])

    if scipy.io.matlab.matfile_version(path)[0] == 2:
        return _hdf5(path, column_major=True)
    return {
        name: Variable(shape, partial(load, name))
        for name, shape, kind in scipy.io.whosmat(path)
        if MATLAB_NUMBERS.fullmatch(kind)
    }


def _hdf5(path: Path, column_major: bool = False) -> Variables:
    import h5py

    def load(name: str) -> Array:
        with h5py.File(path) as file:
            values = np.asarray(file[name])
        return values.T if column_major else values

    variables = {}

    def visit(name: str, item: Any) -> None:
        if not isinstance(item, h5py.Dataset) or item.dtype.kind not in "biuf":
            return
        is_text = item.attrs.get("MATLAB_class") in (b"char", "char")
        # A data set can point into other files, which an upload must not be able to reach.
        if not (is_text or name.startswith("#") or item.external or item.is_virtual):
            shape = item.shape[::-1] if column_major else item.shape
            variables[name] = Variable(shape, partial(load, name))

    with h5py.File(path) as file:
        file.visititems(visit)
    return variables


def _tiff(path: Path) -> Variables:
    import tifffile

    with tifffile.TiffFile(path) as file:
        shape, axes = file.series[0].shape, file.series[0].axes
        page_shapes = [series.shape for series in file.series]
        wavelengths = None
        if file.is_shaped:
            wavelengths = json.loads(file.pages.first.description).get("wavelengths_nm")
    if len(page_shapes) > 1 and set(page_shapes) == {shape} and len(shape) == 2:
        # Bands appended one at a time are each a series of their own.
        shape, axes = (len(page_shapes), *shape), "CYX"
        read = partial(tifffile.imread, path, key=range(len(page_shapes)))
    else:
        read = partial(tifffile.imread, path)
    # "Q" is tifffile's mark for an array saved with no word on its axes, in either order.
    unlabelled_bands_last = axes[0] == "Q" and shape[-1] < shape[0]
    if len(shape) == 3 and axes[1:] == "YX" and not unlabelled_bands_last:
        image = Variable((*shape[1:], shape[0]), lambda: np.moveaxis(read(), 0, -1))
    else:
        image = Variable(shape, read)
    return {"image": image, **_wavelengths(wavelengths)}


def _png(path: Path) -> Variables:
    from PIL import Image

    def load() -> Array:
        with Image.open(path) as image:
            values = np.asarray(
                image.convert("RGB") if image.mode in ("P", "RGBA", "LA") else image
            )
        if values.ndim == 3 and (values != values[..., :1]).any():
            raise PrismlabError(f"{path.name} is a colour picture, and a grey image is needed.")
        return values[..., 0] if values.ndim == 3 else values

    with Image.open(path) as image:
        return {"image": Variable((image.height, image.width), load)}


def _band_images(folder: Path) -> Variables:
    files = band_files(folder)
    if not files:
        raise PrismlabError(f"{folder.name} is a folder with no PNG bands in it.")
    bands = [_png(file)["image"] for file in files]
    shape = (*bands[0].shape, len(bands))
    return {"bands": Variable(shape, lambda: np.stack([band.load() for band in bands], -1))}


def band_files(folder: Path) -> list[Path]:
    """The PNGs of a folder, or of its namesake inside it as in CAVE's archives."""
    folder = folder / folder.name if (folder / folder.name).is_dir() else folder
    return [file for file in visible_entries(folder) if file.suffix.lower() == ".png"]


def visible_entries(folder: Path) -> list[Path]:
    """A folder's entries, band 2 before band 10."""

    def natural(path: Path) -> list[Any]:
        parts = re.split(r"([0-9]+)", path.name.lower())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)]

    return sorted((path for path in folder.iterdir() if path.name[0] != "."), key=natural)


def _envi(path: Path) -> Variables:
    from spectral.io import envi

    header_path, data_path = envi_pair(path)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Parameters with non-lowercase names")
        header = envi.read_envi_header(str(header_path))
    layout = envi.gen_params({"byte order": 0, "header offset": 0, **_filled(header)})
    shape = (layout.nrows, layout.ncols, layout.nbands)
    expected = layout.offset + math.prod(shape) * np.dtype(layout.dtype).itemsize
    if (actual := data_path.stat().st_size) < expected:
        raise PrismlabError(
            f"{data_path.name} has {actual} bytes, but its header describes {expected}."
        )
    stored_axes = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}[
        header["interleave"].lower()
    ]

    def load() -> Array:
        stored = np.fromfile(data_path, layout.dtype, math.prod(shape), offset=layout.offset)
        return stored.reshape([shape[a] for a in stored_axes]).transpose(np.argsort(stored_axes))

    listed = [value for value in header.get("wavelength", ()) if value]
    return {"image": Variable(shape, load), **_wavelengths(listed or None)}


def _filled(header: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in header.items() if value != ""}


def envi_pair(path: Path) -> tuple[Path, Path]:
    """The header and the data file, given either."""
    beside = [file for file in visible_entries(path.parent) if file.is_file()]
    if path.suffix.lower() == ".hdr":
        data = [
            file
            for file in beside
            if file.name == path.stem
            or (file.stem == path.stem and file.suffix.lower() in ENVI_DATA_SUFFIXES)
        ]
        if data:
            return path, data[0]
        raise PrismlabError(f"The ENVI header {path.name} needs its data file beside it.")
    for file in beside:
        if file.suffix.lower() == ".hdr" and file.stem in (path.stem, path.name):
            return file, path
    raise PrismlabError(f"{path.name} needs its ENVI header, {path.stem}.hdr, beside it.")


READERS: dict[str, Callable[[Path], Variables]] = {
    ".npy": _npy,
    ".npz": _npz,
    ".mat": _matlab,
    ".h5": _hdf5,
    ".hdf5": _hdf5,
    ".tif": _tiff,
    ".tiff": _tiff,
    ".png": _png,
    ".hdr": _envi,
    **dict.fromkeys(ENVI_DATA_SUFFIXES, _envi),
}
