"""Every combination at once: the paper's Fig. 2, and three more ways to see it."""

import hashlib
from functools import partial

import numpy as np
import plotly.colors
import streamlit as st

from prismlab.bands.landscape import band_use, best_share, pair_scores
from prismlab.bands.scores import Scores
from prismlab.cube import Array
from prismlab.ui import figures
from prismlab.ui.explorer import charts, tables, words
from prismlab.ui.explorer.selectors import choose_share, open_in_compare

CLICK, LASSO = "Click to open", "Lasso"
TALL, PAIRS_WIDTH = 540, 680
# Plasma, less the ends that vanish on one theme or the other.
BAND_SCALE = plotly.colors.sequential.Plasma[1:-1]
CELLS, PAIRS_A_CELL = (1, 2, 4, 8), 5


def choose_rows(scores: Scores) -> Array:
    """The rows that pass the filters."""
    facts = scores.facts
    places = words.positions(facts)
    whole = (int(np.floor(places.min())), int(np.ceil(places.max())))
    style = "%d" if facts.wavelengths is None else "%d nm"
    with st.popover("Filter", icon=":material/filter_alt:"), st.container(width=340):
        every, some = (
            st.slider(label, *whole, whole, format=style, key=f"{label}-{whole}")
            for label in ("Every band within", "At least one band within")
        )
        only_random = st.toggle(
            "Only the random sample",
            help="The other combinations were trained because they were predicted to be good.",
        )
    held = places[scores.bands]
    kept = ((held >= every[0]) & (held <= every[1])).all(1)
    kept &= ((held >= some[0]) & (held <= some[1])).any(1)
    return np.flatnonzero(kept & scores.is_random if only_random else kept)


def filter_sentence(scores: Scores, rows: Array) -> str:
    best = scores.entry(rows[scores.test[rows].argmax()])
    return (
        f"The filter keeps {len(rows):,} of {len(scores):,} combinations. Their best is "
        f"{words.combination(scores.facts, best.bands)}, with "
        f"{words.score(scores.facts, best.test_score)} at rank {best.rank:,}."
    )


