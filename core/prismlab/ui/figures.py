"""Plotly figures. Images travel as PNG, never as JSON numbers."""

import base64
import io
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

# Plotly uses pandas if it is in sys.modules, even while another tab is still importing it.
import pandas  # noqa: F401
import plotly.colors
import plotly.graph_objects as go
import streamlit as st
from PIL import Image

from prismlab.cube import Array
from prismlab.rendering import to_srgb

# Okabe and Ito's palette, less black and yellow, which vanish on one theme or the other.
LINE_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
STRETCHED_GREY = "Greys_r"
GREY, ERROR, SIGNED, CORRELATION = "gray", "inferno", "RdBu_r", "viridis"
LONGEST_SENT_SIDE = 1100
HEIGHT = 380
# A step between bands that is this many times those around it is a gap.
GAP_STEPS = 3
# The room for an image in one of two columns at laptop width, and for what surrounds it.
IMAGE_SIDE, AXIS_HEIGHT, BAR_HEIGHT = 370, 54, 54


def show(figure: go.Figure, title: str, how_to_read: str, key: str, **selecting: Any) -> Any:
    """`selecting` is `on_select` and `selection_mode`; with them the selection is returned."""
    st.markdown(f"**{title}**")
    if figure.layout.margin.b is None:
        figure.update_layout(margin={"l": 0, "r": 0, "t": 8, "b": 0})
    event = st.plotly_chart(figure, key=key, config={"displaylogo": False}, alt=title, **selecting)
    st.caption(how_to_read)
    return event


def sent_stride(shape: tuple[int, ...]) -> int:
    """Of a large image, one row and column in this many is sent."""
    return -(-max(shape[:2]) // LONGEST_SENT_SIDE)


def png_uri(pixels: Array, palette: bytes | None = None) -> str:
    image = Image.fromarray(np.ascontiguousarray(pixels))
    if palette:
        image.putpalette(palette)
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def picture(pixels: Array, palette: bytes | None = None, side: int = IMAGE_SIDE) -> go.Figure:
    """An 8-bit image on axes in pixels."""
    stride = sent_stride(pixels.shape)
    return _on_axes(png_uri(pixels[::stride, ::stride], palette), pixels.shape, side)


def _on_axes(uri: str, shape: tuple[int, ...], side: int, top: int = 8) -> go.Figure:
    """The margins are fixed, so that pictures side by side line up."""
    (rows, columns), stride = shape[:2], sent_stride(shape)
    image = go.Image(source=uri, dx=stride, dy=stride, hoverinfo="x+y")
    axis = {"showgrid": False, "zeroline": False, "constrain": "domain", "automargin": False}
    layout = {
        "height": top + AXIS_HEIGHT + round(side * min(1, max(0.3, rows / columns))),
        "margin": {"l": AXIS_HEIGHT + 8, "r": 8, "t": top, "b": AXIS_HEIGHT}
        | {"pad": 0, "autoexpand": False},
        "xaxis": axis | {"range": (-0.5, columns - 0.5)},
        # As an axis title, Plotly would slip this in between the ticks of a wide image.
        "annotations": [
            {"text": "Column (px)", "font_size": 14, "opacity": 0.7, "showarrow": False}
            | {"x": 0.5, "xref": "x domain", "y": 0, "yref": "y domain", "yshift": -46}
        ],
        "yaxis": axis
        | {"title": "Row (px)", "range": (rows - 0.5, -0.5), "constraintoward": "top"},
    }
    return go.Figure(image, layout)


def heat_map(
    values: Array, low: float, high: float, scale: str, unit: str, side: int = IMAGE_SIDE
) -> go.Figure:
    """A 2-D array with a colour bar; NaN takes the lowest colour."""
    stride = sent_stride(values.shape)
    sent = np.asarray(values[::stride, ::stride], np.result_type(values.dtype, np.float32))
    levels = np.nan_to_num((sent - low) * (255 / (high - low))).clip(0, 255).round()
    colours = _colours(scale)
    # As "rgb(...)": Streamlit takes near-black hex colours for placeholders of its theme.
    stops = [f"rgb{tuple(colour)}" for colour in colours[::5].tolist()]
    marker = {"color": [low], "cmin": low, "cmax": high, "colorscale": stops}
    marker["colorbar"] = {
        "title": {"text": unit, "side": "top", "font_size": 12},
        "orientation": "h",
        "thickness": 8,
        "outlinewidth": 0,
        "len": 0.8,
        "ypad": 6,
        "y": 1,
        "yanchor": "bottom",
    }
    uri = png_uri(levels.astype(np.uint8), colours.tobytes())
    figure = _on_axes(uri, values.shape, side, BAR_HEIGHT)
    return figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, showlegend=False)


@cache
def _colours(scale: str) -> Array:
    """(256, 3) bytes. Grey is sRGB-encoded, so that light looks as bright as it is."""
    if scale == GREY:
        return to_srgb(np.linspace([0] * 3, [1] * 3, 256))
    colours = plotly.colors.sample_colorscale(scale, 256, colortype="tuple")
    return np.asarray(np.round(255 * np.array(colours)), np.uint8)


def unbroken_runs(positions: Array) -> list[Array]:
    """Band indices in order of position, split where bands were removed. None is left alone."""
    order = np.argsort(positions)
    steps = np.diff(positions[order])
    if len(steps) < 3:
        return [order]
    usual = np.maximum(steps[:-2], steps[2:]).clip(np.median(steps))
    return np.split(order, np.flatnonzero(steps[1:-1] > GAP_STEPS * usual) + 2)


def joined(pieces: Iterable[Array]) -> Array:
    """With NaN between them, where Plotly lifts its pen."""
    return np.concatenate([np.append(piece, np.nan) for piece in pieces])[:-1]


def spectral_line(positions: Array, values: Array) -> dict[str, Array]:
    """A trace's x and y, broken where bands were removed."""
    runs = unbroken_runs(positions)
    return {"x": joined(positions[run] for run in runs), "y": joined(values[run] for run in runs)}


def shade(positions: Array, low: Array, high: Array, colour: str) -> go.Scatter:
    """The area between two spectral lines."""
    runs = unbroken_runs(positions)
    return go.Scatter(
        x=joined(np.append(positions[run], positions[run[::-1]]) for run in runs),
        y=joined(np.append(low[run], high[run[::-1]]) for run in runs),
        mode="none",
        fill="toself",
        fillcolor=colour,
        hoverinfo="skip",
        showlegend=False,
    )


def curves(
    axis: tuple[Array, str], unit: str, lines: list[tuple[Array, dict[str, Any]]]
) -> go.Figure:
    """Values by band, each with its trace's style, drawn in order of wavelength."""
    positions, title = axis
    return go.Figure(
        [go.Scatter(**spectral_line(positions, values), **style) for values, style in lines]
    ).update_layout(
        height=HEIGHT,
        xaxis_title=title,
        yaxis_title=unit,
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        hovermode="x",
    )


def band_matrix(matrix: Array, axis: tuple[Array, str], low: float) -> go.Figure:
    positions, title = axis
    order = np.argsort(positions)
    cells = go.Heatmap(
        x=positions[order],
        y=positions[order],
        z=matrix[order][:, order],
        zmin=low,
        zmax=1,
        colorscale=CORRELATION,
        colorbar={"title": {"text": "Pearson r", "side": "right"}, "thickness": 10},
    )
    return go.Figure(cells).update_layout(
        height=HEIGHT,
        xaxis={"title": title, "constrain": "domain"},
        yaxis={"title": title, "constrain": "domain", "scaleanchor": "x", "autorange": "reversed"},
    )
