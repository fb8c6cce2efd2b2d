"""The scene through a pick's bands and the Oracle's, and the classes that each finds."""

import html
from itertools import cycle

import numpy as np
import plotly.colors
import streamlit as st

from prismlab.bands.rows import Bands, TaskFacts
from prismlab.bands.scores import Scores
from prismlab.bands.tasks import Classification
from prismlab.cube import Array
from prismlab.data.samples import CHART_COLUMNS, CHART_ROWS
from prismlab.data.splits import UNLABELLED
from prismlab.errors import PrismlabError
from prismlab.rendering import colour_science
from prismlab.ui.explorer import live, words
from prismlab.ui.figures import png_uri
from prismlab.ui.frame import as_text

CHART_NM = (380, 730)
STRETCH = (2, 98)
UNLABELLED_COLOUR = np.array([38, 38, 48], np.uint8)
PART_COLOURS = np.array([(230, 159, 0), (86, 180, 233), (0, 158, 115)], np.uint8)
# Paul Tol's colours first, which colour-blind readers can tell apart.
CLASS_COLOURS = np.array(
    [plotly.colors.unlabel_rgb(colour) for colour in plotly.colors.qualitative.Safe]
    + [(238, 119, 51), (255, 170, 187), (187, 204, 51), (0, 119, 187), (240, 240, 240)],
    np.uint8,
)


def scenes_view(scores: Scores, bands: Bands) -> None:
    picks = {"Your pick": bands, "Oracle": scores.oracle.bands}
    try:
        task = live.task_data(scores.facts)
    except PrismlabError as error:
        _without_scenes(scores.facts, picks, str(error))
        return
    if isinstance(task, Classification):
        _false_colours(scores.facts, task.cube.values, picks, task)
        _class_maps(scores, task, picks)
    else:
        _false_colours(scores.facts, task.test[0], picks)


def _without_scenes(facts: TaskFacts, picks: dict[str, Bands], cause: str) -> None:
    """A colour chart stands in where its reflectances cover the bands."""
    nm, (low, high) = facts.wavelengths, CHART_NM
    if nm is None or nm.min() < low or nm.max() > high:
        st.info(as_text(f"No images. {cause}"), icon=":material/image:")
        return
    patches = colour_science().SDS_COLOURCHECKERS["BabelColor Average"].values()
    chart = np.stack([np.interp(nm, patch.wavelengths, patch.values) for patch in patches])
    _false_colours(facts, chart.reshape(CHART_ROWS, CHART_COLUMNS, -1), picks)
    st.caption(as_text(f"This is the ColorChecker, as measured by BabelColor. {cause}"))


def _false_colours(
    facts: TaskFacts, scene: Array, picks: dict[str, Bands], task: Classification | None = None
) -> None:
    st.markdown("**False colour**")
    columns = st.columns(3)
    for column, (name, bands) in zip(columns, picks.items(), strict=False):
        picture = false_colour(scene, bands, words.positions(facts))
        column.html(_image(picture, f"{name}: {words.combination(facts, bands)}"))
    if task:
        names = ("Training", "Validation", "Test")
        columns[2].html(_image(split_map(task), "The split:", _legend(names, PART_COLOURS)))
    st.caption(
        "Red is the longest wavelength and blue the shortest, each stretched from its 2nd to its "
        "98th percentile. A grey picture means that the bands repeat each other."
    )


def _class_maps(scores: Scores, task: Classification, picks: dict[str, Bands]) -> None:
    if scores.protocol != "compact":
        st.caption("Choose the compact protocol to see class maps.")
        return
    wanted = st.toggle("**Class maps**", True, help="A model is trained for each new pick.")
    if not wanted:
        return
    columns = st.columns(3)
    columns[2].html(_image(_painted(task.labels), "The labels"))
    st.html(f'<div style="font-size: 0.875rem">{_legend(task.class_names)}</div>')
    st.caption(
        "The class given to each labelled pixel, training pixels included; a colour that differs "
        "from the labels is an error. Each map is one seed trained on this machine, so its score "
        "is near the table's and not the same."
    )
    for column, (name, bands) in zip(columns, picks.items(), strict=False):
        with column:
            row, classes = live.class_map(scores, bands)
            picture = _painted(np.where(task.labels < 0, task.labels, classes))
            st.html(_image(picture, f"{name}: this model's test OA is {row.test_score:.2f}%"))


def false_colour(scene: Array, bands: Bands, positions: Array) -> Array:
    """8-bit RGB from the longest, middle and shortest of the bands."""
    ordered = sorted(bands, key=positions.__getitem__)
    channels = scene[..., [ordered[-1], ordered[len(ordered) // 2], ordered[0]]].astype(np.float32)
    low, high = np.percentile(channels, STRETCH, axis=(0, 1))
    levels = (channels - low) / np.where(high > low, high - low, 1)
    return np.asarray(np.round(255 * levels.clip(0, 1)), np.uint8)


def split_map(task: Classification) -> Array:
    parts = np.full(task.labels.shape, UNLABELLED)
    for index, pixels in enumerate(task.split.parts.values()):
        parts.flat[pixels] = index
    return _painted(parts, PART_COLOURS)


def _painted(classes: Array, palette: Array = CLASS_COLOURS) -> Array:
    colours = palette[classes % len(palette)]
    return np.where(classes[..., None] < 0, UNLABELLED_COLOUR, colours)


def _image(picture: Array, caption: str, legend: str = "") -> str:
    """`st.image` would blur the pixels."""
    text = html.escape(caption)
    return (
        f'<img src="{png_uri(picture)}" alt="{text}" '
        'style="width: 100%; image-rendering: pixelated; border-radius: 6px">'
        f'<div style="font-size: 0.875rem; text-align: center">{text} {legend}</div>'
    )


def _legend(names: tuple[str, ...], palette: Array = CLASS_COLOURS) -> str:
    return " ".join(
        '<span style="white-space: nowrap; margin-right: 0.4em">'
        f'<span style="color: rgb{tuple(colour)}; text-shadow: 0 0 1px grey">█</span> '
        f"{html.escape(name)}</span>"
        for name, colour in zip(names, cycle(palette.tolist()))
    )
