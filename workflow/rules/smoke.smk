# `snakemake smoke`: the whole study in small, as a module of itself under results/<study>-smoke/.

from evenspeak.pipeline.plans._smoke import smoke_config

if study.corpus_sources:

    module smoke_study:
        snakefile:
            str(bundled("Snakefile"))
        config:
            smoke_config(study)

    # The study's own rule fetches the files for both.
    use rule * from smoke_study exclude download, all, finished_work as smoke_*


rule smoke:
    """Run every step on the real files, with a few hundred dialogues and updates."""
    input:
        **code_for("report/smoke.py"),
        results=smoke_study.STUDY_OUTPUTS if study.corpus_sources else without_corpus,
    log:
        f"results/{study.name}-smoke/logs/smoke.log",
    params:
        **arguments(on_light=config["evaluation"]["compare_published"]),
    shell:
        RUN_SCRIPT
