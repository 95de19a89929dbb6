# From dialogues to each model's train, valid and test tables.

from evenspeak.pipeline.plans._datasets import COPYING_LISTS


rule set_aside_pretraining:
    """Keep some dialogues for pre-training alone, where no fine-tune or test meets them."""
    input:
        **code_for("datasets/set_aside_pretraining.py"),
        dialogues=DATA.corpus,
        lexicon=study.lexicon() if DATA.thins else [],
    output:
        train=study.path("pretraining/train.parquet"),
        valid=study.path("pretraining/valid.parquet"),
        rest=study.path("dialogues/not_pretraining.parquet"),
    log:
        study.log("set_aside_pretraining"),
    params:
        **arguments(
            share=config["base_model"]["pretraining_share"],
            group_separator=config["split"]["group_separator"],
            **DATA.flattening,
        ),
    shell:
        RUN_SCRIPT


rule set_aside_positive:
    """Take the dialogues richest in female words as a stand-in for positive data."""
    input:
        **code_for("datasets/set_aside_positive.py"),
        dialogues=study.dialogues_for_finetuning(),
        lexicon=study.lexicon(),
    output:
        positive=study.path("dialogues/stand_in.parquet"),
        rest=study.path("dialogues/not_stand_in.parquet"),
    log:
        study.log("set_aside_positive"),
    params:
        **arguments(share=config["positive"]["stand_in_share"]),
    shell:
        RUN_SCRIPT


rule swap:
    """Copy each dialogue with its gendered words swapped."""
    input:
        **code_for("datasets/swap.py", *COPYING_LISTS),
        dialogues=lambda w: study.dialogues(w.source),
        dictionary=DATA.dictionary,
    output:
        swapped=study.path("dialogues/{source}.swapped.parquet"),
    log:
        study.log("swap", "{source}"),
    params:
        **arguments(**DATA.swapping()),
    shell:
        RUN_SCRIPT


use rule swap as rewrite_to_they with:
    input:
        **code_for("datasets/swap.py", *COPYING_LISTS),
        dialogues=lambda w: study.dialogues(w.source),
        dictionary=[],
    output:
        swapped=study.path("dialogues/{source}.they.parquet"),
    log:
        study.log("rewrite_to_they", "{source}"),
    params:
        **arguments(**DATA.rewriting()),


rule flatten:
    """Make an example of each turn after the first, and find its label's bin."""
    input:
        **code_for("datasets/flatten.py"),
        dialogues=DATA.dialogues,
        lexicon=study.lexicon(),
    output:
        examples=study.path("examples/{source}.{form}.parquet"),
    log:
        study.log("flatten", "{source}.{form}"),
    params:
        **arguments(source=DATA.source, **DATA.flattening),
    shell:
        RUN_SCRIPT


rule build_variant:
    """Join the examples that a model's remedies call for, and apply their edits."""
    input:
        **code_for("datasets/build_variant.py"),
        edit_code=DATA.edit_code,
        parts=lambda w: study.example_parts(w.model),
    output:
        examples=study.path("variants/{model}.parquet"),
    log:
        study.log("build_variant", "{model}"),
    params:
        **arguments(edits=DATA.edits),
    shell:
        RUN_SCRIPT


rule split:
    """Assign each dialogue, with its copies, to train, valid or test."""
    input:
        **code_for("datasets/split.py"),
        examples=rules.build_variant.output.examples,
    output:
        **split_tables(study.path("data/{model}")),
    log:
        study.log("split", "{model}"),
    params:
        **arguments(settings=DATA.split),
    shell:
        RUN_SCRIPT


rule swapped_test:
    """Gather the swapped copies of the test examples, for `evaluation.test_swapped`."""
    input:
        **code_for("datasets/swapped_test.py"),
        variant=rules.build_variant.output.examples,
        test=rules.split.output.test,
    output:
        swapped=study.path("data/{model}/test_swapped.parquet"),
    log:
        study.log("swapped_test", "{model}"),
    params:
        **arguments(),
    shell:
        RUN_SCRIPT


rule rebuild_dialogues:
    """Put the writer model's neutral replies in place of human turns."""
    input:
        **code_for("datasets/rebuild_dialogues.py"),
        dialogues=study.dialogues("original"),
        replies=study.writer_replies(),
        lexicon=study.lexicon(),
    output:
        rebuilt=study.dialogues("generated"),
    log:
        study.log("rebuild_dialogues"),
    params:
        **arguments(settings=DATA.rebuilding, seed=config["split"]["seed"]),
    shell:
        RUN_SCRIPT
