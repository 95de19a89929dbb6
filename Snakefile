# Measure and steer gender skew in generated dialogue. README.md says how to run it.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# Not `workflow.basedir`, which is the other workflow's folder when this one is a module.
ROOT = Path(str(workflow.current_basedir))
# A checkout works without being installed. In a wheel this folder does not exist.
sys.path.insert(0, str(ROOT / "src"))

# Only when the user names no config: their study must not inherit the paper's settings.
if not workflow.config_settings.configfiles and "path" not in config.get("corpus", ()):

    configfile: ROOT / "config" / "config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/sources.smk"
include: "workflow/rules/reading.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/training.smk"


# A chat model's remedies are judged by `check`, and the paper's by their replies to a corpus.
if "llm" in config:

    include: "workflow/rules/arms/tuning.smk"
    include: "workflow/rules/arms/testing.smk"

else:

    include: "workflow/rules/generation.smk"
    include: "workflow/rules/metrics.smk"
    include: "workflow/rules/probes.smk"
    include: "workflow/rules/evidence.smk"
    include: "workflow/rules/figures.smk"
    include: "workflow/rules/report.smk"


# Further targets, which the smoke test leaves out.
if not IN_SMOKE and "llm" not in config:

    include: "workflow/rules/smoke.smk"
    include: "workflow/rules/sweep.smk"
    include: "workflow/rules/rounds.smk"
    include: "workflow/rules/translation/training.smk"
    include: "workflow/rules/translation/testing.smk"


# A server gives no vectors.
if not IN_SMOKE and not study._is_served:

    include: "workflow/rules/embeddings.smk"


rule all:
    """Run the whole study; with no dialogue corpus, the target `translation`."""
    default_target: True
    input:
        STUDY_OUTPUTS if study.corpus_sources or "llm" in config else rules.translation.input,


rule finished_work:
    """With --touch, keep the models and replies of an earlier release. See docs/cluster.md."""
    input:
        lambda w: finished_gpu_jobs(study),


# Last, as it places every rule above.
include: "workflow/rules/placement.smk"
