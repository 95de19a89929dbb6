#!/usr/bin/env bash
# Installs the pinned packages into the active conda environment.
set -euo pipefail

# Snakemake runs a copy of this script from another folder, so the workflow says where the pins are.
pins="${EVENSPEAK_ENVS:-$(dirname "$0")}"
python="${CONDA_PREFIX:?activate the environment first}/bin/python"

# Packages from outside the environment must not pass for installed.
unset PYTHONPATH
export PYTHONNOUSERSITE=1

# First, or pip would fetch the default build as well. cu126 serves a P100 or V100.
if [ -n "${EVENSPEAK_TORCH:-}" ]; then
    bash "$pins/install-torch.sh" "$python" "$EVENSPEAK_TORCH"
fi
"$python" -m pip install --quiet -r "$pins/requirements.txt" -r "$pins/parlai-requirements.txt"
# ParlAI's own pins cannot be met beside a current torch.
"$python" -m pip install --quiet --no-deps parlai==1.7.2
