"""`prismlab info` and `prismlab download`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from prismlab.cli import options
from prismlab.cli.output import note, progress_bar, report


def info(
    file: Annotated[Path, Argument(help="A cube, a measurement or a mask.")],
    variable: options.Variable = None,
    as_json: options.Json = False,
) -> None:
    """Show a file's shape, range and wavelengths."""
    import numpy as np

    from prismlab.cube import Cube, size
    from prismlab.data.read import read_array, read_cube, stored_wavelengths

    values, wavelengths = read_array(file, "array", variable), stored_wavelengths(file)
    if values.ndim == 3:
        fits = wavelengths is not None and len(wavelengths) in values.shape[::2]
        cube = read_cube(Cube(values), wavelengths=wavelengths if fits else None)
        values, wavelengths = cube.values, cube.wavelengths
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (None, None)
    lines = [f"{size(values.shape)} {values.dtype.name}"]
    if finite.size:
        lines.append(f"values {low:g} to {high:g}")
    if finite.size < values.size:
        lines.append(f"{values.size - finite.size} values are NaN or infinite")
    if wavelengths is not None:
        lines.append(
            f"{len(wavelengths)} wavelengths, {min(wavelengths):g} to {max(wavelengths):g} nm"
        )
    facts = {
        "shape": values.shape,
        "dtype": values.dtype.name,
        "min": low,
        "max": high,
        "wavelengths_nm": None if wavelengths is None else wavelengths.tolist(),
    }
    report(facts, as_json, "\n".join(lines))


def download(as_json: options.Json = False) -> None:
    """Fetch the standard masks and three real captures (4 MB, pinned by hash)."""
    from prismlab.data import downloads

    paths: list[str] = []
    with progress_bar("Downloading") as progress:
        for name in downloads.FILES:
            progress(len(paths) / len(downloads.FILES), name)
            paths.append(str(downloads.download(name)))
    note([f"These files are from {downloads.CREDIT}"])
    report({"files": paths}, as_json, "\n".join(paths))
