import json
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from prismlab import PrismlabError, reconstruct
from prismlab.cassi.methods import shipped_checkpoints
from prismlab.checkpoint import Checkpoint
from prismlab.paths import atomic_write


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({}, "not a Prismlab checkpoint"),
        ({"kind": "checkpoint", "format_version": 2}, "format version 2"),
        ({"kind": "checkpoint", "format_version": 1}, "damaged"),
    ],
)
def test_foreign_newer_and_incomplete_files_are_refused(header, cause, tmp_path):
    path = tmp_path / "x.safetensors"
    safetensors.torch.save_file({"w": torch.ones(1)}, path, {"prismlab": json.dumps(header)})
    with pytest.raises(PrismlabError, match=cause):
        Checkpoint.load(path)


def test_a_pickle_is_never_opened(tmp_path):
    torch.save({"w": torch.ones(1)}, tmp_path / "model.pth")
    with pytest.raises(PrismlabError, match=r"Cannot read model\.pth"):
        Checkpoint.load(tmp_path / "model.pth")


def test_weights_that_do_not_fit_their_architecture_are_refused(tmp_path, mask, measurement):
    shipped = Checkpoint.load(shipped_checkpoints()["lsst-s"])
    replace(shipped, architecture=shipped.architecture | {"stages": 2}).save(
        tmp_path / "odd.safetensors"
    )
    with pytest.raises(PrismlabError, match="do not fit"):
        reconstruct(measurement, mask, tmp_path / "odd.safetensors")


def test_a_failed_write_keeps_the_earlier_file_and_leaves_nothing_behind(tmp_path):
    path = tmp_path / "weights"
    path.write_text("earlier")

    def fill_the_disk():
        with atomic_write(path) as scratch:
            scratch.write_text("half")
            raise OSError(28, "No space left on device")

    with pytest.raises(PrismlabError, match="No space left"):
        fill_the_disk()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("weights", "earlier")
    ]
