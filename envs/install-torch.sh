#!/usr/bin/env bash
# install-torch.sh PYTHON BUILD: install the pinned torch as another of PyTorch's builds.
set -euo pipefail
python="$1" build="$2"

if ! [[ "$build" =~ ^(cpu|cu[0-9]{3}|rocm[0-9.]+)$ ]]; then
    echo "'$build' is not a build of torch. Name one such as cu126, cu130 or cpu." >&2
    exit 1
fi
pin="$(grep '^torch==' "$(dirname "$0")/requirements.txt")"
# With the suffix, pip replaces another build of the same version. The pin accepts any of them.
"$python" -m pip install --quiet "$pin+$build" --index-url "https://download.pytorch.org/whl/$build"
