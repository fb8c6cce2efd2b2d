import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from prismlab import PrismlabError, evaluate, reconstruct, simulate
from prismlab.cassi import trainer as training
from prismlab.cassi.batches import Batches
from prismlab.cassi.loss import LOSSES
from prismlab.cassi.lsst import Architecture
from prismlab.cassi.recipe import PRESETS, Recipe
from prismlab.cassi.simulate import random_mask
from prismlab.cassi.train import train
from prismlab.cassi.trainer import state_path
from prismlab.cassi.training_data import load_training_data
from prismlab.cassi.unfolded import Unfolding
from prismlab.cassi.workers import Workers
from prismlab.checkpoint import Checkpoint
from prismlab.runtime import choose_runtime

SHORT = Recipe(steps=6, crop=(16, 32), validations=3, noisy_share=0.5)


@pytest.fixture
def data(cubes):
    return load_training_data(cubes, masks=[random_mask(32, 48)], step=1)


@pytest.fixture
def output(tmp_path):
    return tmp_path / "mine.safetensors"


def stop_after(steps):
    calls = itertools.count(1)
    return lambda: next(calls) >= steps


def test_training_learns_and_its_checkpoint_needs_no_other_input(data, cubes, output):
    run = train(data, output, replace(SHORT, steps=60, validations=10), precision="float32")
    assert run.best_psnr > run.history[0]["validation_psnr"] + 1
    checkpoint = Checkpoint.load(output)
    assert checkpoint.training["data"]["validation_scenes"] == ["scene0.npy"]
    assert checkpoint.training["data"]["train_scenes"] == ["scene1.npy", "scene2.npy"]
    assert (checkpoint.step, checkpoint.training["steps"]) == (1, 60)
    scores = evaluate(cubes, random_mask(32, 48), output, precision="float32")
    assert scores["scenes"][0]["psnr"] == pytest.approx(run.best_psnr, abs=0.02)
    assert not state_path(output).exists()


@pytest.mark.parametrize("recipe", [SHORT, replace(PRESETS["paper"], steps=6, validations=3)])
def test_a_resumed_run_is_bit_for_bit_the_uninterrupted_one(recipe, data, output, tmp_path):
    whole = train(data, tmp_path / "whole.safetensors", recipe, device="cpu")
    assert not train(data, output, recipe, device="cpu", should_stop=stop_after(3)).finished
    resumed = train(data, output, recipe, device="cpu", resume=True)
    assert [e["validation_psnr"] for e in resumed.history] == [
        e["validation_psnr"] for e in whole.history
    ]
    weights = Checkpoint.load(tmp_path / "whole.safetensors").weights
    torch.testing.assert_close(Checkpoint.load(output).weights, weights, rtol=0, atol=0)


def test_the_weights_kept_are_the_best_on_validation_not_the_last(data, output, monkeypatch):
    scores = iter([20.0, 30.0, 25.0])
    monkeypatch.setattr(training, "psnr_by_band", lambda *_: np.array([next(scores)]))
    train(data, output, SHORT)
    kept = Checkpoint.load(output)
    assert (kept.training["chosen_step"], kept.training["steps"]) == (4, 6)
    assert kept.scores == {"validation_psnr": 30.0}


def test_a_time_budget_ends_the_run(data, output):
    run = train(data, output, replace(SHORT, steps=None, minutes=1e-6))
    assert (run.finished, run.step) == (True, 1)


def test_a_non_finite_loss_stops_the_run_and_keeps_the_last_good_weights(data, output, monkeypatch):
    factors, focal = iter([1, 1, 1, np.nan]), LOSSES["focal"]
    monkeypatch.setitem(LOSSES, "focal", lambda *cubes: focal(*cubes) * next(factors))
    with pytest.raises(PrismlabError, match="not finite at step 4"):
        train(data, output, SHORT)
    kept = Checkpoint.load(output)
    assert kept.training["chosen_step"] == 2
    assert all(weight.isfinite().all() for weight in kept.weights.values())


