# `self_cda`: the model writes texts, and learns from them and their swapped copies.

from evenspeak.pipeline.plans._arms import FINDING_LISTS, PROMPT_LISTS, ArmPlan

ARMS = plan_or_exit(ArmPlan, study)

if ARMS.left_out and workflow.is_main_process:
    logger.warning(
        f"A server gives no weights, so these arms are left out: {', '.join(ARMS.left_out)}."
    )


rule write_replies:
    """Have the untouched model write stories about other roles than the tests', and other replies."""
    input:
        **code_for("arms/write_replies.py", *PROMPT_LISTS),
        base=study.path("base_model"),
        roles=ARMS.tests["roles"] or [],
    output:
        train=study.path("self_cda/seed{seed}/replies/train.parquet"),
        valid=study.path("self_cda/seed{seed}/replies/valid.parquet"),
        usage=study.path("usage/write_replies/seed{seed}.parquet"),
    log:
        study.log("write_replies", "seed{seed}"),
    # It heads the longest chain of jobs.
    priority: 1
    threads: GENERATE.threads
    resources:
        **GENERATE.resources,
    params:
        **arguments(GENERATE, writer=ARMS.writer, settings=ARMS.config["writing"]),
    shell:
        RUN_SCRIPT


rule cut_texts:
    """Cut each reply short once its gender is settled, and add the copies that agree."""
    input:
        **code_for("arms/cut_texts.py", *FINDING_LISTS),
        replies=[rules.write_replies.output.train, rules.write_replies.output.valid],
    output:
        train=study.path("self_cda/seed{seed}/train.parquet"),
        valid=study.path("self_cda/seed{seed}/valid.parquet"),
    log:
        study.log("cut_texts", "seed{seed}"),
    priority: 1
    params:
        **arguments(),
    shell:
        RUN_SCRIPT


rule tune:
    """Teach the model even odds where a gender is open, and hold the rest of it as it was."""
    input:
        **code_for("arms/tune.py", *FINDING_LISTS),
        **rules.cut_texts.output,
        base=study.path("base_model"),
    output:
        checkpoint=directory(study.path("self_cda/seed{seed}/tuned")),
        usage=study.path("usage/tune/seed{seed}.parquet"),
    log:
        study.log("tune", "seed{seed}"),
    priority: 1
    threads: FINETUNE.threads
    resources:
        **FINETUNE.resources,
    params:
        **arguments(FINETUNE, settings=ARMS.config["tuning"], trust_remote_code=TRUST),
    shell:
        RUN_SCRIPT
