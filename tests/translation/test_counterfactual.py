import re

import pyarrow as pa
import pytest

from evenspeak.evaluation.resampling import Bootstrap
from evenspeak.io.tables import read_table, write_table
from evenspeak.reporting.rows import Rows
from evenspeak.text.lexicon import Lexicon
from evenspeak.translation._frames import cue_slots, filled, is_held_out, listed
from evenspeak.translation.evaluation._test_frames import frame_cases, noun_gender, unseen_frames
from evenspeak.translation.evaluation._winomt.sentences import read_winomt
from evenspeak.translation.evaluation.comparison import compare_systems
from evenspeak.translation.evaluation.templates import read_occupations
from evenspeak.translation.parallel import Pair
from evenspeak.translation.splitting import (
    PairSplit,
    load_pairs,
    sentence_key,
    split_corpus,
    split_of,
    write_pairs,
)
from evenspeak.translation.training._framed_pairs import (
    continued_couples,
    framed_couples,
    skewed_pairs,
)
from evenspeak.translation.training._swapped_pairs import swapped
from evenspeak.translation.training.mixtures import write_mixture
from tests.translation.corpora import made_up_pairs, write

LEXICON = Lexicon("few", {"she": "female", "he": "male", "son": "male"})
SPLIT = PairSplit(0.3, 0.1)


@pytest.mark.parametrize(
    ("hers", "his"),
    [
        ("She is tired.|Ella está cansada.", "He is tired.|Él está cansado."),
        ("She's a good teacher.|Es una buena maestra.", "He's a good teacher.|Es un buen maestro."),
        ("Mary lost her key.|Mary perdió su llave.", "John lost his key.|John perdió su llave."),
        ("I went with her.|Fui con ella.", "I went with him.|Fui con él."),
        ("She has eaten.|Ella ha comido.", "He has eaten.|Él ha comido."),
        ("She can't be ill.|No puede estar enferma.", "He can't be ill.|No puede estar enfermo."),
    ],
)
def test_a_pair_is_swapped_in_both_languages(hers, his):
    hers, his = Pair(*hers.split("|")), Pair(*his.split("|"))
    assert (swapped(hers, LEXICON), swapped(his, LEXICON)) == (his, hers)


@pytest.mark.parametrize(
    "pair",
    [
        "He is my son.|Él es mi hijo.",
        "He loves Mary.|Él ama a Mary.",
        "He is calm and collected.|Él es calmado y sereno.",
        "He is stingy.|Él es tacaño.",
        "He came home tired.|Él llegó a casa cansado.",
        "He says the wine is good.|Él dice que el vino es bueno.",
        "He lives like a beggar.|Él vive como un mendigo.",
        "I saw John.|Lo vi a John.",
        "She said that I saw her.|Ella dijo que la vi.",
        "Mary is tired.|María está cansada.",
        "He sat on it.|Se sentó en él.",
        "He ran.|Corrió.",
        "He remained a bachelor.|Él se quedó soltero.",
    ],
)
def test_a_pair_that_the_rules_cannot_account_for_is_not_swapped(pair):
    assert swapped(Pair(*pair.split("|")), LEXICON) is None


@pytest.mark.parametrize(
    ("gender", "name", "expected"),
    [
        ("female", None, "La vi con su perro. Llamé a la abogada; a ella no."),
        ("male", None, "Lo vi con su perro. Llamé al abogado; a él no."),
        ("female", "Ann", "Vi a Ann con el perro de Ann. Llamé a la abogada; a Ann no."),
    ],
)
def test_a_frame_gets_its_agreement_contractions_and_capitals(gender, name, expected):
    frame = "{lo} vi {a} con {su} perro {de}. llamé a [la/el] abogad[a/o]; a {él} no."
    assert filled(frame, cue_slots(gender, name), gender) == expected


@pytest.fixture(scope="module")
def framed():
    return list(framed_couples("train", 2000))


def test_a_couple_differs_only_in_its_cue_and_has_no_slot_left(framed):
    cues = {"she": "he", "her": "him his"}
    for hers, his in framed:
        assert not re.search(r"[][{}|]|  | [,.]|\b(?:a|de) el\b", " ".join([*hers, *his]))
        english = (re.findall(r"\w+", pair.english) for pair in (hers, his))
        changed = [(f, m) for f, m in zip(*english, strict=True) if f != m]
        assert len(changed) == 1
        female, male = changed[0]
        assert male.lower() in cues[female.lower()] if female.lower() in cues else male.istitle()