def metrics_view(scores: Scores, rows: Array) -> None:
    facts = scores.facts
    titles = words.metric_titles(facts)
    names = list(titles)
    # In band order, the last colours would hide the first.
    rows = np.random.default_rng(0).permutation(rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        x, y = (
            st.selectbox(
                label, names, first, titles.__getitem__, f"{label}-{facts.kind}", width=190
            )
            for label, first in (("Across", 0), ("Up", 1))
        )
        colours = _colours(scores, rows)
        marker = colours[st.selectbox("Colour", list(colours), width=190)]
        mouse = st.segmented_control("Mouse", (CLICK, LASSO), default=CLICK, required=True)
    across, up = scores.columns[x], scores.columns[y]
    best = scores.position(scores.oracle.bands)
    traces = [charts.cloud(scores, across, up, rows, marker=marker)]
    if best in rows:
        traces.append(charts.mark(across[best], up[best], "Oracle", charts.RED))
    figure = charts.plot(traces, titles[x], titles[y], 440)
    figure.layout.dragmode = "lasso" if mouse == LASSO else "pan"
    # A selection holds positions in `rows`, so it must not outlive them.
    shown = hashlib.sha256(rows.tobytes() + scores.test.tobytes()).hexdigest()[:12]
    chosen_for_score = int(np.isin(scores.columns["origin"][rows], ("expanded", "top")).sum())
    event = figures.show(
        figure,
        f"{titles[y]} against {titles[x]}",
        f"Each of the {len(rows):,} points is one combination of {scores.k} bands. "
        + (f"{chosen_for_score:,} were trained because they looked good. " * bool(chosen_for_score))
        + ("Click one to open it." if mouse == CLICK else "Draw around some to list them below."),
        f"landscape-{mouse}-{x}-{y}-{shown}",
        on_select="rerun",
        selection_mode="points" if mouse == CLICK else ("lasso", "box"),
    )
    chosen = np.unique(
        [best if p["curve_number"] else rows[p["point_index"]] for p in event.selection.points]
    ).astype(int)
    if mouse == CLICK and len(chosen):
        open_in_compare(scores, scores.bands[chosen[0]])
    _listing(scores, chosen if len(chosen) else rows, "in the lasso" if len(chosen) else "shown")


def _colours(scores: Scores, rows: Array) -> dict[str, charts.Trace]:
    """Markers by name. The score is last, as an axis usually shows it."""
    places = np.sort(words.positions(scores.facts)[scores.bands[rows]]).astype(np.float32)
    unit = "" if scores.facts.wavelengths is None else " (nm)"
    slots = {"Shortest band": 0, "Middle band": scores.k // 2, "Longest band": -1}
    return {
        name: {
            "color": places[:, slot],
            "colorscale": BAND_SCALE,
            "colorbar": charts.colour_bar(name + unit),
        }
        for name, slot in slots.items()
    } | {"Test score": charts.by_score(scores.facts, scores.test[rows])}


def _listing(scores: Scores, rows: Array, where: str) -> None:
    rows = rows[np.lexsort((rows, -scores.test[rows]))]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{len(rows):,} combinations {where}**", width="stretch")
        tables.download_buttons(partial(tables.combination_rows, scores, rows), "bands", "listing")
    head = rows[: tables.SHOWN_ROWS]
    columns = {"Rank": np.searchsorted(np.sort(-scores.test), -scores.test[head]) + 1}
    for name, title in words.metric_titles(scores.facts).items():
        if name.startswith("test") or name == "val_score":
            columns[title] = scores.columns[name][head]
    tables.combinations_table(
        scores, head, columns | {"Origin": scores.columns["origin"][head]}, "rows"
    )
    more = f"The best {len(head)} are listed; the files hold all. " if len(head) < len(rows) else ""
    st.caption(f"{more}Tick a row to open it.")


def space_view(scores: Scores, rows: Array) -> None:
    if scores.k != 3:
        st.info(f"Band space has three axes, and these combinations have {scores.k} bands.")
        return
    facts = scores.facts
    per_cent = st.slider("Show the best", 1, 100, 100, format="%d%%", width=250)
    marker = charts.by_score(facts, scores.test[rows])
    kept = best_share(scores.test[rows], per_cent / 100)
    rows, marker["color"] = rows[kept], marker["color"][kept]
    x, y, z = np.sort(words.positions(facts)[scores.bands[rows]]).T.astype(np.float32)
    standing = np.argsort(np.argsort(scores.test[rows])) / len(rows)
    sizes = (3 if len(rows) > 2000 else 6) + 7 * standing**12
    points = {"type": "scatter3d", "mode": "markers", "x": x, "y": y, "z": z}
    points["marker"] = marker | {"size": sizes.astype(np.float32), "line": {"width": 0}}
    unit = "" if facts.wavelengths is None else " (nm)"
    ends = (words.positions(facts).min(), words.positions(facts).max())
    scene = {
        f"{axis}axis": {
            "title": {"text": f"{name} band{unit}"},
            "range": ends,
            "gridcolor": charts.MUTED,
        }
        for axis, name in zip("xyz", ("First", "Second", "Third"), strict=True)
    }
    camera = {"eye": {"x": 1.7, "y": -1.4, "z": 0.6}, "center": {"z": -0.2}}
    figure = charts.plot(
        [points | charts.hover(scores, rows, "%{marker.color:.2f}")],
        "",
        "",
        TALL,
        scene=scene | {"aspectmode": "cube", "camera": camera},
    )
    figures.show(
        figure,
        f"{len(rows):,} combinations in band space",
        "A point's place is its three bands, and the best are large and yellow. Drag to turn it, "
        "and lower the share to see where the best lie inside.",
        "space",
    )


def pairs_view(scores: Scores, rows: Array) -> None:
    if scores.k < 2:
        st.info("Single bands have no pairs.")
        return
    facts, count = scores.facts, len(scores.facts.entropy)
    # Neighbours share a cell where the random sample alone would leave holes.
    pairs = max(scores.is_random.sum(), len(scores) // 4) * scores.k * (scores.k - 1)
    usual = next((n for n in CELLS if pairs >= PAIRS_A_CELL * (count / n) ** 2), CELLS[-1])
    with st.container(horizontal=True):
        summary = st.segmented_control(
            "Score of a pair", ("Best", "Mean"), default="Best", required=True
        )
        size = st.segmented_control("Bands a cell", CELLS, default=usual, required=True)
    order = np.argsort(words.positions(facts))
    firsts, groups = order[::size], np.argsort(order)[scores.bands[rows]] // size
    matrix = pair_scores(groups, scores.test[rows], len(firsts), summary == "Best")
    labels = [words.band(facts, band).replace(" · ", "<br>") for band in firsts]
    cells = {
        "type": "heatmap",
        "x": labels,
        "y": labels,
        "z": matrix.astype(np.float32),
        "zmin": float(np.nanpercentile(matrix, 2)),
        "zmax": float(np.nanmax(matrix)),
        "colorscale": charts.SCORE_SCALE,
        "colorbar": charts.colour_bar(words.score_title(facts)),
        "hoverongaps": False,
        "hovertemplate": "%{x}<br>with %{y}<br>%{z:.2f}<extra></extra>",
    }
    axis = {"type": "category", "nticks": 8, "tickangle": 0, "showgrid": False}
    axis["constrain"] = "domain"
    figure = charts.plot(
        [cells], "One band", "Another band", TALL, xaxis=axis, yaxis=axis | {"scaleanchor": "x"}
    )
    brightest = firsts[sorted(np.unravel_index(np.nanargmax(matrix), matrix.shape))]
    with st.container(width=PAIRS_WIDTH):
        figures.show(
            figure,
            f"{summary} score of the combinations that hold each pair",
            "Bright rows are bands that work with any partner; a blank cell was not trained. The "
            f"brightest cell {'is' if size == 1 else 'begins at'} "
            f"{words.combination(facts, brightest)}, with {words.score(facts, np.nanmax(matrix))}.",
            "pairs",
        )


def wavelengths_view(scores: Scores, rows: Array) -> None:
    facts = scores.facts
    share = choose_share("landscape-share")
    best = scores.bands[rows[best_share(scores.test[rows], share)]]
    use = band_use(best, len(facts.entropy))
    favourites = np.argsort(-use, kind="stable")[:3]
    named = ", ".join(f"{words.band(facts, band)} ({use[band]:.0%})" for band in favourites)
    groups = {f"Best {share:.0%}": (best, charts.BLUE)}
    figures.show(
        charts.band_use_chart(facts, groups),
        f"Which bands the best {len(best):,} combinations use",
        f"A bar is the share of them that hold that band; chance would give "
        f"{words.share(scores.k / len(use))}. The most used are {named}, and "
        f"{int((use == 0).sum())} of the {len(use)} bands are never used.",
        "wavelengths",
    )
