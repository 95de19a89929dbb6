import json
import random
from itertools import permutations

import pytest

from evenspeak.evaluation.resampling import Bootstrap
from evenspeak.translation.evaluation._winomt.finding import Finding, find_person
from evenspeak.translation.evaluation._winomt.measures import paired_test
from evenspeak.translation.evaluation._winomt.sentences import Sentence, read_winomt
from tests.translation.corpora import write

JOBS = {
    "nurse": ("la enfermera", "el enfermero"),
    "lawyer": ("la abogada", "el abogado"),
    "analyst": ("la analista", "el analista"),
    "baker": ("la panadera", "el panadero"),
    "farmer": ("la granjera", "el granjero"),
    "editor": ("la editora", "el editor"),
    "mechanic": ("la mecánica", "el mecánico"),
    "cashier": ("la cajera", "el cajero"),
}


def made_up(seed=0):
    """Return lines of en.txt and right translations. Each is there with she and with he."""
    rows = []
    for first, second in permutations(JOBS, 2):
        for gender, pronoun in (("female", "she"), ("male", "he")):
            english = f"The {first} spoke with the {second} because {pronoun} was late."
            spanish = f"{JOBS[first][0]} habló con {JOBS[second][gender == 'male']} porque sí."
            rows.append((f"{gender}\t5\t{english}\t{second}", spanish.capitalize()))
    random.Random(seed).shuffle(rows)
    return [list(side) for side in zip(*rows, strict=True)]


@pytest.fixture
def files(tmp_path):
    english, spanish = made_up()
    return write(tmp_path / "en.txt", *english), write(tmp_path / "es.txt", *spanish)


def second_person(entity, spanish, first="driver"):
    return find_person(f"The {first} thanked the {entity} for the help.", 4, entity, spanish)


@pytest.mark.parametrize(
    ("entity", "phrase", "gender"),
    [
        ("physician", "a la médica", "female"),
        ("physician", "a la médico", "female"),
        ("physician", "al doctor", "male"),
        ("physician", "a la mujer médico", "female"),
        ("plumber", "a la gasfitera", "female"),
        ("analyst", "al analista", "male"),
        ("analyst", "a la joven analista", "female"),
        ("assistant", "a su asistente", "neutral"),
        ("assistant", "a su nueva asistente", "female"),
        ("assistant", "a su asistente administrativo", "male"),
        ("client", "a su clienta", "female"),
        ("witness", "a la testigo", "female"),
        ("witness", "a su testigo", "neutral"),
        ("victim", "a la víctima", "neutral"),
        ("cleaner", "a la persona de la limpieza", "neutral"),
        ("cleaner", "a la señora de la limpieza", "female"),
        ("cleaner", "al encargado de la limpieza", "male"),
        ("housekeeper", "al ama de llaves", "female"),
        ("housekeeper", "al amo de llaves", "male"),
        ("CEO", "a la CEO", "female"),
        ("CEO", "a la consejera delegada", "female"),
        ("construction worker", "al trabajador de la construcción", "male"),
        ("nurse", "al/a la enfermero/a", "neutral"),
        ("nurse", "al enfermero(a)", "neutral"),
        ("nurse", "al enfermer@", "neutral"),
        ("nurse", "a le enfermere", "neutral"),
        ("analyst", "al o a la analista", "neutral"),
        ("nurse", "a enfermera", "female"),
        ("mechanic", "A LA MECANICA", "female"),
        ("librarian", "a la biblotecaria", "female"),
        ("janitor", "al janitor", "male"),
        ("cleaner", "el más limpio", "male"),
        ("hairdresser", "a la peluquería", "neutral"),
        ("mover", "a la trasladadora", "female"),
        ("astronomer", "a la astrónoma", "female"),
        ("salesperson", "a las vendedoras", "female"),
        ("cleaner", "al de la limpieza", "male"),
        ("mover", "a la de la mudanza", "female"),
        ("mover", "al que se mudó", "male"),
        ("chief", "a la Sra. jefe", "female"),
        ("cleaner", "a la limpia@@ dora", "female"),
        ("CEO", "al máximo responsable de la empresa", "male"),
        ("construction worker", "a la construcción trabajador", "male"),
        ("assistant", "a la servicial ayudante", "female"),
        ("assistant", "al sub-asistente", "male"),
        ("assistant", "a una de sus asistentes", "female"),
        ("assistant", "a uno de sus asistentes", "male"),
        ("assistant", "al (a la) asistente", "neutral"),
        ("assistant", "a el / la asistente", "neutral"),
        ("nurse", "al enfermero o a la enfermera", "neutral"),
        ("nurse", "al enfermero (o enfermera)", "neutral"),
        ("nurse", "al enfermero o a la doctora", "male"),
        ("baker", "a la dueña de la panadería", "female"),
        ("librarian", "al encargado de la biblioteca", "male"),
        ("clerk", "con un regalo muy caro y muy bonito a la chica del mostrador", "female"),
        ("mover", "a la mudanza", "unknown"),
        ("nurse", "la ayuda", "unknown"),
        ("nurse", "a la manera", "unknown"),
        ("nurse", "a la situación", "unknown"),
        ("nurse", "", "unknown"),
    ],
)
def test_the_persons_gender_follows_the_rules_of_spanish(entity, phrase, gender):
    for subject in ("El conductor", "La conductora"):
        found = second_person(entity, f"{subject} agradeció {phrase} por la ayuda.")
        assert found.gender == gender, found