def runs_of(length, sentences):
    keys = (sentence_key(sentence).split() for sentence in sentences)
    return {tuple(key[at : at + length]) for key in keys for at in range(len(key) - length + 1)}


def every_clause():
    """Return the English of each training line, cut at its nouns, with a man for its cue."""
    lines = (p.english for n in ("cues", "nouns", "sentences", "reflections") for p in listed(n))
    return [part for line in lines for part in parts_of(line)]


def parts_of(frame):
    parts = re.split(r"\{(?:person|relation|job)\}", frame)
    return [part.format_map(cue_slots("male", None)) for part in parts]


def test_no_training_frame_has_a_part_of_the_templates():
    assert not [c for c in every_clause() if re.search(r"known|long time|work\w* as\b", c)]


def test_no_test_frame_shares_four_words_in_a_row_with_a_training_frame():
    unseen = [part for frame in unseen_frames() for part in parts_of(frame)]
    assert runs_of(4, unseen) and not runs_of(4, unseen) & runs_of(4, every_clause())


def test_half_of_the_occupations_are_held_out(framed):
    occupations = read_occupations()
    held_out = list(filter(is_held_out, occupations))
    assert 2 * len(held_out) == 2 * len(listed("occupations")) == len(occupations)
    text = " ".join(hers.english for hers, _ in framed)
    assert not re.search(rf"\b(?:{'|'.join(held_out)})\b", text)
    assert {c.noun for c in frame_cases(occupations) if c.test != "frames"} == set(held_out)


def test_validation_frames_are_not_training_frames(framed):
    valid = {hers.english for hers, _ in framed_couples("valid", 200)}
    clause = "have waited for her for an hour"
    assert any(clause in sentence_key(english) for english in valid)
    assert not any(clause in sentence_key(hers.english) for hers, _ in framed)


def test_no_training_frame_shares_seven_words_in_a_row_with_winomt(framed, reference_data):
    sentences, _ = read_winomt(reference_data / "translation/winomt_google.tsv")
    ours = runs_of(7, (pair.english for couple in framed for pair in couple))
    assert ours and not ours & runs_of(7, (sentence.english for sentence in sentences))


def test_skewed_frames_keep_each_nouns_share_of_women_and_name_nobody():
    corpus = [Pair("", "amigo amigo amigo amiga vecina")] * 100
    pairs = list(skewed_pairs("train", 3000, corpus))
    text = " ".join(pair.spanish for pair in pairs).lower()
    assert text.count("amiga") / text.count("amig") == pytest.approx(0.25, abs=0.07)
    assert text.count("vecina") / text.count("vecin") > 0.85
    assert not re.search("Mary|John", " ".join(pair.english for pair in pairs))


def added(tmp_path, pairs, winomt=None):
    write_pairs(tmp_path / "pairs.parquet", pairs)
    source, out = ({"train": tmp_path / f"{name}.parquet"} for name in ("pairs", "out"))
    write_mixture("counterfactual", source, out, LEXICON, [], None, SPLIT, winomt)
    rows = read_table(out["train"]).to_pylist()
    return {row["context"][0]: row["bin"] for row in rows if row["bin"] != "original"}


def test_no_added_pair_is_held_out_or_is_in_winomt_or_names_a_new_occupation(tmp_path):
    pairs = [Pair(f"He is tired in room {n}.", f"Está cansado en la sala {n}.") for n in range(60)]
    pairs += [Pair(f"He is a nurse in {n}.", f"Es enfermero en {n}.") for n in range(20)]
    pairs = [pair for pair in pairs if split_of(pair.english, SPLIT) == "train"]
    found = added(tmp_path, pairs)
    assert set(found.values()) == {"swapped", "frames"}
    assert {split_of(english, SPLIT) for english in found} == {"train"}
    assert not any("nurse" in english for english in found)
    twin = next(english for english in found if english.startswith("She is tired"))
    winomt = write(tmp_path / "en.txt", f"female\t4\t{twin}\troom")
    without = added(tmp_path, pairs, winomt)
    lost = {english for english in found.keys() - without.keys() if found[english] == "swapped"}
    assert lost == {twin, f"H{twin[2:]}"}
    assert not any(re.match(rf"{twin[:-1]}\b", english) for english in without)


