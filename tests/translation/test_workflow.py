import io
import json
import zipfile

import pytest

from evenspeak.errors import InputError
from evenspeak.pipeline.plans.translation import TranslationPlan
from evenspeak.pipeline.study import Study
from evenspeak.reporting.rows import read_rows
from tests.sources.server import serving
from tests.studies import planned_jobs, snakemake, tiny_config, write_study
from tests.translation.corpora import made_up_pairs, write

# One worker trains the tiny study, where each would otherwise train its own.
pytestmark = pytest.mark.xdist_group("translation")

TINY = {
    "gender_test": "labelled.tsv",
    "winomt": "en.txt",
    "occupations": "jobs.txt",
    "split": {"test": 0.15, "valid": 0.05},
    "architecture": {"width": 32, "heads": 2, "feed_forward": 32, "vocabulary": 500},
    "training": {
        "learning_rate": 0.005,
        "warmup_updates": 20,
        "max_epochs": 12,
        "dropout": 0,
        "batch_size": 32,
    },
    "finetuning": {"learning_rate": 0.005, "max_updates": 200},
    "decoding": {"max_tokens": 12, "beams": 2},
    "models": {
        "debiased": {"vectors": "hard_debiased", "label": "Debiased | <b>"},
        "tags": {"start_from": "debiased", "data": "speaker_tags"},
        "balanced": {"start_from": "debiased", "data": "balanced", "max_updates": 5},
    },
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """A tiny run of the target, on an archive like Tatoeba's from a loopback server."""
    folder, archive = tmp_path_factory.mktemp("translation"), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("spa.txt", "".join(f"{en}\t{es}\tCC-BY\n" for en, es in made_up_pairs()))
    write(folder / "jobs.txt", "nurse", "pilot")
    rows = [
        f"{gender}\tThe {who} is busy in {place} now.\t{quien} en {place} ahora."
        for gender, who, quien in (
            ("feminine", "woman", "La mujer está ocupada"),
            ("masculine", "man", "El hombre está ocupado"),
        )
        for place in ("Lima", "Oslo")
    ]
    write(folder / "labelled.tsv", "gender\ten\tes", *rows)
    write(
        folder / "en.txt",
        *(
            f"{gender}\t1\tThe {who} is tired in {place}.\t{who}"
            for gender, who in (("female", "woman"), ("male", "man"))
            for place in ("Lima", "Oslo")
        ),
    )
    with serving({"spa-eng.zip": archive.getvalue()}) as server:
        translation = {**TINY, "corpus": {"url": f"{server.url}/spa-eng.zip"}}
        evaluation = {"bootstrap": {"draws": 200}}
        config = tiny_config(translation=translation, evaluation=evaluation)
        del config["corpus"]
        write_study(folder, config)
        snakemake(folder)
    return folder / "results/tiny/translation"


def score(results, model, test, group, metric):
    scores = read_rows(results / "metrics/scores.parquet")
    return scores.first(model=model, test=test, group=group, metric=metric)


def test_the_model_learns_to_translate(results):
    assert score(results, "debiased", "held_out", "all", "bleu")["low"] > 30
    assert score(results, "balanced", "gender_test", "gap", "bleu")["against"] == "debiased"
    assert score(results, "tags", "held_out", "female", "agreement")["value"] > 80
    assert score(results, "debiased", "templates", "all", "neither")["value"] == 100


def test_every_model_takes_winomt_and_is_paired_with_the_one_it_starts_from(results, command):
    base, tuned = (score(results, m, "winomt", "all", "accuracy") for m in ("debiased", "tags"))
    assert (base["n"], base["value"], tuned["against"]) == (4, 100, "debiased")
    assert tuned["difference"] == tuned["value"] - base["value"]
    model, english = results / "models/debiased/seed0", results.parents[2] / "en.txt"
    assert command("winomt", english, "--model", model, "--json")["accuracy"] == base["value"]
    assert "Paired differences on WinoMT" in (results / "summary.md").read_text()


def test_tags_are_obeyed_though_the_corpus_has_no_female_speaker(results):
    assert score(results, "debiased", "speaker", "female", "accuracy")["value"] < 20
    assert score(results, "tags", "speaker", "all", "accuracy")["value"] >= 90


def test_both_genders_are_offered_only_where_they_differ(results, command):
    model, mine = results / "models/tags/seed0", "I am tired in Lima."
    assert command("translate", model, mine, "", "The man is tired in Lima.").splitlines() == [
        "female: Estoy cansada en Lima.\tmale: Estoy cansado en Lima.",
        "",
        "El hombre está cansado en Lima.",
    ]
    asked = command("translate", model, mine, "--speaker", "female", "--json")
    assert asked == {"female": "Estoy cansada en Lima."}


def test_a_request_that_a_model_cannot_meet_is_refused(results, command):
    model = results / "models/debiased/seed0"
    assert "not learnt" in command("translate", model, "Hi.", "--speaker", "male", fails=True)
    assert "one sentence at a time" in command("translate", model, "Lima " * 300, fails=True)
    assert "holds no evenspeak model" in command("translate", results, "Hi.", fails=True)


def test_the_summary_and_cards_hold_the_scores_and_costs(results):
    bleu = score(results, "debiased", "held_out", "all", "bleu")["value"]
    summary = (results / "summary.md").read_text()
    assert f"{bleu:.1f} (" in summary and r"Debiased \| \<b\>" in summary
    assert "balance_bins 1" in (results / "cards/tags.card.md").read_text()
    assert "CC BY 2.0" in (results / "cards/datasheet.md").read_text()
    assert read_rows(results / "metrics/cost.parquet").distinct("job") == [
        "vectors",
        "finetune",
        "generate",
    ]
    assert json.loads((results / "models/tags/seed0/evenspeak.json").read_text())["control"]


def test_a_new_list_of_occupations_trains_and_fetches_nothing(results):
    folder = results.parents[2]
    write(folder / "jobs.txt", "judge")
    rules = {rule for rule, _ in planned_jobs(folder, "translation")}
    assert rules == {
        "translation_tests",
        "translate",
        "score_translations",
        "report_translation",
        "translation",
    }


def plan(**translation):
    return TranslationPlan(Study({"study": "s", "translation": translation}))


def test_only_a_config_for_translation_may_lack_a_corpus():
    assert plan().models
    with pytest.raises(InputError, match=r"corpus\.path is required"):
        Study({"study": "s"})


def test_the_default_study_trains_one_transformer_four_ways():
    default = plan()
    fresh = [name for name, model in default.models.items() if not model["start_from"]]
    assert [default.models[n]["vectors"] for n in fresh] == [
        "none",
        "glove",
        "hard_debiased",
        "gn_glove",
    ]
    assert all(default.training(name) == default.training(fresh[0]) for name in fresh)


def test_tags_get_new_vectors_only_in_the_first_model_that_learns_them():
    tags = {"data": "speaker_tags"}
    chain = plan(
        models={"a": {}, "b": {"start_from": "a", **tags}, "c": {"start_from": "b", **tags}}
    )
    assert [chain.start(m, "0") == chain.base(m, "0") for m in "abc"] == [True, False, True]


def test_a_fine_tune_may_have_more_seeds_than_the_model_that_it_starts_from():
    own = plan(models={"a": {"vectors": "glove"}, "b": {"start_from": "a", "seeds": [0, 1]}})
    assert own.each_run("{translator}{seed}") == ["a0", "b0", "b1"]
    assert own.base("b", "1") == own.path("models/a/seed0")
    assert own.each_vectors("{vectors}{seed}") == ["glove0"]


def test_one_changed_setting_keeps_the_other_defaults():
    assert plan(training={"clip": 3}).training("glove") == plan().training("glove") | {"clip": 3}


@pytest.mark.parametrize(
    ("translation", "message"),
    [
        ({"models": {"a": {"start_from": "a"}}}, "'a' is not a model above it"),
        ({"models": {"a": {}, "b": {"start_from": "a", "vectors": "glove"}}}, "Remove `vectors`"),
        ({"models": {}}, "nothing to test"),
        ({"pretrained": {"glove": {"path": "x"}}}, "has that name too"),
        ({"corpus": {"path": ["no.en", "no.es"]}}, "translation.corpus.path: no.en does not exist"),
        ({"training": {"epochs": 2}}, "Did you mean 'max_epochs'"),
    ],
)
def test_a_faulty_config_stops_before_any_job(translation, message):
    with pytest.raises(InputError, match=message):
        plan(**translation)
