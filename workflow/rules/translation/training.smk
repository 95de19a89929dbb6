# Translators from English to Spanish: their corpus, their vectors and their training.

from evenspeak.pipeline.plans._datasets import SWAP_LISTS
from evenspeak.pipeline.plans.translation import (
    FRAMES,
    GENDER_WORDS,
    OCCUPATIONS,
    SPANISH,
    TranslationPlan,
)

TEST_FRAMES = "resources/translation/test_frames.txt"

mt = plan_or_exit(TranslationPlan, study)

# As in sources.smk, no rule claims an archive that is in place.
if not mt.config["corpus"]["path"] and not Path(mt.archive).exists():

    use rule download as download_tatoeba with:
        output:
            file=mt.archive,
        log:
            mt.log("download"),
        params:
            **arguments(url=mt.config["corpus"]["url"], sha256=mt.config["corpus"]["sha256"]),


use rule extract as extract_tatoeba with:
    input:
        **code_for("sources/extract.py"),
        archive=mt.archive,
    output:
        file=mt.path("sources/{member}"),
    log:
        mt.log("extract", "{member}"),


rule split_pairs:
    """Read the parallel corpus, and split it by English sentence."""
    input:
        **code_for("translation/split_pairs.py"),
        files=mt.corpus(),
        gender_test=mt.files("gender_test"),
        winomt=mt.files("winomt"),
    output:
        **split_tables(mt.path("pairs")),
    log:
        mt.log("split"),
    params:
        **arguments(
            settings=mt.config["split"],
            input_checksums=checksums(
                study, *mt.corpus(), *mt.files("gender_test"), *mt.files("winomt")
            ),
        ),
    shell:
        RUN_SCRIPT


rule original_pairs:
    """Write the pairs, as they are, as examples."""
    input:
        **code_for("translation/original_pairs.py"),
        pairs=[rules.split_pairs.output.train, rules.split_pairs.output.valid],
    output:
        examples=[mt.path(f"data/original/{split}.parquet") for split in SPLITS[:2]],
    log:
        mt.log("data", "original"),
    params:
        **arguments(),
    shell:
        RUN_SCRIPT


rule mix_pairs:
    """Mix the pairs with a remedy's: tagged, balanced, counterfactual or framed."""
    input:
        **code_for(
            "translation/mix_pairs.py", SPANISH, FRAMES, TEST_FRAMES, OCCUPATIONS, *SWAP_LISTS
        ),
        pairs=rules.original_pairs.input.pairs,
        lexicon=study.lexicon(),
        balanced_corpus=lambda w: mt.given_pairs(w.data),
        gender_test=mt.files("gender_test"),
        winomt=mt.files("winomt"),
    output:
        examples=[mt.path(f"data/{{data}}/{split}.parquet") for split in SPLITS[:2]],
    log:
        mt.log("data", "{data}"),
    wildcard_constraints:
        data="speaker_tags|balanced|counterfactual|skewed_frames",
    params:
        **arguments(
            settings=mt.config["split"],
            input_checksums=lambda w: content_of(study, *mt.given_pairs(w.data)),
        ),
    shell:
        RUN_SCRIPT


rule new_translator:
    """Learn a vocabulary from the training pairs, and draw random weights."""
    input:
        **code_for("translation/new_translator.py"),
        pairs=rules.split_pairs.output.train,
    output:
        checkpoint=directory(mt.path("untrained/none/seed{seed}")),
    log:
        mt.log("untrained", "none", "seed{seed}"),
    params:
        **arguments(shape=mt.config["architecture"]),
    shell:
        RUN_SCRIPT


rule start_from_vectors:
    """Train GloVe on the training pairs, debias it if asked, and put it in the embedding."""
    input:
        **code_for("translation/start_from_vectors.py", SPANISH, *GENDER_WORDS),
        base=rules.new_translator.output.checkpoint,
        pairs=rules.split_pairs.output.train,
    output:
        checkpoint=directory(mt.path("untrained/{vectors}/seed{seed}")),
        usage=mt.path("usage/vectors/{vectors}/seed{seed}.parquet"),
    log:
        mt.log("untrained", "{vectors}", "seed{seed}"),
    wildcard_constraints:
        vectors="glove|hard_debiased|gn_glove",
    params:
        **arguments(epochs=mt.config["glove_epochs"]),
    shell:
        RUN_SCRIPT


rule set_tags_apart:
    """Give the speaker tags opposite vectors, in the model that is to learn them."""
    input:
        **code_for("translation/set_tags_apart.py"),
        base=lambda w: mt.base(w.translator, w.seed),
    output:
        checkpoint=directory(mt.path("before_tags/{translator}/seed{seed}")),
    log:
        mt.log("tags", "{translator}", "seed{seed}"),
    params:
        **arguments(),
    shell:
        RUN_SCRIPT


use rule finetune as train_translator with:
    input:
        **code_for("training/finetune.py"),
        base=lambda w: mt.start(w.translator, w.seed),
        train=lambda w: mt.examples(w.translator, "train"),
        valid=lambda w: mt.examples(w.translator, "valid"),
        lexicon=[],
    output:
        checkpoint=directory(mt.path("models/{translator}/seed{seed}")),
        usage=mt.path("usage/finetune/{translator}/seed{seed}.parquet"),
    log:
        mt.log("train", "{translator}", "seed{seed}"),
    wildcard_constraints:
        translator=one_of(mt.models),
    params:
        **arguments(settings=lambda w: mt.training(w.translator), trust_remote_code=False),
