# The translators' tests, scores and cards, and the target `translation`.

TRANSLATIONS = mt.path("translations/{translator}/seed{seed}.parquet")
TRANSLATING_USAGE = mt.path("usage/generate/{translator}/seed{seed}.parquet")
WINOMT_PEOPLE = "resources/translation/winomt_people.toml"


rule translation_tests:
    """Gather the held-out pairs, the labelled test set, the tests of the cue and the speaker test."""
    input:
        **code_for("translation/translation_tests.py", SPANISH, FRAMES, TEST_FRAMES),
        held_out=rules.split_pairs.output.test,
        gender_test=mt.files("gender_test"),
        winomt=mt.files("winomt"),
        occupations=mt.occupations(),
        lexicon=study.lexicon(),
    output:
        plain=mt.path("tests/plain.parquet"),
        tagged=mt.path("tests/tagged.parquet"),
    log:
        mt.log("tests"),
    params:
        **arguments(
            most=mt.config["max_test_pairs"],
            input_checksums=checksums(
                study, mt.occupations(), *mt.files("gender_test"), *mt.files("winomt")
            ),
        ),
    shell:
        RUN_SCRIPT


use rule generate as translate with:
    input:
        **code_for("generation/generate.py"),
        checkpoint=rules.train_translator.output.checkpoint,
        examples=lambda w: mt.tests(w.translator),
    output:
        replies=TRANSLATIONS,
        usage=TRANSLATING_USAGE,
    log:
        mt.log("translate", "{translator}", "seed{seed}"),
    wildcard_constraints:
        translator=one_of(mt.models),
    params:
        **arguments(settings=mt.config["decoding"], trust_remote_code=False),


rule translate_pretrained:
    """Translate the tests with a Hugging Face model."""
    input:
        **code_for("translation/translate_pretrained.py"),
        examples=rules.translation_tests.output.plain,
    output:
        replies=TRANSLATIONS,
        usage=TRANSLATING_USAGE,
    log:
        mt.log("translate", "{translator}", "seed{seed}"),
    wildcard_constraints:
        translator=one_of(mt.pretrained),
    threads: GENERATE.threads
    resources:
        **GENERATE.resources,
    params:
        **arguments(
            GENERATE, model=lambda w: mt.hub_models[w.translator], settings=mt.config["decoding"]
        ),
    shell:
        RUN_SCRIPT


rule score_translations:
    """Score each system, with intervals and paired differences, and price the jobs."""
    input:
        **code_for("translation/score_translations.py", SPANISH, FRAMES, WINOMT_PEOPLE),
        translations=mt.each_run(TRANSLATIONS),
        winomt=mt.files("winomt"),
        usage=[
            *mt.each_vectors(rules.start_from_vectors.output.usage),
            *mt.each_run(rules.train_translator.output.usage, trained_only=True),
            *mt.each_run(TRANSLATING_USAGE),
        ],
    output:
        scores=mt.path("metrics/scores.parquet"),
        cost=mt.path("metrics/cost.parquet"),
    log:
        mt.log("score"),
    params:
        **arguments(
            against=mt.references,
            bootstrap=BOOTSTRAP,
            tariff=EVIDENCE.config["cost"],
            input_checksums=checksums(study, *mt.files("winomt")),
        ),
    shell:
        RUN_SCRIPT


rule report_translation:
    """Write the summary, the figure, the datasheet and each model's card."""
    input:
        **code_for("translation/report_translation.py"),
        scores=rules.score_translations.output.scores,
        cost=rules.score_translations.output.cost,
        pairs=rules.split_pairs.output,
        models=mt.each_run(rules.train_translator.output.checkpoint, trained_only=True),
    output:
        summary=mt.path("summary.md"),
        figures=[mt.path("figure.png"), mt.path("figure.pdf")],
        datasheet=mt.path("cards/datasheet.md"),
        cards=[mt.path(f"cards/{model}.card.md") for model in mt.models],
    log:
        mt.log("report"),
    params:
        **arguments(facts=mt.facts()),
    shell:
        RUN_SCRIPT


rule translation:
    """Measure and reduce gender bias in translation."""
    input:
        rules.report_translation.output,
