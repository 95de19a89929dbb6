"""What Slurm offers, and how jobs share its GPUs."""
