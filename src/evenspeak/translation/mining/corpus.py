"""Build a corpus with as many sentences about women as about men, and write it."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from evenspeak.corpus.draws import draw
from evenspeak.errors import InputError
from evenspeak.storage.atomic import write_text
from evenspeak.text.lexicon import Gender
from evenspeak.translation.labelled import GENDERS
from evenspeak.translation.mining.alignment import Aligned
from evenspeak.translation.mining.biographies import Biography, Matched
from evenspeak.translation.mining.gender import states_gender, subject_of


class Segment(NamedTuple):
    doc_id: str
    gender: Gender
    topic: str | None
    aligned: Aligned


@dataclass(frozen=True)
class MinedCorpus:
    """`tally` counts what became of the documents and sentences, in words for a datasheet."""

    languages: list[str]
    segments: list[Segment]
    tally: dict[str, int]


def balance(segments: Sequence[Segment], seed: int) -> list[Segment]:
    """Drop the larger gender's surplus. Whole documents go, at random, and the end of one more."""
    counts = Counter(segment.gender for segment in segments)
    if not all(counts[gender] for gender in GENDERS):
        raise InputError(
            f"{counts['female']} aligned sentences are about women and {counts['male']} about men, "
            "so they cannot be balanced. Give biographies of both, or lower the thresholds."
        )
    order = sorted(range(len(segments)), key=lambda i: draw(seed, "balance", segments[i].doc_id))
    size = min(counts.values())
    kept = (i for g in GENDERS for i in [i for i in order if segments[i].gender == g][:size])
    return [segments[index] for index in sorted(kept)]


def mine(
    matched: Matched, align: Callable[[Sequence[Biography]], list[Aligned]], seed: int = 0
) -> MinedCorpus:
    """Label each person, align their biographies' sentences, and balance the result."""
    segments: list[Segment] = []
    unclear = inferred = barren = 0
    for versions in tqdm(matched.people, "Aligning", unit="person", disable=None):
        if not (gender := subject_of(versions)):
            unclear += 1
            continue
        topic = next(filter(None, (version.topic for version in versions)), None)
        found = align(versions)
        inferred, barren = inferred + (not states_gender(versions)), barren + (not found)
        segments += (Segment(versions[0].id, gender, topic, aligned) for aligned in found)
    kept = balance(segments, seed)
    tally = {
        "Repeated documents, left out": matched.repeated,
        "People who are not in every language, left out": matched.unmatched,
        "People in every language": len(matched.people),
        "Of these, with an unclear or other gender, left out": unclear,
        "Of these, labelled by their pronouns": inferred,
        "Of these, with no aligned sentence": barren,
        "Aligned sentences": len(segments),
        "Of these, left out for balance": len(segments) - len(kept),
    }
    return MinedCorpus(matched.languages, kept, tally)


def check_output(folder: Path, sources: Sequence[Path]) -> None:
    """Refuse a folder in which the corpus would replace a source, or be read as one next time."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder for the corpus and its datasheet.")
    for source in sources:
        at_risk = source.parent if source.name.startswith("corpus.") else source
        if at_risk.resolve() == folder.resolve():
            raise InputError(f"The corpus would be written over {source}. Name another folder.")


def write_corpus(corpus: MinedCorpus, folder: Path) -> None:
    """Write corpus.jsonl, and the same sentences line by line in corpus.<language>.txt."""
    records = (
        {"doc_id": s.doc_id, "gender": s.gender, "topic": s.topic, "margin": s.aligned.margin}
        | dict(zip(corpus.languages, s.aligned.sentences, strict=True))
        for s in corpus.segments
    )
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    write_text(folder / "corpus.jsonl", "".join(lines))
    for index, language in enumerate(corpus.languages):
        lines = (segment.aligned.sentences[index] + "\n" for segment in corpus.segments)
        write_text(folder / f"corpus.{language}.txt", "".join(lines))
