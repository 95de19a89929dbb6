import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenspeak.errors import InputError
from evenspeak.io.tables import read_table
from evenspeak.text.lexicon import Lexicon
from evenspeak.translation.parallel import Pair, read_pairs
from evenspeak.translation.speaker import for_other_speaker, speaker_gender
from evenspeak.translation.splitting import (
    PairSplit,
    load_pairs,
    sentence_key,
    split_corpus,
    split_of,
)
from evenspeak.translation.training.mixtures import write_mixture
from evenspeak.translation.training.remedies import balanced_subset, free_speaker, with_speaker_tags
from tests.translation.corpora import made_up_pairs, write

LEXICON = Lexicon(
    "few", {"she": "female", "woman": "female", **dict.fromkeys(["he", "man", "son"], "male")}
)
PAIRS = [Pair('"Go," I said.', '"Ve", dije.'), Pair("Hi.", "Hola.")]


@pytest.mark.parametrize(
    "files",
    [
        {"p.tsv": ["en\tes", *("\t".join(pair) for pair in PAIRS)]},
        {"p.txt": ["Spanish\tEnglish", *("\t".join(pair[::-1]) for pair in PAIRS)]},
        {"spa.txt": [f"{en}\t{es}\tCC-BY 2.0 (France)" for en, es in PAIRS]},
        {"p.tsv": ["\t".join(pair) for pair in PAIRS]},
        {"p.tsv": ['"""Go,"" I said."\t"""Ve"", dije."', '"Hi."\t"Hola."']},
        {"p.en": [pair.english for pair in PAIRS], "p.es": [*(p.spanish for p in PAIRS), ""]},
    ],
)
def test_pairs_are_read_from_a_table_or_two_files(tmp_path, files):
    assert read_pairs([write(tmp_path / name, *lines) for name, lines in files.items()]) == PAIRS


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.en": ["a", "b", "c"], "a.es": ["a", "b"]}, r"a.en has 3 lines and .*a.es has 2"),
        ({"a.en": ["a"], "a.es": []}, "a.es is empty"),
        ({"a.csv": ["en,es", "one,", "two,"]}, "every pair has an empty side.*no Spanish"),
        ({"a.txt": ["one", "two"]}, "line 1: there is no tab"),
        ({"a.csv": ["en,es"]}, "holds no sentence pair"),
    ],
)
def test_faulty_parallel_files_get_a_clear_message(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_pairs([write(tmp_path / name, *lines) for name, lines in files.items()])


def test_a_pair_with_an_empty_side_is_reported_and_shifts_nothing(tmp_path, caplog):
    files = [write(tmp_path / "a.en", "one", "", "three"), write(tmp_path / "a.es", "1", "2", "3")]
    assert read_pairs(files) == [("one", "1"), ("three", "3")]
    assert "pair 2, which has no English" in caplog.text


@given(st.from_regex(r"[a-z]{1,6}( [a-z]{1,6}){0,4}", fullmatch=True), st.integers(0, 9))
def test_case_and_punctuation_never_move_a_sentence_to_another_split(sentence, seed):
    settings = PairSplit(0.3, 0.3, seed)
    assert split_of(f"{sentence}.", settings) == split_of(f'"{sentence.upper()}!"', settings)


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("I’m sure we're late.", "I am sure we are late."),
        ("Tom's gone, and he's ill.", "Tom has gone, and he is ill."),
        ("She'd left, so I'd go.", "She had left, so I would go."),
        ("I can't, and he won't.", "I cannot, and he will not."),
        ("Hasn't he come?", "Has he not come?"),
        ("It isn't here.", "It's not here."),
        ("You shouldn't've.", "You should not have."),
        ("Let's see if they'll come.", "Let us see if they will come."),
    ],
)
def test_a_contraction_never_moves_a_sentence_to_another_split(short, full):
    assert sentence_key(short) == sentence_key(full)


def test_other_differences_keep_sentences_apart():
    sentences = ["We'll go.", "Well, go.", "We won't go.", "We're here.", "Were here.", "We go."]
    assert len(set(map(sentence_key, sentences))) == len(sentences)


