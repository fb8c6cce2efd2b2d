"""A folder of cubes as named scenes, for training and evaluation."""

from collections.abc import Iterator
from pathlib import Path

from prismlab.cube import Array, Cube, require_finite
from prismlab.data.formats import ENVI_DATA_SUFFIXES, READERS, band_files, visible_entries
from prismlab.data.read import Source, read_cube, read_wavelengths
from prismlab.errors import PrismlabError

WAVELENGTHS_FILE = "wavelengths_nm.txt"
_NOT_SCENES = (".png", *ENVI_DATA_SUFFIXES)


def scene_paths(folder: Path) -> list[Path]:
    """The cube files in a folder, and its subfolders with one PNG a band."""
    if not folder.is_dir():
        raise PrismlabError(f"{folder} is not a folder.")
    suffixes = READERS.keys() - _NOT_SCENES
    paths = [
        path
        for path in visible_entries(folder)
        if (band_files(path) if path.is_dir() else path.suffix.lower() in suffixes)
    ]
    if not paths:
        raise PrismlabError(f"{folder} holds no cubes.")
    return paths


def read_scenes(paths: list[Path], wavelengths: Source | None = None) -> Iterator[tuple[str, Cube]]:
    """Each scene by name, with white at 1.

    `wavelengths`, or else a wavelengths_nm.txt beside the scenes or one folder up, labels the
    scenes that have none of their own.
    """
    for path in paths:
        try:
            listed = _listed_near(path) if wavelengths is None else read_wavelengths(wavelengths)
            cube = read_cube(path)
            if cube.wavelengths is None and listed is not None:
                cube = read_cube(cube, wavelengths=listed)
            require_finite(cube.values, "The cube")
        except PrismlabError as error:
            raise PrismlabError(f"Scene {path.name}: {error}") from error
        yield path.stem, cube.unit_scaled()


def _listed_near(scene: Path) -> Array | None:
    lists = (folder / WAVELENGTHS_FILE for folder in scene.absolute().parents[:2])
    return next((read_wavelengths(path) for path in lists if path.is_file()), None)
