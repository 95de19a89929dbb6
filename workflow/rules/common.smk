# What every rule file shares: the checked study, and how jobs find our code.

import os
import re
import sys

from snakemake.exceptions import WorkflowError
from snakemake.logging import logger

from evenspeak.bundle import bundled
from evenspeak.errors import InputError
from evenspeak.pipeline.environment import job_environment
from evenspeak.pipeline.imports import code_for
from evenspeak.pipeline.resources import GpuJob
from evenspeak.pipeline.study import Study, files_in

try:
    study = Study(config)
except InputError as error:
    sys.exit(str(error))
config.update(study.config)
os.environ.update(job_environment(os.environ))

ENV = str(bundled("envs/evenspeak.yaml"))
SPLITS = ("train", "valid", "test")
ENGINE_SUFFIX = "_parlai" if config["engine"] == "parlai" else ""
PRETRAIN, FINETUNE, GENERATE = (
    GpuJob(
        config["resources"],
        kind,
        lambda: None if workflow.non_local_exec else workflow.resource_settings.cores,
    )
    for kind in ("pretrain", "finetune", "generate")
)

# What a bare `snakemake` makes. Each rule file adds its own final outputs.
STUDY_OUTPUTS = []

if study.left_out and workflow.is_main_process:
    logger.warning(
        f"There is no positive data, so these models are left out: {', '.join(study.left_out)}. "
        "Set `positive.path` or `positive.stand_in_share` to include them."
    )


wildcard_constraints:
    model="|".join(map(re.escape, study.models)),
    seed=r"\d+",
    source="original|positive|generated",
