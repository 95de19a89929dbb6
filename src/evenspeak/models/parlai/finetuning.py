"""Fine-tune through ParlAI's own training loop, into the checkpoint that our engine writes."""

import json
import logging
import math
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from parlai.scripts.train_model import TrainLoop, load_eval_worlds, set_seed

from evenspeak.errors import InputError
from evenspeak.io.atomic import atomic_folder, write_text
from evenspeak.io.resume import _discard_other_work
from evenspeak.io.tables import open_table
from evenspeak.models.parlai.agent import parlai_options
from evenspeak.models.parlai.export import load_for_parlai, write_parlai_files
from evenspeak.models.parlai.limits import device_options, refuse
from evenspeak.models.parlai.teacher import teacher_options
from evenspeak.models.parlai.weights import copy_from_parlai
from evenspeak.models.runtime.job import Workplace
from evenspeak.models.runtime.progress import progress_bar
from evenspeak.models.training._notices import report_validation
from evenspeak.models.training.finetuning import Finetune, describe
from evenspeak.models.training.settings import TrainingSettings

log = logging.getLogger(__name__)

# ParlAI has no constant schedule after a warm-up. With this gamma, its invsqrt schedule is constant
# to nine digits.
_NO_DECAY = 10**15


def _training_faults(settings: TrainingSettings) -> Iterator[str]:
    if settings.balance_bins:
        yield "training.balance_bins: ParlAI draws all examples alike. Set it to 0."
    if settings.lora_rank:
        yield "training.lora_rank: ParlAI has no LoRA. Set it to 0."
    if settings.compile:
        yield "training.compile: ParlAI's update cannot be compiled. Set it to false."


def training_options(settings: TrainingSettings, total: int, positions: int) -> dict[str, Any]:
    """Return ParlAI's options for `total` updates under these settings."""
    return {
        "datatype": "train",
        "batchsize": settings.batch_size,
        "optimizer": "mem_eff_adam",
        "learningrate": settings.learning_rate,
        "gradient_clip": settings.clip,
        "dropout": settings.dropout,
        "lr_scheduler": "linear" if settings.schedule == "linear" else "invsqrt",
        "warmup_updates": settings.warmup_updates,
        "invsqrt_lr_decay_gamma": (
            settings.decay_gamma if settings.schedule == "invsqrt" else _NO_DECAY
        ),
        # One more than is needed: at its own limit ParlAI stops without a last validation.
        "max_train_steps": max(total, settings.warmup_updates) + 1,
        "text_truncate": min(settings.context_tokens, positions),
        "label_truncate": min(settings.label_tokens, positions),
        "skip_generation": True,
    }


def _diverged(update: int) -> InputError:
    return InputError(
        f"The loss stopped being finite by update {update}, so training stopped. "
        "Lower `learning_rate` or raise `warmup_updates`."
    )


class _Loop(TrainLoop):  # type: ignore[misc]
    """ParlAI's loop, with a progress bar, a last validation, and a stop at a NaN loss."""

    def __init__(self, opt: Any, total: int, name: str) -> None:
        super().__init__(opt)
        self.total = total
        self.after_validation: Callable[[], None] = lambda: None
        self.bar = progress_bar(name, total, "update", self._train_steps)
        if self.valid_reports:
            # ParlAI does not restore these on resuming, and could then overwrite its best model.
            self.saved, self._last_valid_steps = True, self.valid_reports[-1]["train_steps"]

    def _get_time(self, world: Any) -> Any:
        # ParlAI calls this once after each update.
        self.bar.update()
        if self._train_steps >= self.total:
            self.val_every_n_steps = 1
        return super()._get_time(world)

    def log(self) -> None:
        if not math.isfinite(super().log()["loss"].value()):
            raise _diverged(self._train_steps)

    def validate(self) -> bool:
        out_of_patience = super().validate()
        if not math.isfinite(self.valid_reports[-1]["ppl"]):
            raise _diverged(self._train_steps)
        self.after_validation()
        return bool(out_of_patience or self._train_steps >= self.total)

    def perplexity(self) -> float:
        worlds = load_eval_worlds(self.agent, self.opt, "valid")
        perplexity = float(self._run_eval(worlds, self.opt, "valid")["ppl"].value())
        self.world.reset_metrics()
        return perplexity

    def run(self) -> None:
        """Train until the limit or patience ends it. `agent` is then the best model."""
        try:
            with self.bar:
                for _ in self.train_steps():
                    pass
        except OverflowError as error:
            raise _diverged(self._train_steps) from error
        # After resuming, ParlAI ends by loading its latest checkpoint instead.
        self.agent.load(self.opt["model_file"])


