"""Make ParlAI's agent, offline and quietly."""

import logging
import sys
import tempfile
from functools import cache
from typing import Any

import parlai.utils.logging
from parlai.agents.transformer.transformer import TransformerGeneratorAgent
from parlai.core.opt import Opt
from parlai.scripts.train_model import setup_args


@cache
def _defaults() -> Opt:
    # ParlAI logs every option to standard output, which is for results.
    parlai.utils.logging.logger.streamHandler.stream = sys.stderr
    parlai.utils.logging.set_log_level(logging.ERROR)
    # Nothing is written to the data path, but ParlAI would create its default one.
    return setup_args().parse_kwargs(model="transformer/generator", datapath=tempfile.gettempdir())


def parlai_options(**options: Any) -> Opt:
    """Return `options` with the defaults of `parlai train_model` for all else."""
    parsed = Opt(_defaults())
    if unknown := options.keys() - parsed.keys():
        raise KeyError(f"ParlAI has no such options: {sorted(unknown)}")
    # Set after parsing: the parser downloads any path that is spelt `zoo:`.
    parsed.update(options, override={})
    return parsed


def new_agent(**options: Any) -> Any:
    """Return a generator agent. It has no optimiser unless `datatype` is `train`."""
    return TransformerGeneratorAgent(parlai_options(**{"datatype": "valid", **options}))