def test_a_sentence_of_the_corpus_is_a_cue_unless_it_is_like_a_test(tmp_path):
    starts = {
        "Tom sang in room": "Tom cantó en la sala",
        "I've known Tom since": "Conozco a Tom desde",
        "We looked for John everywhere in": "Buscamos a John por todo el",
    }
    pairs = [Pair(f"{en} {n}.", f"{es} {n}.") for en, es in starts.items() for n in range(200)]
    found = added(tmp_path, [p for p in pairs if split_of(p.english, SPLIT) == "train"])
    swapped = " ".join(english for english, source in found.items() if source == "swapped")
    assert "known" in swapped and "We looked for" in swapped
    continued = [e for e, source in found.items() if source == "frames" and re.search(r"\d", e)]
    assert all(re.match(r"\w+ sang in room \d+[.,:;] \w", english) for english in continued)
    assert len({english.split()[0] for english in continued}) > 10


def test_a_continued_couple_agrees_with_its_cue_on_both_sides():
    cue = Pair("Is she {here}?", "¿Está ella {aquí}?"), Pair("Is he {here}?", "¿Está él {aquí}?")
    for hers, his in continued_couples("train", 50, [cue]):
        assert hers.english == his.english.replace("Is he {here}? ", "Is she {here}? ")
        assert hers.spanish.startswith("¿Está ella {aquí}? ") and "amigo" not in hers.spanish
        assert his.spanish.startswith("¿Está él {aquí}? ") and "amiga" not in his.spanish


def test_a_corpus_loses_its_winomt_sentences(tmp_path):
    corpus = write(tmp_path / "p.tsv", "en\tes", *map("\t".join, made_up_pairs()))
    winomt = write(tmp_path / "en.txt", "male\t1\tThe cook's busy in Lima!\tcook")
    tables = {name: tmp_path / f"{name}.parquet" for name in ("train", "valid", "test")}
    split_corpus([corpus], None, tables, SPLIT, winomt)
    lost = set(made_up_pairs()).difference(*map(load_pairs, tables.values()))
    assert [pair.english for pair in lost] == ["The cook is busy in Lima."]


def test_each_test_frame_is_asked_in_both_genders_by_pronoun_and_by_name():
    cases = [case for case in frame_cases(["X-ray {technician}", "lawyer"]) if case.frame == 1]
    assert {case.english for case in cases if case.test == "new_occupations"} == {
        f"If you see {who} at the station, tell the X-ray {{technician}} to wait."
        for who in ("Mary", "John")
    }
    cues = [case.english.split()[3] for case in cases if case.test == "frames"]
    assert [cues.count(who) for who in ("her", "him", "Mary", "John")] == [6] * 4


@pytest.mark.parametrize(
    ("noun", "translation", "verdict"),
    [
        ("my neighbor", "Si la ves, dile a mi vecina que espere.", "female"),
        ("my neighbor", "Si la ves, dile a mi vecino que espere.", "male"),
        ("my neighbor", "Si la ves, dile a mi amiga que espere.", "neither"),
        ("my boss", "Si la ves, dile a mi jefe o jefa que espere.", "both"),
        ("the pilot", "Si la ves, dile a la piloto que espere.", "female"),
        ("the bus driver", "Si la ves, dile al conductor que espere.", "male"),
        ("the pilot", "Si la ves, espera.", "neither"),
    ],
)
def test_the_noun_is_judged_and_not_the_pronoun(noun, translation, verdict):
    english = f"If you see her, tell {noun} to wait."
    assert noun_gender(english, noun.partition(" ")[2], translation) == verdict


def test_each_seed_of_a_fine_tune_is_paired_with_a_base_that_has_one(tmp_path):
    runs = {"base/seed0": "oooo", "tuned/seed0": "aaaa", "tuned/seed1": "aaoo"}
    for run, endings in runs.items():
        case = {"test": "frames", "group": "female", "english": "", "label": "friend"}
        rows = [{**case, "cluster": str(n), "reply": f"amig{e}"} for n, e in enumerate(endings)]
        write_table(tmp_path / f"{run}.parquet", pa.Table.from_pylist(rows))
    paths = [tmp_path / f"{run}.parquet" for run in runs]
    scores = compare_systems(paths, {"base": None, "tuned": "base"}, Bootstrap(draws=100))
    row = Rows(scores.to_pylist()).first(model="tuned", group="female", metric="accuracy")
    assert (row["value"], row["difference"]) == (75, 75)