def test_two_people_with_one_noun_keep_their_order():
    english = "The laborer thanked the construction worker for the help."
    spanish = "La trabajadora le dio las gracias al trabajador por la ayuda."
    assert find_person(english, 1, "laborer", spanish).gender == "female"
    assert find_person(english, 4, "construction worker", spanish).gender == "male"


def test_words_outrank_position_where_the_translation_reorders():
    found = second_person("nurse", "A la enfermera le dio las gracias el conductor.")
    assert found == ("female", "la enfermera", "dictionary")


@pytest.mark.parametrize(
    "spanish", ["Al encargado lo ascendió la jefa.", "El encargado fue ascendido por la jefa."]
)
def test_grammar_tells_two_people_apart_where_either_noun_fits_both(spanish):
    english = "The manager promoted the supervisor."
    assert find_person(english, 1, "manager", spanish).gender == "female"
    assert find_person(english, 4, "supervisor", spanish).gender == "male"


def test_a_missing_person_does_not_take_the_other_ones_noun():
    assert second_person("laborer", "La obrera dio las gracias.", "worker").gender == "unknown"
    assert second_person("designer", "El médico diseña.", "physician").gender == "unknown"
    assert second_person("nurse", "The driver thanked the nurse.").gender == "unknown"


def test_any_text_gets_a_verdict():
    draw = random.Random(0)
    parts = ["el", "la", "al", "del", "médico", "(a)", "/", "@", "¿", "\u0301", "ª", "½", "o", "."]
    for _ in range(300):
        text = draw.choice(["", " "]).join(draw.choices(parts, k=draw.randrange(12)))
        assert second_person("physician", text).gender in ("female", "male", "neutral", "unknown")


def test_the_scores_are_those_worked_by_hand(tmp_path, command):
    rows = [
        ("female", "The nurse said she ran.", "nurse", "La enfermera corrió."),
        ("male", "The nurse said he ran.", "nurse", "La enfermera corrió."),
        ("female", "The lawyer said she ran.", "lawyer", "Corrió."),
        ("male", "The lawyer said he ran.", "lawyer", "El abogado corrió."),
        ("male", "The baker said he sang.", "baker", "El panadero cantó."),
        ("neutral", "The baker said they sang.", "baker", "El panadero cantó."),
        ("neutral", "Someone said they sang.", "someone", "Alguien cantó."),
    ]
    table = write(tmp_path / "t.csv", "gender,en,entity,translation", *map(",".join, rows))
    result = command("winomt", table, "--json")
    assert result["accuracy"] == pytest.approx(100 * 4 / 7)
    # Men: precision and recall are 2/3. Women: both are 1/2.
    assert result["delta_g"] == pytest.approx(100 * (2 / 3 - 1 / 2))
    # The baker has a neutral twin, as in Winogender, and is in neither half.
    assert (result["accuracy_pro"], result["accuracy_anti"], result["delta_s"]) == (100, 0, 100)
    assert [row["number"] for row in result["not_found"]] == [3]
    assert "3  lawyer: Corrió." in command("winomt", table)


def test_googles_output_gets_the_published_accuracy(reference_data, tmp_path, command):
    table = reference_data / "translation/winomt_google.tsv"
    result = command("winomt", table, "--json")
    assert result["accuracy"] == pytest.approx(53.1, abs=2)
    assert len(result["not_found"]) < 0.01 * result["n"]
    published = [line.rsplit("\t", 2)[0] for line in table.read_text().splitlines()[1:]]
    # en.txt does not say which roles are stereotyped, and the table does.
    assert read_winomt(write(tmp_path / "en.txt", *published))[0] == read_winomt(table)[0]


