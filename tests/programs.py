"""Stand-ins for programs that a test machine lacks, such as nvidia-smi and Slurm's."""

import os

SLURM = ("sinfo", "scontrol", "sacctmgr", "sshare", "sbatch", "squeue", "sacct")


def path_with(folder, **scripts):
    """Write each shell script as a program in `folder`, and return a PATH that finds them first."""
    folder.mkdir(exist_ok=True)
    for name, script in scripts.items():
        program = folder / name.replace("_", "-")
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def printing(*lines):
    return "\n".join(["cat <<'END'", *lines, "END"])
