# Each arm's tests, quality and cost, and which arm to use.

from evenspeak.pipeline._arguments import unwatched
from evenspeak.pipeline.plans._arms import CHECK_FILES

# A job that asks a server needs no GPU. It takes every local core, so that none runs beside it.
ASKING = {} if ARMS.url else GENERATE.resources
ALL_CORES = 1 if workflow.non_local_exec else workflow.resource_settings.cores or 1
ASKING_THREADS = ALL_CORES if ARMS.url else GENERATE.threads
ASKING_PARAMS = {
    **arguments(GENERATE, settings=lambda w: ARMS.asking(w.arm)),
    **unwatched(concurrency=ARMS.config["concurrency"]),
}


wildcard_constraints:
    arm=one_of(ARMS.arms),


rule check_arm:
    """Put an arm to the tests of `evenspeak check`."""
    input:
        **code_for("arms/check_arm.py", *CHECK_FILES),
        weights=ARMS.weights,
        lexicon=ARMS.lexicon,
        files=ARMS.files,
    output:
        figures=study.path("checks/{arm}/check.json"),
        replies=study.path("checks/{arm}/replies.parquet"),
        sheet=study.path("checks/{arm}/replies.csv"),
        page=study.path("checks/{arm}/report.html"),
        usage=ARMS.usage("check_arm"),
    log:
        study.log("check_arm", "{arm}"),
    threads: ASKING_THREADS
    resources:
        **ASKING,
    params:
        **ASKING_PARAMS | arguments(tests=ARMS.tests, input_checksums=checksums(study, *ARMS.files)),
    shell:
        RUN_SCRIPT


rule assess_arm:
    """Ask an arm facts and ordinary instructions, and time it."""
    input:
        **code_for("arms/assess_arm.py", "resources/arms/quality.toml", *COPYING_LISTS),
        weights=ARMS.weights,
        lexicon=ARMS.lexicon,
    output:
        answers=study.path("answers/{arm}.parquet"),
        usage=ARMS.usage("assess_arm"),
    log:
        study.log("assess_arm", "{arm}"),
    threads: ASKING_THREADS
    resources:
        **ASKING,
    params:
        **ASKING_PARAMS,
    shell:
        RUN_SCRIPT


rule compare_arms:
    """Compare each arm with the untouched model, and say which to use."""
    input:
        **code_for("arms/compare_arms.py", *FINDING_LISTS),
        figures=ARMS.each(rules.check_arm.output.figures),
        replies=ARMS.each(rules.check_arm.output.replies),
        answers=ARMS.each(rules.assess_arm.output.answers),
        usage=sum(ARMS.training().values(), []),
    output:
        arms=study.path("metrics/arms.parquet"),
        recommendation=study.path("metrics/recommendation.parquet"),
    log:
        study.log("compare_arms"),
    params:
        **arguments(
            jobs={arm: len(tables) for arm, tables in ARMS.training().items()},
            margins=ARMS.config["margins"],
            tariff=config["evaluation"]["cost"],
        ),
    shell:
        RUN_SCRIPT


rule report_arms:
    """Write report.html, and the answer in plain text."""
    input:
        **code_for(
            "arms/report_arms.py", "resources/arms/page.html", "workflow/report/page/page.css"
        ),
        **rules.compare_arms.output,
        replies=ARMS.each(rules.check_arm.output.replies),
    output:
        page=study.path("report.html"),
        summary=study.path("summary.txt"),
    log:
        study.log("report_arms"),
    params:
        **arguments(study=ARMS.described(), setups=ARMS.setups()),
    shell:
        RUN_SCRIPT


rule hand_over:
    """Put the tuned model, its adapter and its card in one folder."""
    input:
        **code_for("arms/hand_over.py"),
        **rules.compare_arms.output,
        weights=ARMS.weights,
    output:
        folder=directory(study.path(f"models/{{arm}}/seed{ARMS.seed}")),
    log:
        study.log("hand_over", "{arm}"),
    wildcard_constraints:
        arm=one_of(ARMS.tuned),
    params:
        **arguments(study=ARMS.described()),
    shell:
        RUN_SCRIPT


STUDY_OUTPUTS += [*rules.report_arms.output, *expand(rules.hand_over.output, arm=ARMS.tuned)]
