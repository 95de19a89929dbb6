from pathlib import Path

from evenspeak.corpus.dialogues import load_dialogues
from evenspeak.corpus.flattening import _schema_for, flatten
from evenspeak.io.tables import read_table, write_batches
from evenspeak.pipeline.job import run_job
from evenspeak.rounds._examples import chosen_turns
from evenspeak.text.lexicon import Lexicon


def main(
    dialogues: Path, choices: Path, lexicon: Path, examples: Path, form: str, context_words: int
) -> None:
    words, copy = Lexicon.from_tsv(lexicon), None if form == "plain" else form
    batches = flatten(load_dialogues(dialogues), words, context_words, "generated", copy=copy)
    write_batches(examples, _schema_for(dialogues), chosen_turns(batches, read_table(choices)))


run_job(main)
