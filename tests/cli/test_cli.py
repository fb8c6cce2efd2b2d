import json
import shutil
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest

import prismlab
from prismlab.cassi.catalogue import shipped_checkpoints
from prismlab.checkpoint import Checkpoint

COMMAND = [sys.executable, "-m", "prismlab"]


def test_simulate_reconstruct_and_info_agree_with_the_library(result, scene, mask, measurement):
    assert result("simulate truth.npz --mask mask.npy -o y.mat")["shape"] == [101, 205]
    facts = result("reconstruct y.mat --mask mask.npy -o out/cube.hdr --truth truth.npz")
    expected = prismlab.reconstruct(measurement, mask, truth=scene)
    assert (facts["method"], facts["notes"]) == (expected.method, [])
    assert facts["residual"] == pytest.approx(expected.residual)
    assert [facts[key] for key in ("psnr", "ssim", "sam")] == list(vars(expected.scores()).values())
    assert facts["truth"]["band_axis"] == 2
    assert result("info out/cube.hdr") == {
        "shape": [101, 151, 28],
        "dtype": "float32",
        "min": expected.values.min(),
        "max": expected.values.max(),
        "wavelengths_nm": scene.wavelengths.tolist(),
        "variable": "image",
        "stored_shape": [101, 151, 28],
        "band_axis": 2,
        "band_axis_reason": "as the format says",
        "bad_bands": [],
        "notes": [],
    }


def test_another_camera_is_only_settings(result, files, scene):
    np.save(files / "six.npy", scene.values[..., ::5])
    (files / "nm.txt").write_text("450\n480\n510\n540\n580\n625\n")
    rig = "--mask mask.npy --step 3 --direction up"
    result(f"simulate six.npy {rig} --shot-bits 11 -o y.tif")
    facts = result(
        f"reconstruct y.tif {rig} --bands 6 --wavelengths nm.txt -o c.npz --truth six.npy"
    )
    assert (facts["shape"], facts["wavelengths_nm"][-1]) == ([101, 151, 6], 625)
    assert facts["psnr"] > 22


def test_simulate_fits_a_larger_cube_to_the_standard_camera(result, files):
    np.savez(files / "big.npz", cube=np.ones((210, 310, 31)), wavelengths=np.arange(400, 701, 10))
    result("simulate big.npz --mask mask.npy -o y.npy --standard-bands --fit --save-truth t.npz")
    assert (result("info y.npy")["shape"], result("info t.npz")["shape"]) == (
        [101, 205],
        [101, 151, 28],
    )


def test_info_ignores_nan(result, files):
    np.savez(files / "two.npz", a=[[np.nan, 2], [5, 3]], b=np.full((2, 2), np.nan))
    facts = result("info two.npz --variable a")
    assert (facts["min"], facts["max"], facts["wavelengths_nm"]) == (2, 5, None)
    assert result("info two.npz --variable b")["min"] is None


def test_the_band_axis_is_shown_and_can_be_overruled(run, result, files, scene, measurement):
    np.save(files / "first.npy", scene.values.transpose(2, 0, 1))
    _, out, _ = run("info first.npy")
    assert "bands on the last axis (assumed)" in out
    assert result("info first.npy --band-axis first")["shape"] == [101, 151, 28]
    _, out, _ = run("simulate first.npy --mask mask.npy -o y.npy")
    assert "bands on the first axis (from the size of the mask" in out
    np.testing.assert_allclose(np.load(files / "y.npy"), measurement, atol=1e-5)
    status, _, err = run("simulate first.npy --mask mask.npy -o y.npy --band-axis last")
    assert (status, "28×101×151 cube" in err) == (2, True)


def test_a_bad_file_does_not_stop_a_batch_and_a_batch_resumes(run, files):
    (files / "bad.npy").write_text("not an array")
    (files / "lone.hdr").write_text("ENVI")
    line = (
        "reconstruct bad.npy lone.hdr gone.mat meas.npy --mask mask.npy -o all --format mat --json"
    )
    status, out, err = run(f"{line} --method lsst-s")
    assert status == 2
    assert ["error" in row for row in json.loads(out)] == [True, True, True, False]
    assert "bad.npy" in err
    assert [path.name for path in (files / "all").iterdir()] == ["meas.mat"]
    shutil.copy(files / "meas.npy", files / "bad.npy")
    rows = json.loads(run(f"{line} --method lsst-s --resume")[1])
    assert (rows[0]["shape"], rows[3]["kept"]) == ([101, 151, 28], True)


