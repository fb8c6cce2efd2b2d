"""`prismlab app`."""

import os
import subprocess
import sys
from typing import Annotated

from typer import Exit, Option

from prismlab.cli import options
from prismlab.cli.output import report
from prismlab.paths import bundle


def app(
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8501,
    as_json: options.Json = False,
) -> None:
    """Start the app, for this machine alone."""
    # Streamlit takes the theme and the privacy settings from .streamlit/ beside the script.
    command = [sys.executable, "-m", "streamlit", "run", str(bundle() / "app.py")]
    command += [f"--server.port={port}", "--server.address=127.0.0.1"]
    url = f"http://127.0.0.1:{port}"
    report({"url": url}, as_json, f"Starting Prismlab at {url}")
    sys.stdout.flush()
    if os.name == "nt":
        raise Exit(subprocess.call(command, stdout=sys.stderr))
    # Becoming the server means that whatever stops this process stops the app.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.execv(sys.executable, command)
