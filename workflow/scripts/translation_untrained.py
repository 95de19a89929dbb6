from pathlib import Path

from evenspeak.models.layers import Architecture
from evenspeak.models.training.pretraining import save_untrained
from evenspeak.pipeline.job import run_job
from evenspeak.translation.splitting import load_pairs
from evenspeak.translation.untrained import new_translator


def main(pairs: Path, checkpoint: Path, shape: Architecture, seed: int) -> None:
    save_untrained(new_translator(load_pairs(pairs), shape, seed), checkpoint)


run_job(main)
