"""Plotly figures. Images travel as PNG, never as JSON numbers."""

import base64
import io
from functools import cache
from typing import Any

import numpy as np
import plotly.colors
import plotly.graph_objects as go
import streamlit as st
from PIL import Image

from prismlab.cube import Array

# Okabe and Ito's palette, less black and yellow, which vanish on one theme or the other.
LINE_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
GREY, ERROR, SIGNED, CORRELATION = "gray", "inferno", "RdBu_r", "viridis"
LONGEST_SENT_SIDE = 1024
HEIGHT = 340


def show(figure: go.Figure, title: str, how_to_read: str, key: str) -> None:
    st.markdown(f"**{title}**")
    figure.update_layout(margin={"l": 0, "r": 0, "t": 8, "b": 0})
    st.plotly_chart(figure, key=key, config={"displaylogo": False}, alt=title)
    st.caption(how_to_read)


def png_uri(pixels: Array, palette: bytes | None = None) -> str:
    image = Image.fromarray(np.ascontiguousarray(pixels))
    image.thumbnail((LONGEST_SENT_SIDE, LONGEST_SENT_SIDE))
    if palette:
        image.putpalette(palette)
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def picture(pixels: Array, palette: bytes | None = None, height: int = HEIGHT) -> go.Figure:
    """An 8-bit image on axes in pixels."""
    rows, columns = pixels.shape[:2]
    shrink = max(1.0, max(rows, columns) / LONGEST_SENT_SIDE)
    image = go.Image(source=png_uri(pixels, palette), dx=shrink, dy=shrink, hoverinfo="x+y")
    axis = {"showgrid": False, "zeroline": False, "constrain": "domain"}
    return go.Figure(image).update_layout(
        height=height,
        xaxis=axis | {"title": "Column (px)", "range": (-0.5, columns - 0.5)},
        yaxis=axis | {"title": "Row (px)", "range": (rows - 0.5, -0.5)},
    )


def heat_map(
    values: Array, low: float, high: float, scale: str, unit: str, height: int = HEIGHT
) -> go.Figure:
    """A 2-D array with a colour bar; NaN takes the lowest colour."""
    levels = np.nan_to_num((values - low) * (255 / (high - low))).clip(0, 255).round()
    bar = {"title": {"text": unit, "side": "right"}, "thickness": 10}
    marker = {"color": [low], "cmin": low, "cmax": high, "colorscale": scale, "colorbar": bar}
    figure = picture(levels.astype(np.uint8), _palette(scale), height)
    return figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, showlegend=False)


@cache
def _palette(scale: str) -> bytes:
    colours = plotly.colors.sample_colorscale(scale, 256, colortype="tuple")
    return bytes(round(255 * part) for colour in colours for part in colour)


def curves(
    axis: tuple[Array, str], unit: str, lines: list[tuple[Array, dict[str, Any]]]
) -> go.Figure:
    """Values by band, each with its trace's style, drawn in order of wavelength."""
    positions, title = axis
    order = np.argsort(positions)
    return go.Figure(
        [go.Scatter(x=positions[order], y=values[order], **style) for values, style in lines]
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
