"""Training, with validation-chosen weights and exact resuming."""

import time
from collections.abc import Callable
from pathlib import Path

from prismlab.cassi.lsst import Architecture
from prismlab.cassi.methods import load_method
from prismlab.cassi.networks import Design
from prismlab.cassi.operator import check_dispersion
from prismlab.cassi.recipe import Recipe
from prismlab.cassi.trainer import Run, Trainer, state_path
from prismlab.cassi.training_data import TrainingData
from prismlab.cassi.workers import is_lead, joined_workers
from prismlab.errors import PrismlabError
from prismlab.paths import PathLike
from prismlab.progress import Progress, silent
from prismlab.runtime import choose_runtime

SAVE_EVERY_SECONDS = 60


def train(
    data: TrainingData,
    output: PathLike,
    recipe: Recipe,
    architecture: Design = Architecture(),
    *,
    start: PathLike | None = None,
    resume: bool = False,
    compiled: bool = False,
    device: str = "auto",
    precision: str = "auto",
    progress: Progress = silent,
    should_stop: Callable[[], bool] = lambda: False,
) -> Run:
    """Train, keeping the weights with the best validation PSNR in `output`.

    `start` names weights to begin from, of the same model or a smaller one.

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
        elif start is not None:
            trainer.start_from(load_method(start, runtime))
        if compiled:
            trainer.compile()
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


def check_output(output: Path, resume: bool) -> None:
    """Hours of earlier training are never written over."""
    has_state = state_path(output).exists()
    if resume and not has_state:
        raise PrismlabError(f"There is no unfinished run of {output} to resume.")
    if not resume and has_state:
        raise PrismlabError(f"{output} has an unfinished run. Resume it, or choose another output.")
    if not resume and output.exists():
        raise PrismlabError(f"{output} exists already. Remove it, or choose another output.")
