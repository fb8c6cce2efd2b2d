"""The network, optimiser and files of one training run."""

import json
import time
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from prismlab.cassi import random_rigs
from prismlab.cassi.batches import Batch, Batches
from prismlab.cassi.blocks import LSSTB
from prismlab.cassi.estimate import INPUT_SCALING, estimate_cube
from prismlab.cassi.gradients import Gradients
from prismlab.cassi.loss import LOSSES
from prismlab.cassi.lsst import LSST, Architecture
from prismlab.cassi.mask_traits import trait_ranges
from prismlab.cassi.methods import Method
from prismlab.cassi.networks import Design, Network, grow, make_network
from prismlab.cassi.operator import Operator
from prismlab.cassi.optimiser import Optimiser
from prismlab.cassi.recipe import Recipe
from prismlab.cassi.simulate import fit_to_mask, random_mask
from prismlab.cassi.snapshot import Snapshots
from prismlab.cassi.training_data import TrainingData
from prismlab.cassi.unfolded import Stage
from prismlab.cassi.workers import Workers
from prismlab.checkpoint import COST_KEYS, Checkpoint, load_tensors, save_tensors
from prismlab.cube import assumed_wavelengths
from prismlab.errors import PrismlabError
from prismlab.metrics import psnr_by_band
from prismlab.runtime import Runtime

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
    # The weights that the run started from, their score on its validation scenes, and their cost.
    start: dict[str, Any] | None = None

    @property
    def best_psnr(self) -> float | None:
        return max((entry["validation_psnr"] for entry in self.history), default=None)

    def verdict(self) -> str:
        text = f"{self.best_psnr:.2f} dB on validation, after {self.step} steps."
        if self.start:
            text += f" {self.start['name']} scores {self.start['validation_psnr']:.2f} dB there."
        return text


def state_path(output: Path) -> Path:
    return output.with_name(output.name + ".resume")