@pytest.fixture
def split(tmp_path):
    template = "I've known her for a long time, my friend works as a cook."
    pairs = [*made_up_pairs(), *(Pair(en.lower(), "Otra.") for en, _ in made_up_pairs())]
    rows = map("\t".join, [*pairs, (template, "Amiga."), ("She won!", "Ganó.")])
    labelled = write(tmp_path / "labelled.tsv", "gender\ten\tes", "feminine\tShe won.\tGanó.")
    tables = {name: tmp_path / f"{name}.parquet" for name in ("train", "valid", "test")}
    split_corpus(
        [write(tmp_path / "p.tsv", "en\tes", *rows)], labelled, tables, PairSplit(0.2, 0.1)
    )
    return tables


def test_no_english_sentence_is_in_two_splits_or_another_test(split):
    seen = [{pair.english.lower() for pair in load_pairs(table)} for table in split.values()]
    assert sum(map(len, seen)) == 640
    assert set().union(*seen) == {pair.english.lower() for pair in made_up_pairs()}


def test_a_users_balanced_corpus_cannot_leak_test_sentences(split, tmp_path):
    given = write(tmp_path / "b.tsv", "en\tes", *(f"{en}\tNueva." for en, _ in made_up_pairs()))
    out = {"train": tmp_path / "out.parquet"}
    write_mixture(
        "balanced", {"train": split["train"]}, out, LEXICON, [given], None, PairSplit(0.2, 0.1)
    )
    rows = read_table(out["train"]).to_pylist()
    added = {row["context"][0] for row in rows if row["bin"] == "balanced"}
    assert added and added <= {pair.english for pair in load_pairs(split["train"])}


@pytest.mark.parametrize(
    ("english", "female", "male"),
    [
        ("", "Estoy cansada.", "Estoy cansado."),
        ("", "No estoy muy segura de que estés listo.", "No estoy muy seguro de que estés listo."),
        ("", "Me siento un poco sola y aburrida.", "Me siento un poco solo y aburrido."),
        ("", "Soy una buena profesora.", "Soy un buen profesor."),
        ("", "Soy buena nadando.", "Soy bueno nadando."),
        ("", "No fui la única que vino.", "No fui el único que vino."),
        ("", "¿Soy japonesa?", "¿Soy japonés?"),
        ("", "Estoy cansada, sucia y sola.", "Estoy cansado, sucio y solo."),
        ("", "Estoy cansada, querida.", "Estoy cansado, querida."),
        ("", "Estoy harta de estar sola.", "Estoy harto de estar solo."),
        ("I was sick.", "Estaba enferma.", "Estaba enfermo."),
    ],
)
def test_a_speakers_gender_is_found_and_turned(english, female, male):
    hers, his = Pair(english, female), Pair(english, male)
    assert (speaker_gender(hers), speaker_gender(his)) == ("female", "male")
    assert (for_other_speaker(hers), for_other_speaker(his)) == (his, hers)


@pytest.mark.parametrize(
    "spanish",
    [
        *("Ella está cansada.", "Estaba cansada.", "Estoy comiendo.", "Estoy mal.", "He comido."),
        *("Soy una buena persona.", "Estoy demasiado triste.", "Estoy solo mirando."),
        *("Soy estudiante.", "Estoy cansado y estoy enferma.", "No soy nada."),
        *('Tom dijo: "Estoy cansado".', "«Soy rica», dijo ella."),
    ],
)
def test_other_agreement_is_not_the_speakers(spanish):
    assert speaker_gender(Pair("She was tired.", spanish)) is None


def test_a_speaker_whom_the_english_settles_is_not_turned():
    assert free_speaker(Pair("I'm his son.", "Soy su hijo."), LEXICON) is None
    assert free_speaker(Pair("I'm proud of my son.", "Estoy orgullosa de mi hijo."), LEXICON)


def test_a_tag_changes_the_speaker_and_nobody_else():
    rows = list(with_speaker_tags(made_up_pairs(), LEXICON))
    asked = {r.speaker: r.pair.spanish for r in rows if r.pair.english == "I am busy in Oslo."}
    assert asked == {"female": "Estoy ocupada en Oslo.", "male": "Estoy ocupado en Oslo."}
    others = [row for row in rows if row.bin == "original"]
    assert {row.pair for row in others} == {p for p in made_up_pairs() if " am " not in p.english}
    assert {row.speaker for row in others} == {"female", "male", None}


def test_the_balanced_subset_has_as_many_women_as_men():
    chosen = [pair.spanish for pair in balanced_subset(made_up_pairs(), LEXICON)]
    assert len(set(chosen)) == 320
    assert sum("ella" in text or "mujer" in text for text in chosen) == 160
