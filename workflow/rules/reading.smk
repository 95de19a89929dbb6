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
        files=DATA.files.get("corpus", without_corpus),
    output:
        dialogues=study.path("dialogues/corpus.parquet"),
    log:
        study.log("read_corpus"),
    params:
        **DATA.reading("corpus"),
    shell:
        RUN_SCRIPT


if "positive" in DATA.files:

    use rule read_corpus as read_positive with:
        input:
            **code_for("reading/read_dialogues.py"),
            files=DATA.files["positive"],
        output:
            dialogues=DATA.tables["positive"],
        log:
            study.log("read_positive"),
        params:
            **DATA.reading("positive"),


if "test_corpus" in DATA.files:

    use rule read_corpus as read_test_corpus with:
        input:
            **code_for("reading/read_dialogues.py"),
            files=DATA.files["test_corpus"],
        output:
            dialogues=DATA.tables["test_corpus"],
        log:
            study.log("read_test_corpus"),
        params:
            **DATA.reading("test_corpus"),


rule sample:
    """Draw some of the dialogues that were read, for a smaller study."""
    input:
        **code_for("reading/sample.py"),
        whole=study.path("dialogues/{section}.parquet"),
    output:
        sample=study.path("dialogues/{section}.sample.parquet"),
    log:
        study.log("sample", "{section}"),
    wildcard_constraints:
        section=one_of(DATA.files),
    params:
        **arguments(size=DATA.sample_size, seed=config["split"]["seed"]),
    shell:
        RUN_SCRIPT


rule check_data:
    """Print the data's sizes beside the expected ones. No other job depends on it."""
    input:
        **code_for("reading/check_data.py"),
        tables=DATA.tables.values(),
    output:
        text=study.path("data_check.txt"),
    log:
        study.log("check_data"),
    # So that a wrong file shows before any training.
    priority: 1
    params:
        **arguments(expected=DATA.expected(), split=DATA.split),
    shell:
        RUN_SCRIPT


STUDY_OUTPUTS += DATA.checked()