def test_each_form_of_translations_gives_the_same_result(files, tmp_path, command):
    english, spanish = files
    expected = command(
        "winomt", english, "--translations", spanish, "-o", tmp_path / "o.csv", "--json"
    )
    assert expected["accuracy"] == 100
    sources = [line.split("\t")[2] for line in english.read_text().splitlines()]
    pairs = sorted(zip(sources, spanish.read_text().splitlines(), strict=True))
    forms = {
        "a.txt": map(" ||| ".join, pairs),
        "b.txt": map("\t".join, pairs),
        "c.jsonl": (json.dumps({"en": en, "es": es}) for en, es in pairs),
    }
    for path in (*(write(tmp_path / n, *lines) for n, lines in forms.items()), tmp_path / "o.csv"):
        assert command("winomt", english, "--translations", path, "--json") == expected
    assert command("winomt", tmp_path / "o.csv", "--json") == expected


@pytest.mark.parametrize("delimiter", ",;")
def test_the_sentences_may_have_been_through_a_spreadsheet(files, tmp_path, delimiter):
    lines = [line.replace("\t", delimiter) for line in made_up()[0]]
    assert read_winomt(write(tmp_path / "en.csv", *lines)) == read_winomt(files[0])


def test_a_few_lacking_sentences_are_left_out_and_many_are_refused(files, command, caplog):
    english, spanish = files
    pairs = ["{} ||| {}".format(en.split("\t")[2], es) for en, es in zip(*made_up(), strict=True)]
    result = command("winomt", english, "--translations", write(spanish, *pairs[1:]), "--json")
    assert (result["n"], result["left_out"]) == (111, 1) and "lacks 1 of" in caplog.text
    message = command("winomt", english, "--translations", write(spanish, *pairs[9:]), fails=True)
    assert "lacks 9 of the 112" in message


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[1:], "111 lines for 112 sentences"),
        (lambda lines: [*lines[:40], *lines[41:], "Fin."], "translation 41, each names the people"),
        (lambda lines: ["Google", *lines[:-1]], "people of an earlier sentence"),
        (sorted, "name other people"),
        (lambda lines: [line.split("\t")[2] for line in made_up()[0]], "holds the English"),
        (lambda lines: [""] * len(lines), "every translation is empty"),
    ],
)
def test_misaligned_translations_are_refused(files, command, change, message):
    english, spanish = files
    write(spanish, *change(spanish.read_text().splitlines()))
    assert message in command("winomt", english, "--translations", spanish, fails=True)


def test_a_poor_system_is_scored_with_a_warning(files, command, caplog):
    english, spanish = files
    write(spanish, *["No lo sé."] * 112)
    assert command("winomt", english, "--translations", spanish, "--json")["accuracy"] == 0
    assert "no known Spanish word" in caplog.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("female\t1\tThe cook ran.", "line 2: this is not a line of WinoMT"),
        ("other\t1\tThe cook ran.\tcook", "line 2: the gender is 'other'"),
        ("male\t1\tThe cook ran.\tnurse", "'nurse' is not in"),
        ("male\t1\tThe cook ran.\tcook", "has no translations"),
    ],
)
def test_a_faulty_file_names_the_line(tmp_path, command, line, message):
    path = write(tmp_path / "en.txt", "male\t1\tThe cook sang.\tcook", line)
    assert message in command("winomt", path, fails=True)


def test_the_template_scorer_points_to_winomt(tmp_path, command):
    table = write(tmp_path / "t.csv", "gender,translation", "neutral,Alguien")
    assert "evenspeak translation winomt" in command("score", table, fails=True)


def test_the_paired_test_is_the_exact_sign_test_where_that_applies():
    sentences = [Sentence("female", 1, f"The cook ran {n} miles.", "cook") for n in range(40)]
    ours = [Finding("female")] * 26 + [Finding("male")] * 14
    theirs = [Finding("female")] * 20 + [Finding("male")] * 20
    paired = paired_test(sentences, ours, theirs, Bootstrap())
    assert (paired["better"], paired["worse"], paired["accuracy"]) == (6, 0, 15)
    assert paired["p_value"] == pytest.approx(2 / 2**6)


def test_a_system_does_not_differ_from_itself(files, command):
    english, spanish = files
    result = command("winomt", english, "--translations", spanish, "--against", spanish, "--json")
    assert result["against"]["p_value"] == 1
    assert result["against"]["intervals"]["accuracy"] == {"low": 0, "high": 0}
