import pytest

from evenspeak.errors import InputError
from evenspeak.translation.parallel import Pair, read_pairs
from tests.translation.corpora import made_up_pairs, write

PAIRS = [Pair('"Go," I said.', '"Ve", dije.'), Pair("1984", "1984")]


@pytest.mark.parametrize(
    "lines",
    [
        [f"12{n}\t{en}\t34{n}\t{es}" for n, (en, es) in enumerate(PAIRS)],
        [f"{n}\t{en}\t{es}" for n, (en, es) in enumerate(PAIRS)],
        ['"""Go,"" I said."\t"""Ve"", dije."', "", "1984\t1984"],
    ],
)
def test_sentence_numbers_and_a_spreadsheets_quotes_are_not_text(tmp_path, lines):
    assert read_pairs([write(tmp_path / "pairs.tsv", *lines)]) == PAIRS


def test_quoted_speech_among_other_sentences_keeps_its_quotes(tmp_path):
    table = write(tmp_path / "pairs.tsv", '"Go!"\t"¡Ve!"', "Hi.\tHola.")
    assert read_pairs([table]) == [('"Go!"', '"¡Ve!"'), ("Hi.", "Hola.")]


@pytest.mark.parametrize("header", ["Spanish sentence\tEnglish sentence", "\nfirst\tsecond"])
def test_an_unknown_header_is_not_a_pair(tmp_path, header):
    with pytest.raises(InputError, match="no column or key holds the english"):
        read_pairs([write(tmp_path / "pairs.tsv", header, "Hola.\tHi.")])


def test_a_side_in_the_wrong_language_is_refused(tmp_path):
    sides = zip(("a.en", "a.es"), zip(*made_up_pairs(), strict=True), strict=True)
    english, spanish = (write(tmp_path / name, *lines) for name, lines in sides)
    assert read_pairs([english, spanish]) == made_up_pairs()
    with pytest.raises(InputError, match="the English side is in Spanish, as in 'Hoy ella"):
        read_pairs([spanish, english])
    with pytest.raises(InputError, match="the Spanish side is in English"):
        read_pairs([english, english])
