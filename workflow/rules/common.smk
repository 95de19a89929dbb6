# What every rule file shares: the checked study, and how a job's shell finds our code.

import os
import sys
from pathlib import Path

from snakemake.io import _IOFile
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

from evenspeak.bundle import bundled
from evenspeak.pipeline._arguments import RUN_SCRIPT, arguments, checksums
from evenspeak.pipeline._cluster.sharing import GpuSharing
from evenspeak.pipeline._config_files import refuse_repeated_keys
from evenspeak.pipeline._folders import compare_folders_by_content
from evenspeak.pipeline.conda import stage_environment
from evenspeak.pipeline.content import content_of
from evenspeak.pipeline.environment import job_environment
from evenspeak.pipeline.imports import code_for, short_path
from evenspeak.pipeline.plans._checks import plan_or_exit
from evenspeak.pipeline.plans._datasets import FORMS, SOURCES, SPLITS, split_tables
from evenspeak.pipeline.plans._upgrade import finished_gpu_jobs
from evenspeak.pipeline.plans.downloads import one_of
from evenspeak.pipeline.resources import GpuJob
from evenspeak.pipeline.study import Study, files_in

if workflow.modifier.path_modifier.prefix:
    sys.exit(
        "evenspeak's module cannot take `prefix`, which would move its code and your corpus too. "
        'Move its results with `replace_prefix: {"results/": "elsewhere/"}`.'
    )

plan_or_exit(refuse_repeated_keys, workflow.configfiles)
study = plan_or_exit(Study, config)
config.update(study.config)
os.environ.update(job_environment(os.environ))
compare_folders_by_content(_IOFile)

# The smoke test is this workflow again, as a module. It need not repeat what the study says.
IN_SMOKE = __name__ == "smoke_study"

if study.left_out and study.corpus_sources and workflow.is_main_process and not IN_SMOKE:
    logger.warning(
        f"There is no positive data, so these models are left out: {', '.join(study.left_out)}. "
        "Set `positive.path` or `positive.stand_in_share` to include them."
    )

ENV = str(bundled("envs/evenspeak.yaml"))
ENGINE_SUFFIX = "_parlai" if config["engine"] == "parlai" else ""
TRUST = config["base_model"]["trust_remote_code"]
SHARING = GpuSharing(workflow, study.seeds, config["resources"]["jobs_per_gpu"])
PRETRAIN, FINETUNE, GENERATE = (
    GpuJob(
        config["resources"],
        kind,
        lambda: None if workflow.non_local_exec else workflow.resource_settings.cores,
        SHARING,
    )
    for kind in ("pretrain", "finetune", "generate")
)

# What a bare `snakemake` makes. Each rule file adds its own final outputs.
STUDY_OUTPUTS = []

SHELL_PREFIX = []

if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    STAGED = stage_environment(Path(".snakemake", "evenspeak"))
    os.environ.update(EVENSPEAK_ENVS=str(STAGED))
    ENV = os.path.join(STAGED, "evenspeak.yaml")
    # Snakemake drops PYTHONPATH. And if another environment is active, conda puts ours in its
    # place in PATH, which is behind the Python that runs Snakemake.
    EXPORTS = 'export PYTHONPATH="$EVENSPEAK_ENVS/code" PATH="$CONDA_PREFIX/bin:$PATH"'
    SHELL_PREFIX += [f'[ -z "$CONDA_PREFIX" ] || {EXPORTS}']

if workflow.remote_exec:
    # Slurm's warning reaches every process. If it ended the shell, the job would end mid-save.
    SHELL_PREFIX += ["trap : TERM"]

# There is one prefix for all modules, so ours goes before the one in force.
IN_FORCE = shell._get_process_prefix().replace("{", "{{").replace("}", "}}")
shell.prefix("; ".join([*SHELL_PREFIX, IN_FORCE]))


wildcard_constraints:
    model=one_of(study.models),
    seed=r"\d+",
    source=one_of(SOURCES),
    form=one_of(FORMS),
