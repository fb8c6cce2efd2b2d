"""Training LSST, with validation-chosen weights and exact resuming."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from prismlab.cassi.batches import RANDOM_MASK_OPEN, Batches
from prismlab.cassi.estimate import INPUT_SCALING, estimate_cube
from prismlab.cassi.loss import LOSSES
from prismlab.cassi.lsst import LSST, Architecture
from prismlab.cassi.mask_traits import MaskTraits, trait_ranges
from prismlab.cassi.methods import Method
from prismlab.cassi.operator import Operator, check_dispersion
from prismlab.cassi.optimiser import Optimiser
from prismlab.cassi.recipe import Recipe
from prismlab.cassi.simulate import fit_to_mask, random_mask
from prismlab.cassi.training_data import TrainingData
from prismlab.cassi.workers import Workers, is_lead, joined_workers
from prismlab.checkpoint import Checkpoint, load_tensors, save_tensors
from prismlab.cube import Cube
from prismlab.errors import PrismlabError
from prismlab.metrics import psnr_by_band
from prismlab.paths import PathLike
from prismlab.progress import Progress, silent
from prismlab.runtime import Runtime, choose_runtime

SAVE_EVERY_SECONDS = 60
STATE_KIND = "training state"
VALIDATION_SIDE = 256


@dataclass
class Run:
    """Where a run stands. `seconds` is the time in training steps, which the budget counts."""

    step: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    finished: bool = False
    history: list[dict[str, float]] = field(default_factory=list)

    @property
    def best_psnr(self) -> float | None:
        return max((entry["validation_psnr"] for entry in self.history), default=None)


def train(
    data: TrainingData,
    output: PathLike,
    recipe: Recipe,
    architecture: Architecture = Architecture(),
    *,
    resume: bool = False,
    device: str = "auto",
    precision: str = "auto",
    progress: Progress = silent,
    should_stop: Callable[[], bool] = lambda: False,
) -> Run:
    """Train, keeping the weights with the best validation PSNR in `output`.

    An unfinished run leaves its state beside `output`; `resume` takes it up as if it had never
    stopped. Only the budget may differ from the first call's. Under `torchrun` each process
    adds a batch of its own to every step.
    """
    output = Path(output)
    check_output(output, resume)
    check_dispersion(data.bands, data.step, "right")
    runtime = choose_runtime(device, precision)
    with joined_workers() as workers:
        trainer = Trainer(data, recipe, architecture, runtime, output, workers)
        if resume:
            trainer.restore_state()
        run, saved_at = trainer.run, time.monotonic()
        while not run.finished:
            loss = trainer.take_step()
            done = recipe.share_done(run.step, run.seconds)
            run.finished = done == 1
            stopping = workers.totals(should_stop())[0] > 0
            if is_lead():
                is_due = done * recipe.validations >= len(run.history) + 1
                if is_due or run.finished:
                    trainer.validate()
                if run.finished:
                    trainer.finish()
                elif is_due or stopping or time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
                    trainer.save_state()
                    saved_at = time.monotonic()
                best = "" if run.best_psnr is None else f", best validation {run.best_psnr:.2f} dB"
                progress(done, f"step {run.step}, loss {loss:.4f}{best}")
            if stopping:
                break
    return run


def state_path(output: Path) -> Path:
    return output.with_name(output.name + ".resume")


def check_output(output: Path, resume: bool) -> None:
    """Hours of earlier training are never written over."""
    has_state = state_path(output).exists()
    if resume and not has_state:
        raise PrismlabError(f"There is no unfinished run of {output} to resume.")
    if not resume and has_state:
        raise PrismlabError(f"{output} has an unfinished run. Resume it, or choose another output.")
    if not resume and output.exists():
        raise PrismlabError(f"{output} exists already. Remove it, or choose another output.")


class Trainer:
    """The network, optimiser and files of one run."""

    def __init__(
        self,
        data: TrainingData,
        recipe: Recipe,
        architecture: Architecture,
        runtime: Runtime,
        output: Path,
        workers: Workers,
    ) -> None:
        images = [*data.train.values(), *data.masks]
        height, width = (min(recipe.crop[a], *(image.shape[a] for image in images)) for a in (0, 1))
        self.recipe = replace(recipe, crop=(height, width))
        self.data, self.runtime, self.output = data, runtime, output
        self.workers = workers
        self.description = data.describe()
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.seed)
            self.network = LSST(replace(architecture, bands=data.bands)).to(runtime.device)
        if recipe.batch_is_one_scene:
            self.network.treat_batch_as_one_scene()
        self.optimiser = Optimiser(self.network, recipe)
        # MPS lacks some of the operations that make a batch.
        source = runtime.device if runtime.device.type == "cuda" else torch.device("cpu")
        scenes = [scene.to(source) for scene in data.train.values()]
        self.batches = Batches(scenes, data.masks, data.step, self.recipe)
        self.run = Run()

    def take_step(self) -> float:
        run, workers = self.run, self.workers
        started, cpu_started = time.perf_counter(), time.process_time()
        operator, measurements, cubes = self.batches[run.step * workers.count + workers.rank]
        device = self.runtime.device
        operator, measurements, cubes = (
            operator.to(device),
            measurements.to(device),
            cubes.to(device),
        )
        estimates = estimate_cube(
            self.network, operator, measurements, self.runtime.dtype, self.recipe.batch_is_one_scene
        )
        loss = LOSSES[self.recipe.loss](estimates, cubes)
        torch.autograd.backward(loss)
        workers.average_gradients(self.network.parameters())
        done = self.recipe.share_done(run.step, run.seconds)
        if not self.optimiser.step(self.recipe.rate_factor(done)):
            kept = f"The best weights so far are in {self.output}." if run.history else ""
            raise PrismlabError(f"The loss is not finite at step {run.step + 1}. {kept}".strip())
        total_loss, seconds, cpu_seconds = workers.totals(
            loss.item(), time.perf_counter() - started, time.process_time() - cpu_started
        )
        run.step += 1
        run.seconds += seconds / workers.count
        run.cpu_seconds += cpu_seconds
        return total_loss / workers.count

    def validate(self) -> None:
        """Score the held-out scenes through the first mask, and keep the weights if the best."""
        masks = self.data.masks
        pattern = masks[0].numpy() if masks else random_mask(VALIDATION_SIDE, VALIDATION_SIDE)
        method = Method("validation", self.runtime, network=self.network)
        total = 0.0
        for scene in self.data.validation.values():
            truth, mask = fit_to_mask(Cube(scene.float().numpy()), pattern)
            operator = Operator(torch.tensor(mask), truth.bands, self.data.step)
            measurement = operator(torch.from_numpy(truth.values))
            estimate = method.run(
                operator.to(self.runtime.device), measurement.to(self.runtime.device)
            )
            total += psnr_by_band(estimate.cpu().numpy().clip(0, 1), truth.values).mean()
        psnr, run = float(total / len(self.data.validation)), self.run
        is_best = run.best_psnr is None or psnr > run.best_psnr
        run.history.append({"step": run.step, "seconds": run.seconds, "validation_psnr": psnr})
        if is_best:
            self._checkpoint(psnr).save(self.output)

    def finish(self) -> None:
        """Charge the kept weights with the whole run, and drop the state for resuming."""
        best = Checkpoint.load(self.output)
        replace(best, training=best.training | self._cost()).save(self.output)
        state_path(self.output).unlink(missing_ok=True)

    def save_state(self) -> None:
        tensors = self.network.state_dict() | self.optimiser.state()
        facts = {"run": asdict(self.run), "settings": self._settings()}
        save_tensors(state_path(self.output), STATE_KIND, tensors, facts)

    def restore_state(self) -> None:
        tensors, facts = load_tensors(state_path(self.output), STATE_KIND)
        settings = json.loads(json.dumps(self._settings()))
        if changed := [key for key in settings if settings[key] != facts["settings"].get(key)]:
            raise PrismlabError(f"Cannot resume, as these have changed: {', '.join(changed)}.")
        self.network.load_state_dict(
            {name: tensors.pop(name) for name in self.network.state_dict()}
        )
        self.optimiser.restore(tensors)
        self.run = Run(**facts["run"])

    def _settings(self) -> dict[str, Any]:
        fixed = {k: v for k, v in asdict(self.recipe).items() if k not in ("steps", "minutes")}
        camera = {"data": self.description["sha256"], "step": self.data.step}
        return fixed | asdict(self.network.architecture) | camera | {"workers": self.workers.count}

    def _cost(self) -> dict[str, Any]:
        return {
            "steps": self.run.step,
            "seconds": self.run.seconds,
            "cpu_seconds": self.run.cpu_seconds,
            "workers": self.workers.count,
            "hardware": self.runtime.hardware,
            "precision": self.runtime.precision,
            "history": self.run.history,
        }

    def _checkpoint(self, validation_psnr: float) -> Checkpoint:
        traits = [MaskTraits.of(mask) for mask in self.data.masks]
        if self.recipe.random_mask_share or not traits:
            traits += [MaskTraits(share, grain=0, band_spread=0) for share in RANDOM_MASK_OPEN]
        return Checkpoint(
            weights=self.network.state_dict(),
            architecture=asdict(self.network.architecture),
            wavelengths=self.data.wavelengths,
            step=self.data.step,
            input_scaling=INPUT_SCALING,
            training={
                "data": self.description,
                "mask_traits": trait_ranges(traits),
                "recipe": asdict(self.recipe),
                "chosen_step": self.run.step,
                **self._cost(),
            },
            scores={"validation_psnr": validation_psnr},
        )