def _history(loop: _Loop, base_perplexity: float, per_epoch: int) -> list[dict[str, Any]]:
    start = {"update": 0, "epoch": 0, "train_loss": None, "learning_rate": 0, "seconds": 0}
    rows: list[dict[str, Any]] = [{**start, "valid_perplexity": base_perplexity, "best": False}]
    best = min(loop.valid_reports, key=lambda report: report["ppl"])
    for report in loop.valid_reports:
        since, update = rows[-1]["update"], report["train_steps"]
        logs = [r for r in loop.train_reports if since < r["train_steps"] <= update]
        rows.append(
            {
                "update": update,
                "epoch": update / per_epoch,
                "train_loss": sum(r["loss"] * r["exs"] for r in logs) / sum(r["exs"] for r in logs),
                "valid_perplexity": report["ppl"],
                "learning_rate": logs[-1]["lr"],
                "seconds": report["train_time"],
                "best": report is best,
            }
        )
    return rows


def _base_perplexity(loop: _Loop, note: Path) -> float:
    # Saved to a file, since a resumed job no longer has the base model's weights.
    if not note.exists():
        write_text(note, json.dumps(loop.perplexity()))
    return float(json.loads(note.read_text()))


def finetune_with_parlai(task: Finetune, place: Workplace) -> None:
    """Run `task` through ParlAI, from its last checkpoint if there is one."""
    settings = task.settings
    refuse(_training_faults(settings))
    if len(place.devices) > 1:
        refuse(["resources.finetune.gpu: this engine trains on one GPU. Set it to 1."])
    model = load_for_parlai(task.base)
    device = device_options(place.devices[0], settings.precision, model.shape.vocabulary)
    per_epoch = math.ceil(open_table(task.train).metadata.num_rows / settings.batch_size)
    total = settings.total_updates(per_epoch)
    options = {
        **write_parlai_files(model, place.folder / "base", task.base),
        **training_options(settings, total, model.positions),
        **device,
        "model_file": str(place.folder.absolute() / "model"),
        "validation_metric": "ppl",
        "validation_cutoff": 0,
        "validation_every_n_steps": max(1, round(settings.validate_every * per_epoch)),
        "validation_patience": settings.patience,
        "save_after_valid": True,
        "save_every_n_secs": 60 * place.checkpoint_minutes,
    }
    opt = parlai_options(**options)
    # On resuming, ParlAI's saved options override all but these. The GPU may have changed.
    opt.update(
        teacher_options(task.train, task.valid, settings.max_valid_examples), override=device
    )
    loop = _Loop(opt, total, place.name)
    base_perplexity = _base_perplexity(loop, place.folder / "base_perplexity.json")
    loop.after_validation = lambda: report_validation(
        place.name, _history(loop, base_perplexity, per_epoch), settings
    )
    if loop.parleys:
        log.info("Resuming %s from update %d.", place.name, loop.parleys)
    # ParlAI saves no random state, so a resumed job would otherwise see the first batches again.
    set_seed(zlib.crc32(f"{task.seed} {loop.parleys}".encode()))
    _discard_other_work(place.folder)
    loop.run()

    copy_from_parlai(loop.agent.model, model)
    model.set_dropout(settings.dropout)
    with atomic_folder(task.checkpoint) as folder:
        model.save(folder)
        describe(
            folder,
            task,
            _history(loop, base_perplexity, per_epoch),
            engine="parlai",
            parameters=sum(weight.numel() for weight in model.parameters()),
            precision="fp16" if device["fp16"] else "fp32",
        )
