"""What the compiled update would have to record over one epoch. This needs no GPU."""

from itertools import islice
from pathlib import Path

import torch
from engine_workload import PAPER_TRAINING

from evenspeak.models.loading import load_model
from evenspeak.models.training._fixed_loss import Parts, fixed_loss
from evenspeak.models.training._shapes import Shapes, tokens_in
from evenspeak.models.training.data import Dataset, batches, load_dataset, updates_per_epoch

# About as many as LIGHT's training split has. The workload's examples are repeated to fill it.
_EPOCH_EXAMPLES = 84_000


def describe_graphs(folder: Path) -> dict[str, float]:
    model = load_model(folder / "ours").train()
    model.set_dropout(PAPER_TRAINING.dropout)
    data = load_dataset(model, folder / "examples.parquet", PAPER_TRAINING)
    copies = _EPOCH_EXAMPLES // len(data.examples)
    data = Dataset(data.examples * copies, data.bins * copies)
    epoch = list(islice(batches(data, PAPER_TRAINING, 0), updates_per_epoch(data, PAPER_TRAINING)))
    shapes = Shapes.plan(data.examples, PAPER_TRAINING.batch_size)
    padded = [shapes.fit(batch) for batch in epoch]
    real = sum(sum(tokens_in(batch)) for batch in epoch)

    # The whole loss is traced as one function, which covers each part that training compiles.
    shape, batch = min(zip(padded, epoch, strict=True), key=lambda pair: pair[0])
    inputs = shapes.unpack(torch.from_numpy(shapes.pack(batch, shape)), shape)
    traced = torch._dynamo.explain(fixed_loss)(Parts(), model, *inputs)
    return {
        "graph_breaks": traced.graph_break_count,
        "shapes": len(set(padded)),
        "pct_padding": 100 * (1 - real / sum(map(sum, padded))),
        "batches": len(epoch),
    }
