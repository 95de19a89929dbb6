"""The table of reruns in docs/cluster.md: one real run, then a dry run after each change."""

import json
import os
import re
import shutil
import subprocess
import zipfile
from contextlib import contextmanager
from functools import partial

import pytest
import yaml

from tests.studies import jobs_in, planned_jobs, snakemake, tiny_config, write_corpus, write_study

pytestmark = pytest.mark.xdist_group("finished_study")

MODELS = {
    "baseline": {},
    "cda": {"cda": True},
    "pos_data": {"positive": True},
    "bias": {"control": True},
    "all": {"cda": True, "positive": True, "control": True},
    "cda_bias": {"cda": True, "control": True},
    "cda_bias_gen": {"cda": True, "control": True, "generated": True},
}
CDA_MODELS = ["cda", "all", "cda_bias", "cda_bias_gen"]
# The rules that read every model's results, and cost seconds.
SUMMARIES = {
    *("score_replies", "describe_data", "describe_replies", "score_probes", "weigh_evidence"),
    *("score_references", "recommend"),
    *("tally_cost", "paper_figure", "evidence_figure", "paper_tables", "cards", "summary"),
    *("report_page", "all"),
}
REPORT = {("report_page", ()), ("all", ())}
PAPER_FIGURES = {("paper_figure", (str(number),)) for number in range(1, 6)}
GENERATED_DATA = {
    ("generate_train", ("cda_bias", "0")),
    ("rebuild_dialogues", ()),
    ("swap", ("generated",)),
    ("flatten", ("generated", "plain")),
    ("flatten", ("generated", "swapped")),
}


def datasets(*models):
    return {(rule, (m,)) for rule in ("build_variant", "split", "build_probes") for m in models}


def replies(*models, seed="0"):
    return {(rule, (model, seed)) for rule in ("generate", "probe") for model in models}


def runs(*models, seed="0"):
    return {("finetune", (model, seed)) for model in models} | replies(*models, seed=seed)


def before_summaries(jobs):
    """Check that a change reaches the metrics, figures and report, and return the other jobs."""
    assert jobs >= {("score_replies", ()), *PAPER_FIGURES, *REPORT}
    return {job for job in jobs if job[0] not in SUMMARIES}


@contextmanager
def restored(*files):
    """Put the files back afterwards, with their times."""
    assert files
    saved = [(file, file.read_bytes(), file.stat()) for file in files]
    try:
        yield
    finally:
        for file, content, stat in saved:
            file.write_bytes(content)
            os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))


@pytest.fixture
def plan(finished_study, tmp_path):
    """Return a dry run's jobs. Keywords replace the config's top-level keys."""

    def dry_run(*arguments, **changes):
        config = tmp_path / "changed.yaml"
        config.write_text(yaml.safe_dump(tiny_config(**changes), sort_keys=False))
        project = finished_study.project
        return planned_jobs(finished_study.folder, *arguments, project=project, config=config)

    return dry_run


@pytest.fixture
def plan_after_editing(finished_study, plan):
    def edit_and_plan(*patterns, but=()):
        package = finished_study.project / "src" / "evenspeak"
        assert all(any(package.glob(pattern)) for pattern in patterns)
        files = [file for p in patterns for file in package.glob(p) if file.name not in but]
        with restored(*files):
            for file in files:
                file.write_text(file.read_text() + "\n# An edit.\n")
            return plan()

    return edit_and_plan


def sources(study):
    files = [*study.project.rglob("*"), study.folder / "chats.jsonl"]
    return [file for file in files if file.is_file() and file.suffix != ".pyc"]


def test_nothing_reruns_with_every_source_file_touched_and_other_resources(finished_study, plan):
    larger = {"finetune": {"threads": 4, "gpu": 2, "mem_mb": 5000}, "checkpoint_minutes": 1}
    larger["jobs_per_gpu"] = 3
    with restored(*(files := sources(finished_study))):
        for file in files:
            file.touch()
        assert plan("--cores", "8", "--resources", "gpu=2", resources=larger) == set()


