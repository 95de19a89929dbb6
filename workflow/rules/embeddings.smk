# Gender in word representations: `snakemake embeddings`, with the extra of that name.

from evenspeak.pipeline.plans.embeddings import (
    BASE,
    DEFAULT_LISTS,
    EMBEDDING_FIGURES,
    SWAPPING,
    _ROLES,
    EmbeddingPlan,
)

EMBEDDINGS = plan_or_exit(EmbeddingPlan, study)


rule train_vectors:
    """Train GloVe or GN-GloVe on the whole corpus."""
    input:
        **code_for("embeddings/train_vectors.py", *DEFAULT_LISTS),
        dialogues=study.path("dialogues/corpus.parquet"),
        list_files=lambda w: list(EMBEDDINGS.seed_lists(w.method).values()),
    output:
        vectors=EMBEDDINGS.path("vectors/{method}.vec"),
    log:
        study.log("train_vectors", "{method}"),
    wildcard_constraints:
        method="glove|gn_glove",
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **arguments(
            settings=config["embeddings"]["glove"],
            lists=lambda w: EMBEDDINGS.seed_lists(w.method),
            input_checksums=lambda w: content_of(study, *EMBEDDINGS.seed_lists(w.method).values()),
        ),
    shell:
        RUN_SCRIPT


rule audit_vectors:
    """Audit static vectors, then again after hard debiasing or without GN-GloVe's gender."""
    input:
        **code_for("embeddings/audit_vectors.py", *DEFAULT_LISTS),
        vectors=lambda w: EMBEDDINGS.vector_file(w.name),
        glove=lambda w: EMBEDDINGS.vector_file("glove") if w.name == "gn_glove" else [],
        list_files=list(EMBEDDINGS.lists.values()),
    output:
        audit=EMBEDDINGS.path("audits/vectors/{name}.parquet"),
    log:
        study.log("audit_vectors", "{name}"),
    resources:
        mem_mb=8000,
        runtime=30,
    params:
        **arguments(
            lists=EMBEDDINGS.lists,
            identity=lambda w: EMBEDDINGS.identity(w.name),
            input_checksums=lambda w: EMBEDDINGS.content(EMBEDDINGS.vector_file(w.name)),
        ),
    shell:
        RUN_SCRIPT


rule fetch_encoder:
    """Copy a Hugging Face encoder into the study, so that its audit needs no network."""
    input:
        **code_for("embeddings/fetch_encoder.py"),
        files=lambda w: files_in(EMBEDDINGS.encoders[w.name]),
    output:
        checkpoint=directory(EMBEDDINGS.path("encoders/{name}")),
    log:
        study.log("fetch_encoder", "{name}"),
    wildcard_constraints:
        name="[^/]+",
    localrule: True
    params:
        **arguments(
            source=lambda w: EMBEDDINGS.encoders[w.name],
            trust_remote_code=config["embeddings"]["trust_remote_code"],
        ),
    shell:
        RUN_SCRIPT


rule audit_checkpoint:
    """Audit an encoder, the base model or a fine-tune, on the corpus's sentences."""
    input:
        **code_for("embeddings/audit_checkpoint.py", *DEFAULT_LISTS, *SWAPPING, _ROLES),
        checkpoint=lambda w: EMBEDDINGS.checkpoint(w.folder),
        corpus=study.path("dialogues/corpus.parquet") if study.corpus_sources else [],
        base=lambda w: EMBEDDINGS.audit(BASE) if w.folder.startswith("models/") else [],
        list_files=list(EMBEDDINGS.lists.values()),
    output:
        audit=EMBEDDINGS.audit("{folder}"),
    log:
        study.log("audit_checkpoint", "{folder}"),
    wildcard_constraints:
        folder=rf"{BASE}|encoders/[^/]+|models/[^/]+/seed\d+",
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **arguments(
            lists=EMBEDDINGS.lists,
            settings=config["embeddings"]["context"],
            trust_remote_code=lambda w: EMBEDDINGS.trusts(w.folder),
            identity=lambda w: EMBEDDINGS.identity(w.folder),
            input_checksums=lambda w: EMBEDDINGS.content(),
        ),
    shell:
        RUN_SCRIPT


rule gather_audits:
    """Join the audits in one table, with each remedy's change in direct bias."""
    input:
        **code_for("embeddings/gather_audits.py"),
        parts=EMBEDDINGS.audits(),
    output:
        table=EMBEDDINGS.path("audits.parquet"),
    log:
        study.log("gather_audits"),
    params:
        **arguments(),
    shell:
        RUN_SCRIPT


rule report_embeddings:
    """Write the audits as a table, list what they could not measure, and draw them."""
    input:
        **code_for("embeddings/report_embeddings.py"),
        audits=rules.gather_audits.output.table,
    output:
        pngs=[
            report(
                EMBEDDINGS.path(f"figures/{name}.png"),
                caption="../report/embeddings.rst",
                category="Embeddings",
                labels={"result": name},
            )
            for name in EMBEDDING_FIGURES
        ],
        pdfs=expand(EMBEDDINGS.path("figures/{name}.pdf"), name=EMBEDDING_FIGURES),
        tables=expand(EMBEDDINGS.path("audits.{kind}"), kind=["csv", "md"]),
        gaps=EMBEDDINGS.path("gaps.md"),
    log:
        study.log("report_embeddings"),
    params:
        **arguments(),
    shell:
        RUN_SCRIPT


rule embeddings:
    """Audit GloVe and GN-GloVe trained on the corpus, the encoders, and the study's models."""
    input:
        rules.report_embeddings.output,
