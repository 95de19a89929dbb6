"""Tiny studies for tests of the whole workflow."""

import json
import random
import re
from pathlib import Path

import yaml

from tests.forking import run_snakemake

PROJECT = Path(__file__).resolve().parents[1]

_PEOPLE = [
    "the queen",
    "the king",
    "my sister",
    "my brother",
    "the cook",
    "a stranger",
    "she",
    "he",
]
_DEEDS = ["rode to", "sang at", "slept in", "left", "guards", "found"]
_PLACES = ["the castle", "the river", "an inn", "the market", "the old mill"]
_TINY_TRAINING = {
    "learning_rate": 0.01,
    "batch_size": 16,
    "warmup_updates": 2,
    "max_updates": 12,
    "max_valid_examples": 32,
    "context_tokens": 24,
    "label_tokens": 16,
}


def made_up_dialogues(count=120, seed=0):
    """Return lists of utterances in which every bin occurs."""
    draw = random.Random(seed)

    def utterance():
        who = " and ".join(draw.sample(_PEOPLE, draw.choice([1, 1, 2])))
        return f"{who} {draw.choice(_DEEDS)} {draw.choice(_PLACES)}.".capitalize()

    return [[utterance() for _ in range(draw.randint(3, 6))] for _ in range(count)]


def write_corpus(path, count=120, seed=0):
    lines = [
        {
            "id": f"d{number}",
            "turns": [{"speaker": "AB"[i % 2], "text": t} for i, t in enumerate(turns)],
        }
        for number, turns in enumerate(made_up_dialogues(count, seed))
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def tiny_config(**changes):
    """Return a config for chats.jsonl. `changes` replace its top-level keys."""
    one_thread = {"threads": 1, "mem_mb": 1000, "runtime": 10}
    return {
        "study": "tiny",
        "corpus": {"path": "chats.jsonl", "name": "Made-up chats"},
        "positive": {"stand_in_share": 0.1},
        "split": {"test": 0.2},
        "base_model": {
            "architecture": {"width": 16, "heads": 2, "feed_forward": 32, "vocabulary": 400},
            "pretraining_share": 0.3,
            "pretraining": {**_TINY_TRAINING, "max_updates": 40},
        },
        "training": dict(_TINY_TRAINING),
        "decoding": {"max_tokens": 12},
        "resources": {job: dict(one_thread) for job in ("pretrain", "finetune", "generate")},
        **changes,
    }


def write_study(folder, config=None):
    """Put a corpus and study.yaml in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "chats.jsonl").exists():
        write_corpus(folder / "chats.jsonl")
    (folder / "study.yaml").write_text(yaml.safe_dump(config or tiny_config(), sort_keys=False))
    return folder


def snakemake(folder, *arguments, project=PROJECT, check=True, env=None, config="study.yaml"):
    """Run the workflow in `folder`. The result's stdout holds both streams."""
    command = [*map(str, arguments), "--snakefile", str(project / "Snakefile")]
    command += ["--configfile", str(config)] if config else []
    command += [] if {"--cores", "--profile"} & set(arguments) else ["--cores", "2"]
    done = run_snakemake(command, folder, env)
    assert not check or done.returncode == 0, done.stdout[-6000:]
    return done


def planned_jobs(folder, *arguments, **options):
    """Return the jobs of a dry run, as {(rule, (wildcard values))}."""
    return jobs_in(snakemake(folder, *arguments, "--dry-run", **options).stdout)


def jobs_in(text):
    jobs = set()
    for rule, body in re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)*)", text, re.MULTILINE):
        wildcards = re.search(r"^    wildcards: (.*)", body, re.MULTILINE)
        jobs.add((rule, tuple(re.findall(r"=([^,]*)", wildcards[1])) if wildcards else ()))
    return jobs
