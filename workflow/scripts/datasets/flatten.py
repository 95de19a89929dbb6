from pathlib import Path

from evenspeak.corpus._thinning import Thinning, thinned
from evenspeak.corpus.dialogues import load_dialogues
from evenspeak.corpus.flattening import _schema_for, flatten
from evenspeak.io.tables import write_batches
from evenspeak.pipeline.job import run_job
from evenspeak.text.lexicon import Lexicon


def main(
    dialogues: Path,
    lexicon: Path,
    examples: Path,
    source: str,
    form: str,
    context_words: int,
    thinning: Thinning,
    seed: int,
) -> None:
    words, copy = Lexicon.from_tsv(lexicon), None if form == "plain" else form
    batches = flatten(load_dialogues(dialogues), words, context_words, source, copy=copy)
    write_batches(examples, _schema_for(dialogues), thinned(batches, words, thinning, seed))


run_job(main)