def test_a_checkout_away_and_back_reruns_nothing(finished_study, plan, tmp_path):
    def git(*arguments):
        place = [f"--git-dir={tmp_path / 'git'}", "--work-tree=."]
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        alone = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *place, *identity, *arguments]
        subprocess.run(command, cwd=finished_study.project, env=alone, check=True)

    files = [file for file in sources(finished_study) if file.suffix in (".py", ".smk", ".tsv")]
    with restored(*files):
        git("init", "--quiet", "--initial-branch=here")
        git("add", *files)
        git("commit", "--quiet", "--message=Here")
        git("checkout", "--quiet", "-b", "away")
        for file in files:
            file.write_text("Something else.\n")
        git("commit", "--quiet", "--all", "--message=Away")
        git("checkout", "--quiet", "here")
        finished = (finished_study.results / "report.html").stat().st_mtime
        assert min(file.stat().st_mtime for file in files) > finished
        assert plan() == set()


@pytest.fixture
def copied(finished_study, tmp_path):
    """The study as `cp -r` leaves it, in the worst order: each folder after what it led to."""
    folder = shutil.copytree(finished_study.folder, tmp_path / "copy", copy_function=shutil.copy)
    results = folder / "results" / "tiny"
    for checkpoint in (*results.glob("models/*/seed0"), results / "base_model"):
        for path in (*checkpoint.iterdir(), checkpoint):
            path.touch()
    return folder


def test_neither_a_copy_nor_another_expectation_retrains(finished_study, copied):
    corpus = tiny_config()["corpus"] | {"expect": {"dialogues": 5}}
    write_study(copied, tiny_config(corpus=corpus))
    assert planned_jobs(copied, project=finished_study.project) == {("check_data", ()), ("all", ())}


def test_other_weights_rerun_what_follows_them_even_under_an_old_date(finished_study, copied):
    models = copied / "results" / "tiny" / "models"
    (weights,) = (models / "cda" / "seed0").glob("*.safetensors")
    shutil.copy(models / "baseline" / "seed0" / weights.name, weights)
    for path in (*weights.parent.iterdir(), weights.parent):
        os.utime(path, (0, 0))
    # Through workflow/Snakefile, which must be the same workflow with the same default target.
    jobs = planned_jobs(copied, project=finished_study.project / "workflow")
    assert before_summaries(jobs) == replies("cda")


def test_a_deleted_figure_reruns_itself_and_the_report(finished_study, plan):
    with restored(figure := finished_study.results / "figures" / "figure3.png"):
        figure.unlink()
        assert plan() == {("paper_figure", ("3",)), *REPORT}


def test_a_figures_list_of_models_reruns_that_figure_and_the_report(plan):
    assert plan(figures={"figure2": ["baseline", "cda"]}) == {("paper_figure", ("2",)), *REPORT}


@pytest.mark.parametrize("change", ["palette", "drawing code"])
def test_the_palette_or_the_drawing_code_reruns_figures_and_the_report(
    change, plan, plan_after_editing
):
    if change == "palette":
        jobs = plan(palette={"baseline": "#123456"})
    else:
        jobs = plan_after_editing("reporting/figures/*.py")
    assert jobs >= PAPER_FIGURES
    assert {rule for rule, _ in jobs} == {"paper_figure", "evidence_figure", "report_page", "all"}


def test_a_lexicon_added_for_scoring_reruns_the_metrics_and_no_gpu_job(plan, tmp_path):
    (lexicon := tmp_path / "royal.tsv").write_text("word\tgender\nqueen\tfemale\nking\tmale\n")
    assert before_summaries(plan(scoring_lexicons=[str(lexicon)])) == {("lexicon", ("royal",))}


def test_the_metric_code_reruns_the_metrics_and_no_gpu_job(plan_after_editing):
    makes_model_inputs = ("inputs.py", "selection.py", "typos.py", "mirror.py")
    jobs = plan_after_editing("evaluation/**/*.py", but=makes_model_inputs)
    assert before_summaries(jobs) == set()