def test_the_app_says_when_its_port_is_taken(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, out, err = run(f"app --port {taken.getsockname()[1]}")
    assert (status, out, "Give another with --port" in err) == (2, "", True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("info missing.npy", "does not exist"),
        ("info truth.npz --variable x", "It holds cube (101×151×28)"),
        ("simulate truth.npz --mask meas.npy -o y.npy", "does not fit"),
        ("simulate truth.npz --mask mask.npy -o y.npy --shot-bits 99", "bit depth"),
        ("reconstruct meas.npy --mask mask.npy -o meas.npy", "would overwrite"),
        ("reconstruct meas.npy --mask mask.npy -o cube.xyz", "Use one of"),
        ("reconstruct meas.npy --mask mask.npy -o mask.npy/cube.npz", "Cannot write"),
        ("reconstruct meas.npy --mask mask.npy -o c.npz --step 4", "28 bands at step 2"),
        ("reconstruct meas.npy meas.npy --mask mask.npy -o all", "same name"),
        ("app missing.hdr", "does not exist"),
        ("train nowhere", "not a folder"),
        ("train . --model lsst-xl", "lsst-s, lsst-m"),
        ("train . --minutes 0", "above 0"),
        ("evaluate .", "prismlab download"),
        ("perf --method gap-tv", "not a network"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(line, cause, run):
    status, out, err = run(f"{line} --json")
    assert (status, out) == (2, "")
    assert cause in err


def test_evaluate_prints_a_row_for_each_scene(run, files, scene):
    (files / "scenes").mkdir()
    np.save(files / "scenes/portrait.npy", scene.values)
    status, out, _ = run("evaluate scenes --mask mask.npy --method lsst-s")
    assert status == 0
    assert [line.split()[0] for line in out.splitlines()] == ["lsst-s", "portrait", "mean"]


def test_evaluate_records_its_scores_in_a_checkpoint(result, files, scene):
    (files / "scenes").mkdir()
    np.save(files / "scenes/portrait.npy", scene.values)
    shutil.copy(shipped_checkpoints()["lsst-s"], files / "copy.safetensors")
    scores = result("evaluate scenes --mask mask.npy --method copy.safetensors --record mine")
    assert Checkpoint.load(files / "copy.safetensors").scores["mine"] == scores


def test_perf_compares_paths_that_give_the_same_result(result):
    literal, tuned, *_ = result("perf --size 64 --repeats 1")["timings"]
    assert tuned["psnr"] == pytest.approx(literal["psnr"], abs=0.01)
    assert tuned["speedup"] == pytest.approx(literal["seconds"] / tuned["seconds"])


def test_interrupted_training_resumes(result, cubes, files):
    line = f"train {cubes} -o w.safetensors --crop 16 32 --no-lscb"
    command = [*COMMAND, *line.split(), "--steps", "100000", "--json"]
    with subprocess.Popen(
        command, cwd=files, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert b"step 1," in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        stopped = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, stopped["finished"]) == (130, False)
    assert result(f"{line} --steps {stopped['step'] + 2} --resume")["step"] == stopped["step"] + 2
    assert Checkpoint.load(files / "w.safetensors").architecture["lscb"] is False


def test_two_torchrun_workers_make_one_run_on_twice_the_crops(result, cubes, files):
    line = f"train {cubes} --crop 16 32 --steps 3 --device cpu"
    launcher = "-m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node 2"
    command = [
        sys.executable,
        *launcher.split(),
        *COMMAND[1:],
        *line.split(),
        "-o",
        "two",
        "--json",
    ]
    together = json.loads(subprocess.check_output(command, cwd=files))
    alone = result(f"{line} -o one")
    assert (together["step"], Checkpoint.load(files / "two").training["workers"]) == (3, 2)
    assert together["validation_psnr"] != alone["validation_psnr"]


@pytest.mark.parametrize("line", ["--help", "info truth.npz"])
def test_quick_commands_do_not_import_torch(line, files):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *line.split()]
    imports = subprocess.run(command, cwd=files, capture_output=True, text=True, check=True).stderr
    assert "prismlab.cli" in imports
    assert " torch" not in imports
