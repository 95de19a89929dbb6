# Snakemake reads this profile on every run.

# Compare inputs by content whatever their size, so that `touch` or a checkout reruns nothing.
max-checksum-file-size: 1000GB
# A job that was killed runs again, and picks up its own checkpoint.
rerun-incomplete: true
# The default scheduler starts a solver at each step, which costs more than our small jobs do.
scheduler: greedy
