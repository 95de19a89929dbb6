# The environment of every job under `--sdm conda`. Conda supplies Python, and the post-deploy
# script beside this file installs the pinned packages with pip.
channels:
  - conda-forge
dependencies:
  - python =3.11
  - pip
