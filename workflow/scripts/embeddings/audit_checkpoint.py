from pathlib import Path

from evenspeak.embeddings.audits.checkpoint import audit_layers
from evenspeak.embeddings.audits.contextual import ContextSettings
from evenspeak.embeddings.audits.identity import Identity
from evenspeak.embeddings.audits.tables import save_audits
from evenspeak.embeddings.encoders import load_encoder
from evenspeak.embeddings.extra import require_extra
from evenspeak.embeddings.word_lists import ListFiles, load_lists
from evenspeak.pipeline.job import run_job


def main(
    checkpoint: Path,
    corpus: Path | None,
    base: Path | None,
    lists: ListFiles,
    settings: ContextSettings,
    trust_remote_code: bool,
    identity: Identity,
    audit: Path,
) -> None:
    require_extra()
    encoder = load_encoder(checkpoint, trust_remote_code)
    layers = audit_layers(encoder, corpus, load_lists(lists), settings, base)
    save_audits(audit, [identity.row(*layer) for layer in layers])


run_job(main)
