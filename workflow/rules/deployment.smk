# How a job's shell starts under conda and under Slurm.

from snakemake.settings.types import DeploymentMethod

from evenspeak.pipeline.conda import stage_environment

SHELL_PREFIX = ["set -euo pipefail"]

if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    STAGED = stage_environment(Path(".snakemake", "evenspeak"))
    os.environ.update(EVENSPEAK_ENVS=str(STAGED))
    ENV = os.path.join(STAGED, "evenspeak.yaml")
    # Snakemake drops PYTHONPATH. And if another environment is active, conda puts ours in its
    # place in PATH, which is behind the Python that runs Snakemake.
    SHELL_PREFIX += ['export PYTHONPATH="$EVENSPEAK_ENVS/code" PATH="$CONDA_PREFIX/bin:$PATH"']

if workflow.remote_exec:
    # Slurm's warning reaches every process. If it ended the shell, the job would end mid-save.
    SHELL_PREFIX += ["trap : TERM"]

shell.prefix("; ".join(SHELL_PREFIX) + "; ")