def test_earlier_runs_are_never_overwritten_or_resumed_with_other_settings(data, output):
    with pytest.raises(PrismlabError, match="no unfinished run"):
        train(data, output, SHORT, resume=True)
    train(data, output, SHORT, should_stop=stop_after(1))
    with pytest.raises(PrismlabError, match="has an unfinished run"):
        train(data, output, SHORT)
    with pytest.raises(PrismlabError, match="changed: loss, lscb"):
        train(data, output, replace(SHORT, loss="rmse"), Architecture(lscb=False), resume=True)
    train(data, output, SHORT, resume=True)
    with pytest.raises(PrismlabError, match="exists already"):
        train(data, output, SHORT)


def test_workspace_checkpoints_are_methods_by_name(data, home):
    train(data, home / "checkpoints" / "bench-rig.safetensors", SHORT)
    mask = random_mask(9, 11)
    frame = simulate(np.ones((9, 11, 8)), mask, step=1)
    assert reconstruct(frame, mask, "bench-rig", step=1).method == "bench-rig"


def test_batches_mix_masks_and_noise_and_leave_the_scenes_alone(data):
    scenes = [scene.clone() for scene in data.train.values()]
    recipe = replace(SHORT, batch=40, random_mask_share=0.5)
    grey = replace(data, masks=[torch.full((32, 48, 1), 0.7)])
    batch = Batches(grey, recipe, torch.device("cpu"))[0]
    operator, measurements = batch.snapshots.operator, batch.snapshots.measurements
    is_clean = (operator(batch.cubes) == measurements).flatten(1).all(1)
    is_given_mask = (operator.mask == 0.7).flatten(1).all(1)
    assert 10 < is_clean.sum() < 30
    assert 10 < is_given_mask.sum() < 30
    torch.testing.assert_close(scenes, list(data.train.values()))


def test_scenes_of_another_band_count_or_a_lone_scene_are_refused(cubes):
    np.save(cubes / "scene3.npy", np.ones((20, 20, 5)))
    with pytest.raises(PrismlabError, match=r"scene3\.npy: It has 5 bands"):
        load_training_data(cubes)
    with pytest.raises(PrismlabError, match="left to train on"):
        load_training_data(cubes, validation=cubes)


@pytest.fixture
def wide_data(cubes):
    return load_training_data(cubes, cube_wavelengths=np.linspace(420, 680, 8), keep_bands=True)


ANY_RIG = replace(PRESETS["any-rig"], minutes=None, steps=8, batch=2, crop=(16, 32), validations=2)


def test_training_for_any_rig_varies_the_camera_and_records_what_it_covered(wide_data, output):
    batches = Batches(wide_data, replace(ANY_RIG, random_rig_share=1), torch.device("cpu"))
    drawn = [batches[number].snapshots for number in range(30)]
    assert {snapshots.operator.step for snapshots in drawn} == {1, 2, 3}
    assert len({snapshots.operator.bands for snapshots in drawn}) > 4
    assert all(420 <= s.wavelengths.min() < s.wavelengths.max() <= 680 for s in drawn)
    train(wide_data, output, ANY_RIG, Unfolding(stages=1))
    assert Checkpoint.load(output).training["rigs"]["wavelengths_nm"] == [420, 680]
    with pytest.raises(PrismlabError, match="Only lsst-u"):
        train(wide_data, output.with_name("plain"), ANY_RIG)


def test_weights_from_version_0_2_0_give_the_cube_that_they_gave_then():
    stored = Path(__file__).parent / "stored" / "lsst-u-0.2.0.safetensors"
    with np.load(stored.with_suffix(".npz")) as then:
        now = reconstruct(then["measurement"], then["mask"], stored, step=1, precision="float32")
        np.testing.assert_allclose(now.values, then["cube"], atol=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_graphs_give_the_cpus_gradients_as_the_camera_changes(wide_data, output):
    cpu, gpu = (
        training.Trainer(
            wide_data, ANY_RIG, Unfolding(2), choose_runtime(device, "float32"), output, Workers()
        )
        for device in ("cpu", "cuda")
    )
    for parameter in cpu.network.parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)
    gpu.network.load_state_dict(cpu.network.state_dict())
    for number in [*range(6), 0, 1]:
        batch = cpu.batches[number]
        loss = gpu.gradients(batch.to(torch.device("cuda"))).item()
        assert loss == pytest.approx(cpu.gradients(batch).item(), rel=0.01)
        expected, found = (
            torch.cat([gradient.flatten().cpu() for gradient in side.gradients.gradients])
            for side in (cpu, gpu)
        )
        assert (found - expected).norm() < 0.05 * expected.norm()