class Trainer:
    def __init__(
        self,
        data: TrainingData,
        recipe: Recipe,
        design: Design,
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
        if isinstance(design, Architecture):
            if recipe.random_rig_share:
                raise PrismlabError("Only lsst-u can be trained on cameras of many band counts.")
            design = replace(design, bands=data.bands)
        if recipe.random_rig_share and not (data.scene_wavelengths or data.wavelengths):
            raise PrismlabError("Training for any camera needs the scenes' wavelengths.")
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.seed)
            self.network: Network = make_network(design).to(runtime.device)
        if recipe.batch_is_one_scene and isinstance(self.network, LSST):
            self.network.treat_batch_as_one_scene()
        self.optimiser = Optimiser(self.network, recipe)
        self.gradients = Gradients(self.network, self._loss)
        is_cuda = runtime.device.type == "cuda"
        # MPS lacks some of the operations that make a batch.
        self.batches = Batches(
            data, self.recipe, runtime.device if is_cuda else torch.device("cpu")
        )
        self.batch_stream = torch.cuda.Stream() if is_cuda else None
        self.next_batch: Batch | None = None
        self.mask_traits = trait_ranges(self.batches.mask_traits())
        self.is_compiled = False
        self.run = Run()

    def start_from(self, method: Method) -> None:
        if method.network is None or method.checkpoint is None:
            raise PrismlabError(f"{method.name} has no weights to start from.")
        grow(self.network, method.network)
        earlier = method.checkpoint.training
        self.run.start = {"name": method.name, "validation_psnr": self._score(method.network)}
        self.run.start |= {key: earlier.get(key) for key in COST_KEYS}

    def compile(self) -> None:
        """Fuse the kernels of the parts that repeat. It takes a minute, and pays on a GPU."""
        part = LSSTB if isinstance(self.network, LSST) else Stage
        for module in self.network.modules():
            if isinstance(module, part):
                module.compile(dynamic=False)
        self.is_compiled = True

    def take_step(self) -> float:
        run, workers = self.run, self.workers
        batch = self.next_batch or self._batch(run.step)
        self.gradients.prepare(batch)
        started, cpu_started = time.perf_counter(), time.process_time()
        loss = self.gradients(batch)
        workers.average_gradients(self.network.parameters())
        done = self.recipe.share_done(run.step, run.seconds)
        norm = self.optimiser.step(self.recipe.rate_factor(done))
        self.next_batch = self._batch(run.step + 1)
        if not norm.isfinite():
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
        """Score the held-out scenes, and keep the weights if they are the best."""
        psnr, run = self._score(self.network), self.run
        if not run.history:
            self.save_state()  # Weights are never on disk without a state to resume from.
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
        # A setting that the state does not name had its default.
        stored = asdict(Recipe(steps=1)) | facts["settings"]
        if changed := [key for key in settings if settings[key] != stored.get(key)]:
            raise PrismlabError(f"Cannot resume, as these have changed: {', '.join(changed)}.")
        self.network.load_state_dict(
            {name: tensors.pop(name) for name in self.network.state_dict()}
        )
        self.optimiser.restore(tensors)
        self.run = Run(**facts["run"])

    def _batch(self, step: int) -> Batch:
        """On CUDA it is made on a stream of its own, while the step before is still running."""
        stream = self.batch_stream
        with nullcontext() if stream is None else torch.cuda.stream(stream):
            batch = self.batches[step * self.workers.count + self.workers.rank]
        if stream is not None:
            stream.synchronize()
        return batch.to(self.runtime.device)

    def _loss(self, batch: Batch) -> Tensor:
        one_scene = self.recipe.batch_is_one_scene
        estimates = estimate_cube(self.network, batch.snapshots, self.runtime.dtype, one_scene)
        return LOSSES[self.recipe.loss](estimates, batch.cubes)

    def _score(self, network: Network) -> float:
        """Mean PSNR of the held-out scenes, without noise, through the first mask."""
        masks = self.data.masks
        pattern = masks[0].numpy() if masks else random_mask(VALIDATION_SIDE, VALIDATION_SIDE)
        method = Method("validation", self.runtime, network=network)
        total = 0.0
        for scene in self.data.validation_cubes():
            truth, mask = fit_to_mask(scene, pattern)
            operator = Operator(torch.tensor(mask), truth.bands, self.data.step)
            measurement = operator(torch.from_numpy(truth.values))
            snapshot = Snapshots.of(operator, measurement, truth.wavelengths)
            with torch.compiler.set_stance("force_eager") if self.is_compiled else nullcontext():
                estimate = method.run(snapshot.to(self.runtime.device))
            total += psnr_by_band(estimate.cpu().numpy().clip(0, 1), truth.values).mean()
        return float(total / len(self.data.validation))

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

    def _rigs(self) -> dict[str, Any] | None:
        if not self.recipe.random_rig_share:
            return None
        counts, stored = random_rigs.BAND_COUNTS, self.batches.stored
        return {
            "bands": [min(counts), max(counts)],
            "steps": list(random_rigs.STEPS),
            "wavelengths_nm": [float(stored.min()), float(stored.max())],
        }

    def _checkpoint(self, validation_psnr: float) -> Checkpoint:
        wavelengths = self.data.wavelengths
        if not isinstance(self.network, LSST):
            wavelengths = wavelengths or assumed_wavelengths(self.data.bands)
        return Checkpoint(
            weights=self.network.state_dict(),
            architecture=asdict(self.network.architecture),
            wavelengths=wavelengths,
            step=self.data.step,
            input_scaling=INPUT_SCALING,
            training={
                "data": self.description,
                "mask_traits": self.mask_traits,
                "rigs": self._rigs(),
                "recipe": asdict(self.recipe),
                "start": self.run.start,
                "chosen_step": self.run.step,
                **self._cost(),
            },
            scores={"validation_psnr": validation_psnr},
        )
