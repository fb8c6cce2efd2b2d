"""What every page shares: its head, the links, and how messages are shown."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import streamlit as st

from prismlab.errors import PrismlabError

RECONSTRUCT_PAGE = "pages/reconstruct.py"
PAGES = (
    ("app.py", "Home", ":material/home:"),
    (RECONSTRUCT_PAGE, "Reconstruct", ":material/gradient:"),
)
# Streamlit would fetch a named icon for the tab from Google.
_ICON = files("prismlab.ui").joinpath("icon.svg").read_text("utf-8")
_STYLE = "<style>[data-testid=stMainBlockContainer] {padding: 2.5rem 2.5rem 4rem}</style>"
_MARKUP = re.compile(r"[\\`*_\[\]<>$~|#&@]|:\S|www\.|--", re.IGNORECASE)


def start_page(title: str) -> None:
    st.set_page_config(title, _ICON, "wide", initial_sidebar_state="expanded")
    st.html(_STYLE)
    for page, label, icon in PAGES:
        st.sidebar.page_link(page, label=label, icon=icon)
    st.title(title, anchor=False)


def as_text(text: str) -> str:
    """Markdown that shows `text` as it is. Escapes would not stop links, so code spans are used."""

    def word(token: str) -> str:
        if not _MARKUP.search(token):
            return token
        fence, name = "`" * (token.count("`") + 1), token.rstrip(".,;")
        return f"{fence} {name} {fence}{token[len(name) :]}"

    return " ".join(map(word, text.split()))


@contextmanager
def errors_shown() -> Iterator[None]:
    """Bad input ends the block with its message."""
    try:
        yield
    except PrismlabError as error:
        st.error(as_text(str(error)), icon=":material/error:")
