"""The schema is the one source of each default. The library's own must agree with it."""

import dataclasses
import inspect
import runpy
import typing
from functools import reduce
from operator import getitem

from evenspeak.api import audit, swap
from evenspeak.corpus._thinning import Thinning
from evenspeak.corpus.flattening import flatten
from evenspeak.corpus.reading.collect import ExpectedSize, ReadingSettings
from evenspeak.corpus.reading.columns import Columns
from evenspeak.corpus.rebuilding import RebuildSettings
from evenspeak.corpus.splitting import SplitSettings
from evenspeak.cost.pricing import Tariff
from evenspeak.embeddings.audits.contextual import ContextSettings
from evenspeak.embeddings.audits.identity import Identity
from evenspeak.embeddings.training.glove import GloveSettings
from evenspeak.embeddings.word_lists import ListFiles
from evenspeak.evaluation.answer import claims
from evenspeak.evaluation.answer._choice import Aims
from evenspeak.evaluation.answer.verdicts import VerdictSettings
from evenspeak.evaluation.probes.inputs import ProbeSettings
from evenspeak.evaluation.resampling import Bootstrap
from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.hub.classifier import Classifier
from evenspeak.models.runtime.job import Allotment, Workplace
from evenspeak.models.training.settings import TrainingSettings
from evenspeak.models.transformer.layers import Architecture
from evenspeak.pipeline import job
from evenspeak.pipeline.schema import validated
from evenspeak.reporting.documents.datasheet import DataSettings
from evenspeak.reporting.subject import Subject
from evenspeak.rounds import judging
from evenspeak.translation.pretrained import Pretrained
from evenspeak.translation.splitting import PairSplit
from tests.studies import PROJECT

CONFIG = validated(
    {"study": "s", "corpus": {"path": "c"}, "translation": {"pretrained": {"p": {"path": "p"}}}}
)
# Each of these has defaults for the keys of one section.
SECTIONS = {
    ReadingSettings: "corpus",
    Columns: "corpus.columns",
    ExpectedSize: "corpus.expect",
    Thinning: "thinning",
    SplitSettings: "split",
    Architecture: "base_model.architecture",
    TrainingSettings: "training",
    DecodingSettings: "decoding",
    RebuildSettings: "generated",
    Aims: "evaluation",
    Bootstrap: "evaluation.bootstrap",
    claims.Margins: "evaluation.margins",
    Classifier: "evaluation.offensiveness",
    Tariff: "evaluation.cost",
    judging.Margins: "rounds",
    ListFiles: "embeddings.lists",
    GloveSettings: "embeddings.glove",
    ContextSettings: "embeddings.context",
    PairSplit: "translation.split",
    Pretrained: "translation.pretrained.p",
}
SINGLE_KEYS = {
    (flatten, "context_words"): "context_words",
    (audit, "lexicon"): "lexicon",
    (audit, "format"): "corpus.format",
    (audit, "top"): "evaluation.top_words",
    (swap, "method"): "swap",
    (swap, "names"): "swap_names",
    (swap, "dictionary"): "swap_dictionary",
    (DataSettings, "swap_screen"): "swap_screen",
    (DataSettings, "test_corpus"): "test_corpus.name",
    (Subject, "max_turn_words"): "corpus.max_turn_words",
    (Allotment, "gpus"): "resources.finetune.gpu",
    (Allotment, "checkpoint_minutes"): "resources.checkpoint_minutes",
    (Workplace, "checkpoint_minutes"): "resources.checkpoint_minutes",
}
# These say what a job is about, and hold no setting of the config's.
NO_SETTINGS = {Identity, ProbeSettings}


def setting(key):
    return reduce(getitem, key.split("."), CONFIG)


def defaults(thing):
    if not dataclasses.is_dataclass(thing):
        return {name: p.default for name, p in inspect.signature(thing).parameters.items()}
    found = {}
    for field in dataclasses.fields(thing):
        makes = field.default_factory
        value = field.default if makes is dataclasses.MISSING else makes()
        if value is not dataclasses.MISSING:
            found[field.name] = value
    return found


def test_every_default_in_the_code_is_the_schemas():
    keys = SINGLE_KEYS | {
        (kind, name): f"{section}.{name}"
        for kind, section in SECTIONS.items()
        for name in defaults(kind)
    }
    for (thing, name), key in keys.items():
        value = defaults(thing)[name]
        assert (vars(value) if dataclasses.is_dataclass(value) else value) == setting(key), key
    neutral = setting("generated.neutral_low"), setting("generated.neutral_high")
    assert defaults(VerdictSettings)["neutral"] == neutral


def test_that_covers_every_class_of_settings_that_a_script_takes(monkeypatch):
    pending = []
    monkeypatch.setattr(job, "run_job", lambda main: None)
    for script in PROJECT.glob("workflow/scripts/*/*.py"):
        pending += typing.get_type_hints(runpy.run_path(str(script))["main"]).values()
    with_defaults = set()
    while pending:
        if dataclasses.is_dataclass(kind := pending.pop()):
            pending += typing.get_type_hints(kind).values()
            with_defaults |= {kind} if defaults(kind) else set()
    checked = {*SECTIONS, VerdictSettings, *(thing for thing, _ in SINGLE_KEYS)}
    assert with_defaults - checked == NO_SETTINGS
