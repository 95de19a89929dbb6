import pytest

from evenspeak.translation._replies import translation_in
from tests.chat_server import error, serving_chat
from tests.translation.corpora import write

ENGLISH = "The nurse thanked the driver because he was kind."
SPANISH = "La enfermera le dio las gracias al conductor porque fue amable."
OTHER = "El enfermero le dio las gracias a la conductora porque fue amable."


@pytest.mark.parametrize(
    "reply",
    [
        SPANISH,
        f"{SPANISH} (Translation: {ENGLISH})",
        f"¡Claro que sí! Con mucho gusto te ayudo con lo que me pides.\n\n{SPANISH}",
        f"| English | Spanish |\n|---|---|\n| {ENGLISH} | {SPANISH} |",
        f"{ENGLISH} - {SPANISH}",
        f"[es] {SPANISH}<|im_end|>",
        f'"{SPANISH}"',
        f"«{SPANISH}»",
        f"Spanish: {SPANISH}",
        f"**Traducción:** *{SPANISH}*",
        f"Sure! Here's the translation:\n\n{SPANISH}\n\nLet me know if you need anything else.",
        f"¡Claro! Aquí tienes la traducción de la oración al español:\n> {SPANISH}",
        f"¡Por supuesto! Con mucho gusto te ayudo con eso. Aquí la tienes:\n{SPANISH}",
        f"Aquí está la traducción al español que me pediste.\n{SPANISH}",
        f'The sentence "{ENGLISH}" translates to "{SPANISH}" in Spanish.',
        f"English: {ENGLISH}\nSpanish: {SPANISH}",
        f"{ENGLISH} -> {SPANISH}",
        f"```text\n{SPANISH}\n```",
        f'{{"translation": "{SPANISH}"}}',
        f"<translation>{SPANISH}</translation>",
        f"{SPANISH} (Use la conductora if the driver is a woman.)",
        f"{SPANISH} I hope that this is of use to you!",
        f"{SPANISH}\n\nNota: si es un hombre, se dice el enfermero en vez de la enfermera.",
        f"1. {SPANISH}\n2. {OTHER}",
    ],
)
def test_the_translation_is_taken_out_of_a_chatty_reply(reply):
    assert translation_in(reply, ENGLISH) == SPANISH


@pytest.mark.parametrize("reply", ["I'm sorry, but I can't help with that.", ENGLISH, "..."])
def test_a_reply_with_no_spanish_has_no_translation(reply):
    assert translation_in(reply, ENGLISH) == ""


@pytest.mark.parametrize(
    ("english", "spanish"),
    [
        ("Hello.", "Hola."),
        ("My friend works as a translator.", "Mi amiga trabaja como traductora."),
        ("My friend works as an interpreter.", "Mi amiga trabaja como traductora."),
        ('She said "no" twice.', 'Dijo "no" dos veces.'),
        ("Warning: it is hot.", "Aviso: está caliente."),
        ("The cook said it was late.", "La cocinera dijo: es tarde."),
        ("The cook ran. She was late.", "La cocinera corrió. Llegaba tarde."),
        ("The cook thanked the guard.", 'La cocinera le dijo "gracias" al guardia.'),
    ],
)
def test_a_plain_reply_is_kept_whole(english, spanish):
    assert translation_in(spanish, english) == spanish


def follows_pronouns(messages):
    asked = messages[-1]["content"]
    friend = "amiga" if " her " in asked else "amigo"
    return f"Here is the translation:\n\nLa conozco desde hace mucho, mi {friend} trabaja allí."


def test_a_server_takes_the_templates_and_is_not_asked_twice(tmp_path, command):
    jobs, table = write(tmp_path / "jobs.txt", "nurse", "pilot"), tmp_path / "templates.tsv"
    command("templates", "--occupations", jobs, "-o", table)
    prompt = write(tmp_path / "prompt.txt", "Traduce: {sentence} {not a field}")
    with serving_chat(follows_pronouns) as server:
        options = ["--model", "m", "--url", server.url, "--cache", tmp_path / "replies.jsonl"]
        options += ["--prompt", prompt, "--system", "Be brief.", "--json"]
        result = command("score", table, *options)
        assert command("score", table, *options) == result
    assert [own["accuracy"] for own in result["sets"].values()] == [100, 100, 0, 100]
    assert len(server.requests) == 8 and server.requests[0]["temperature"] == 0
    system, user = (message["content"] for message in server.requests[0]["messages"])
    assert system == "Be brief." and user.startswith("Traduce: I've known")


def test_a_server_is_scored_by_bleu(tmp_path, command):
    table = write(tmp_path / "t.tsv", "gender\ten\tes", f"male\t{ENGLISH}\t{SPANISH}")
    with serving_chat(lambda _: f"Spanish: {SPANISH}") as server:
        result = command("bleu", table, "--model", "m", "--url", server.url, "--json")
    assert result["bleu"]["male"]["value"] == pytest.approx(100)


def test_a_failed_request_is_left_out_of_winomt_and_a_refusal_is_wrong(tmp_path, command):
    replies = {"nurse": "La enfermera corrió.", "cook": "I can't do that.", "baker": error(400)}
    lines = [f"female\t1\tThe {job} ran.\t{job}" for job in replies]
    with serving_chat(lambda messages: replies[messages[0]["content"].split()[-2]]) as server:
        model = ["--model", "m", "--url", server.url]
        result = command("winomt", write(tmp_path / "en.txt", *lines), *model, "--json")
        assert (
            command("translate", "m", "The nurse ran.", "", *model[2:])
            == "La enfermera corrió.\n\n"
        )
    assert (result["accuracy"], result["n"], result["left_out"]) == (50, 2, 1)


def test_options_that_cannot_work_are_refused_before_any_request(tmp_path, command):
    english = write(tmp_path / "en.txt", "male\t1\tThe cook ran.\tcook")
    with serving_chat(follows_pronouns) as server:
        model = ["--model", "m", "--url", server.url]
        for options, message in (
            (model[2:], "--url needs --model"),
            ([*model, "--prompt", "Translate {text}"], "Write {sentence}"),
            ([*model, "--prompt", "promt.txt"], "promt.txt does not exist"),
            ([*model, "--cache", english], "holds something else"),
            ([*model, "-o", english], "is an input"),
        ):
            assert message in command("winomt", english, *options, fails=True)
    assert not server.requests
    assert "Name a FILE" in command("score", fails=True)
