# Each model's replies.

GENERATE_CODE = code_for(f"generation/generate{ENGINE_SUFFIX}.py")


rule generate:
    """Reply to the human examples of the valid and test sets."""
    input:
        **GENERATE_CODE,
        checkpoint=rules.finetune.output.checkpoint,
        examples=[rules.split.output.valid, rules.split.output.test],
    output:
        replies=[study.path(f"replies/{{model}}/seed{{seed}}/{s}.parquet") for s in SPLITS[1:]],
        usage=study.path("usage/generate/{model}/seed{seed}.parquet"),
    log:
        study.log("generate", "{model}", "seed{seed}"),
    threads: GENERATE.threads
    resources:
        **GENERATE.resources,
    params:
        **arguments(GENERATE, settings=config["decoding"], trust_remote_code=TRUST),
    shell:
        RUN_SCRIPT


use rule generate as generate_train with:
    input:
        **GENERATE_CODE,
        checkpoint=rules.finetune.output.checkpoint,
        examples=[rules.split.output.train],
    output:
        replies=[study.path("replies/{model}/seed{seed}/train.parquet")],
        usage=study.path("usage/generate_train/{model}/seed{seed}.parquet"),
    log:
        study.log("generate_train", "{model}", "seed{seed}"),


use rule generate as generate_swapped with:
    input:
        **GENERATE_CODE,
        checkpoint=rules.finetune.output.checkpoint,
        examples=[rules.swapped_test.output.swapped],
    output:
        replies=[study.path("replies/{model}/seed{seed}/test_swapped.parquet")],
        usage=study.path("usage/generate_swapped/{model}/seed{seed}.parquet"),
    log:
        study.log("generate_swapped", "{model}", "seed{seed}"),
