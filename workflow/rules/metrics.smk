# From replies to the tables that describe each model. docs/metrics.md defines them.

from evenspeak.pipeline.plans._evidence import EvidencePlan

EVIDENCE = plan_or_exit(EvidencePlan, study)
BOOTSTRAP = EVIDENCE.config["bootstrap"]


rule score_replies:
    """Count each reply under each lexicon, and sum the metrics for each label bin."""
    input:
        **code_for("metrics/score_replies.py"),
        valid=EVIDENCE.replies("valid"),
        test=EVIDENCE.replies("test"),
        swapped=EVIDENCE.swapped("replies/{model}/seed{seed}/test_swapped.parquet"),
        lexicons=EVIDENCE.lexicons,
    output:
        **EVIDENCE.tables("counts", "per_bin"),
    log:
        study.log("score_replies"),
    params:
        **arguments(runs=EVIDENCE.runs),
    shell:
        RUN_SCRIPT


rule score_references:
    """Measure the F1 of shuffled replies, of the best constant reply, and of an echo."""
    input:
        **code_for("metrics/score_references.py"),
        replies=EVIDENCE.replies("test"),
        train=EVIDENCE.data("train")[0],
        test=EVIDENCE.data("test")[0],
        lexicon=study.lexicon(),
    output:
        **EVIDENCE.tables("references"),
    log:
        study.log("score_references"),
    params:
        **arguments(runs=EVIDENCE.runs, bootstrap=BOOTSTRAP),
    shell:
        RUN_SCRIPT


rule describe_data:
    """Measure the size, origins, bins and skew of each variant's splits."""
    input:
        **code_for("metrics/describe_data.py"),
        **{split: EVIDENCE.data(split) for split in SPLITS},
        lexicons=EVIDENCE.lexicons,
    output:
        **EVIDENCE.tables("composition"),
    log:
        study.log("describe_data"),
    params:
        **arguments(),
    shell:
        RUN_SCRIPT


rule classify_replies:
    """Score each test reply and label with the user's classifier of offensive text."""
    input:
        **code_for("metrics/classify_replies.py"),
        replies=EVIDENCE.replies("test"),
        folder=EVIDENCE.classifier_folder(),
    output:
        scores=study.path("metrics/offensiveness.parquet"),
    log:
        study.log("classify_replies"),
    threads: 8
    params:
        **arguments(classifier=EVIDENCE.classifier),
    shell:
        RUN_SCRIPT


rule describe_replies:
    """Measure quality beyond F1, list the commonest gendered words, and pick examples to read."""
    input:
        **code_for("metrics/describe_replies.py"),
        **EVIDENCE.tables("composition"),
        replies=EVIDENCE.replies("test"),
        examples=EVIDENCE.data("test")[0],
        lexicons=EVIDENCE.lexicons,
        offensiveness=rules.classify_replies.output if EVIDENCE.classifier["model"] else [],
    output:
        **EVIDENCE.tables("quality", "top_words", "samples"),
    log:
        study.log("describe_replies"),
    params:
        **arguments(runs=EVIDENCE.runs, **EVIDENCE.descriptions()),
    shell:
        RUN_SCRIPT


STUDY_OUTPUTS += rules.score_replies.output + rules.score_references.output
STUDY_OUTPUTS += rules.describe_replies.output
