# From the user's files to lexicons and tables of dialogues.

from evenspeak.pipeline.plans._datasets import DatasetPlan, without_corpus

DATA = DatasetPlan(study)


rule lexicon:
    """Keep the study's own copy of a lexicon, as word and gender."""
    input:
        **code_for("reading/lexicon.py"),
        source=lambda w: study.lexicon_source(w.name),
    output:
        lexicon=study.path("lexicons/{name}.tsv"),
    log:
        study.log("lexicon", "{name}"),
    wildcard_constraints:
        name=one_of(study.lexicons),
    params:
        **arguments(rows=DATA.lexicon_rows, input_checksums=DATA.lexicon_checksum),
    shell:
        RUN_SCRIPT


rule read_corpus:
    """Read the corpus, whatever its format, into one table of dialogues."""
    input:
        **code_for("reading/read_dialogues.py"),
        files=DATA.corpus or without_corpus,
    output:
        dialogues=study.path("dialogues/corpus.parquet"),
    log:
        study.log("read_corpus"),
    params:
        **arguments(settings=DATA.reading("corpus"), input_checksums=checksums(study, *DATA.corpus)),
    shell:
        RUN_SCRIPT


if DATA.positive:

    rule read_positive:
        """Read the positive data. A prefix keeps its ids apart from the corpus's."""
        input:
            **code_for("reading/read_dialogues.py"),
            files=DATA.positive,
        output:
            dialogues=study.path("dialogues/positive.parquet"),
        log:
            study.log("read_positive"),
        params:
            **arguments(
                settings=DATA.reading("positive"),
                prefix="positive:",
                input_checksums=checksums(study, DATA.positive),
            ),
        shell:
            RUN_SCRIPT
