# How the Snakemake workflow catalogue presents this workflow.
usage:
  mandatory-flags:
    desc: >-
      The workflow runs the evenspeak package, so first install it with pip beside Snakemake, from
      the same tag as the workflow. `--resources gpu=1` runs one GPU job at a time; give the number
      of cards. The second flag has large files compared by content, not by date.
    flags: --resources gpu=1 --max-checksum-file-size 1000GB
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
