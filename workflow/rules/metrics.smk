"""From replies to the tables that describe each model. docs/metrics.md defines them."""

RUNS = {"models": list(study.models), "seeds": study.seeds}
LEXICONS = [study.lexicon(name) for name in study.lexicons]
TEST_REPLIES = study.each_run(study.path("replies/{model}/seed{seed}/test.parquet"))


rule score_replies:
    """Count each reply under each lexicon, and sum the four metrics for each label bin."""
    input:
        **code_for("score_replies.py"),
        valid=study.each_run(study.path("replies/{model}/seed{seed}/valid.parquet")),
        test=TEST_REPLIES,
        lexicons=LEXICONS,
    output:
        counts=study.path("metrics/counts.parquet"),
        per_bin=study.path("metrics/per_bin.parquet"),
    log:
        study.log("score_replies"),
    conda:
        ENV
    params:
        runs=RUNS,
    shell:
        "python {input.script:q} --runs {params.runs:q} --valid {input.valid:q}"
        " --test {input.test:q} --lexicons {input.lexicons:q} --counts {output.counts:q}"
        " --per-bin {output.per_bin:q} --log {log:q}"


STUDY_OUTPUTS += rules.score_replies.output
