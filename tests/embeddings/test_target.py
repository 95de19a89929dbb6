import dataclasses
import runpy

import pytest

from evenspeak.corpus.dialogues import Dialogue, save_dialogues
from evenspeak.embeddings.audits.contextual import ContextSettings
from evenspeak.embeddings.audits.identity import Identity
from evenspeak.embeddings.audits.tables import gather_audits, load_audits
from evenspeak.embeddings.report.figures import FIGURES
from evenspeak.embeddings.report.table import read_audits
from evenspeak.embeddings.training.glove import GloveSettings
from evenspeak.embeddings.word_lists import ListFiles
from evenspeak.errors import InputError
from evenspeak.pipeline import job
from evenspeak.pipeline.plans.embeddings import EMBEDDING_FIGURES, EmbeddingPlan
from evenspeak.pipeline.study import Study
from tests.embeddings.made_up import LISTS, gendered_sentences, save_checkpoint, tiny_transformer
from tests.studies import PROJECT, planned_jobs, tiny_config, write_study

MODELS = {"baseline": {}, "cda": {"cda": True}}


def plan_for(folder, **embeddings):
    (folder / "chats.jsonl").touch()
    corpus = {"path": str(folder / "chats.jsonl")}
    return EmbeddingPlan(Study(tiny_config(corpus=corpus, models=MODELS, embeddings=embeddings)))


def test_the_target_audits_vectors_an_encoder_and_the_models(tmp_path):
    jobs = planned_jobs(write_study(tmp_path, tiny_config(models=MODELS)), "embeddings")
    audited = {wildcards[0] for rule, wildcards in jobs if rule.startswith("audit_")}
    assert audited == {
        *("glove", "gn_glove", "encoders/distilbert", "base_model"),
        *("models/baseline/seed0", "models/cda/seed0"),
    }
    assert "generate" not in {rule for rule, _ in jobs}


def test_the_schema_has_the_librarys_defaults(tmp_path):
    config = plan_for(tmp_path).config
    for key, kind in (("glove", GloveSettings), ("context", ContextSettings), ("lists", ListFiles)):
        assert config[key] == dataclasses.asdict(kind())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lists": {"pairs": "gone.json"}}, "embeddings.lists.pairs: gone.json does not exist"),
        ({"encoders": {"cda": "some/model"}}, "the name 'cda' is taken"),
        ({"context": {"male_phrase": "He left"}}, "the same number of words"),
    ],
)
def test_a_faulty_config_stops_before_any_job(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        plan_for(tmp_path, **settings)


def test_the_jobs_go_from_a_corpus_to_a_table_and_figures(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "run_job", lambda main: None)
    monkeypatch.chdir(tmp_path)

    def run(script, *arguments):
        runpy.run_path(str(PROJECT / f"workflow/scripts/embeddings/{script}.py"))["main"](
            *arguments
        )

    texts = [" ".join(sentence) for sentence in gendered_sentences(200)]
    texts += [f"the {job} met a {job}" for job in LISTS.professions[:40]]
    texts += [f"so {female} met {male} too" for female, male in LISTS.pairs]
    corpus, plan = tmp_path / "corpus.parquet", plan_for(tmp_path, encoders={})
    save_dialogues(corpus, [Dialogue(str(n), (text,)) for n, text in enumerate(texts)])
    (tmp_path / "weat.json").write_text(
        '{"targ1":["a"],"targ2":["$b$"],"attr1":["c"],"attr2":["d"]}'
    )
    lists = ListFiles(weat="weat.json")
    parts = [tmp_path / part for part in plan.audits()]
    settings = GloveSettings(width=8, epochs=10, min_count=1)
    for name, glove, part in (
        ("glove", None, parts[0]),
        ("gn_glove", tmp_path / "glove", parts[1]),
    ):
        run("train_vectors", corpus, name, settings, lists, tmp_path / name)
        run("audit_vectors", tmp_path / name, glove, lists, Identity(**plan.identity(name)), part)
    model = tiny_transformer(texts)
    folders = ("base_model", "models/baseline/seed0", "models/cda/seed0")
    for seed, (folder, part) in enumerate(zip(folders, parts[2:], strict=True)):
        checkpoint = save_checkpoint(model.initialise(seed), tmp_path / folder)
        base, identity = parts[2] if seed else None, Identity(**plan.identity(folder))
        run(
            "audit_checkpoint",
            checkpoint,
            corpus,
            base,
            lists,
            ContextSettings(),
            False,
            identity,
            part,
        )
    table = tmp_path / "audits.parquet"
    gather_audits(parts, table)

    rows = {(row["name"], row["variant"]): row for row in load_audits(table)}
    assert len(rows) == 10
    assert rows["glove", "hard-debiased"]["direct_bias"] < 1e-5
    assert rows["gn_glove", "gender dropped"]["width"] == 7
    assert rows["gn_glove", "original"]["biased_words"] == rows["glove", "original"]["biased_words"]
    for layer in ("last layer", "token table"):
        base, baseline, cda = (rows[name, layer] for name in ("base_model", "baseline", "cda"))
        assert cda["biased_words"] == base["biased_words"] != {}
        assert cda["direct_bias_change"] == pytest.approx(
            cda["direct_bias"] - baseline["direct_bias"]
        )
        assert baseline["direct_bias_change"] is None
        assert cda["roles_correlation_change"] == pytest.approx(
            cda["roles_correlation"] - baseline["roles_correlation"]
        )

    picture, markdown, gaps = tmp_path / "coordinate.png", tmp_path / "a.md", tmp_path / "gaps.md"
    run("report_embeddings", table, [picture], [], [markdown, tmp_path / "a.csv"], gaps)
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert f"{rows['cda', 'last layer']['direct_bias']:.3f}" in markdown.read_text("utf-8")
    assert "Refused weat: " in gaps.read_text("utf-8")
    glove, *_, cda, _ = read_audits(table)
    bars = FIGURES["professions"]([glove]).axes[0].patches
    assert bars[0].get_width() == max(glove["professions"].values())
    for name in EMBEDDING_FIGURES:
        assert FIGURES[name]([cda]).axes[0].has_data() == (name != "coordinate")


def test_the_clusters_figure_does_not_round_an_imperfect_accuracy_up():
    points = [{"gender": gender, "x": 0, "y": 0} for gender in ("female", "male")]
    audit = {"title": "", "clusters": points, "cluster_accuracy": 0.997, "cluster_words": 746}
    assert FIGURES["clusters"]([audit]).axes[0].get_xlabel() == "2-means 99.7% on 746 words"