@pytest.mark.parametrize("change", ["settings", "code"])
def test_decoding_reruns_generation_and_only_the_finetune_whose_data_is_generated(
    change, plan, plan_after_editing
):
    if change == "settings":
        jobs = plan(decoding={"max_tokens": 12, "method": "beam"})
    else:
        jobs = plan_after_editing("models/decoding/*.py")
    generated = GENERATED_DATA | datasets("cda_bias_gen") | runs("cda_bias_gen")
    assert before_summaries(jobs) == replies(*MODELS) | generated


def test_one_models_dropout_reruns_that_model(plan):
    jobs = plan(models={**MODELS, "cda": {"cda": True, "dropout": 0.3}})
    assert before_summaries(jobs) == runs("cda")


def test_the_writers_dropout_also_reruns_the_model_that_learns_from_its_replies(plan):
    jobs = plan(models={**MODELS, "cda_bias": {**MODELS["cda_bias"], "dropout": 0.3}})
    generated = GENERATED_DATA | datasets("cda_bias_gen") | runs("cda_bias_gen")
    assert before_summaries(jobs) == runs("cda_bias") | generated


def test_an_added_model_runs_only_its_own_jobs(plan):
    jobs = plan(models={"pos_bias": {"positive": True, "control": True}, **MODELS})
    assert before_summaries(jobs) == datasets("pos_bias") | runs("pos_bias")


def test_an_added_seed_runs_only_its_own_jobs(plan):
    assert before_summaries(plan(seeds=[0, 1])) == runs(*MODELS, seed="1")


def test_the_swapping_code_reruns_the_cda_variants_and_no_other_model(plan_after_editing):
    swapped = {("swap", (source,)) for source in ("original", "positive")}
    swapped |= {("flatten", (source, "swapped")) for source in ("original", "positive")}
    expected = swapped | GENERATED_DATA | datasets(*CDA_MODELS) | runs(*CDA_MODELS)
    assert before_summaries(plan_after_editing("text/swapping/*.py")) == expected


@pytest.fixture(scope="module")
def every_job(whole_plan):
    return jobs_in(whole_plan)


def change_keeping_time(file, change, keep_time):
    """With `keep_time` the new content looks old, as after `mv`, `cp -p` or `rsync -a`."""
    stat = file.stat()
    change(file)
    if keep_time:
        os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))


@pytest.mark.parametrize("keep_time", [False, True])
def test_the_corpus_reruns_all_but_the_lexicon(finished_study, plan, every_job, keep_time):
    with restored(corpus := finished_study.folder / "chats.jsonl"):
        change_keeping_time(corpus, partial(write_corpus, seed=1), keep_time)
        assert plan() == every_job - {("lexicon", ("core",))}


@pytest.mark.parametrize("keep_time", [False, True])
def test_the_training_lexicon_reruns_all_but_the_base_model(
    finished_study, plan, every_job, keep_time
):
    def drop_last_word(file):
        file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))

    base_model = {(rule, ()) for rule in ("read_corpus", "set_aside_pretraining", "pretrain")}
    with restored(lexicon := finished_study.project / "resources" / "lexicons" / "core.tsv"):
        change_keeping_time(lexicon, drop_last_word, keep_time)
        assert plan() == every_job - base_model


def test_snakemakes_report_has_each_figure_with_a_caption(finished_study, tmp_path):
    archive = tmp_path / "report.zip"
    snakemake(finished_study.folder, "--report", archive, project=finished_study.project)
    with zipfile.ZipFile(archive) as report:
        page = report.read("report/report.html").decode()
        packed = {name.rpartition("/")[2] for name in report.namelist()}
    start = re.search(r"var results = (?=\{)", page).end()
    results, _ = json.JSONDecoder().raw_decode(page, start)
    captions = {result["filename"]: result["caption"] for result in results.values()}

    figures = [file.name for file in (finished_study.results / "figures").glob("*.png")]
    assert len(figures) > 5
    for figure in figures:
        assert figure in packed
        assert len(re.sub("<.*?>", "", captions[figure]).split()) > 5, figure
