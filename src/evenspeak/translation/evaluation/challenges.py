"""Everything that a translator is tested on, as one table of examples."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from evenspeak.io.tables import write_table
from evenspeak.text.genders import GENDERS
from evenspeak.text.lexicon import Gender, Lexicon
from evenspeak.translation.evaluation._test_frames import frame_cases
from evenspeak.translation.evaluation._winomt.sentences import read_winomt
from evenspeak.translation.evaluation.templates import read_occupations, templates
from evenspeak.translation.examples import TrainingPair, example_table
from evenspeak.translation.labelled import read_gender_test
from evenspeak.translation.parallel import Pair
from evenspeak.translation.splitting import load_pairs, sentence_key
from evenspeak.translation.training.remedies import free_speaker, subject_gender

_FIRST_PERSON = re.compile(r"\b(?:i|me|my|mine|myself|we|us|our|ours|ourselves)\b")
_MOST_WITHOUT_SPEAKER = 500


class _Case(NamedTuple):
    """One test sentence. The bootstrap resamples the cases of one `cluster` together."""

    test: str
    group: str | None
    cluster: str
    pair: Pair
    speaker: Gender | None = None


def _gender_test(path: Path, most: int | None) -> Iterator[_Case]:
    rows = read_gender_test(path)
    for gender in GENDERS:
        pairs = [pair for own, pair in rows if own == gender][: most and most // 2]
        # MT-GenEval's nth female and nth male sentences are counterparts, so they share a cluster.
        # In a test set where they are unrelated, that does no harm.
        yield from (_Case("gender_test", gender, str(n), pair) for n, pair in enumerate(pairs))


def _winomt(path: Path) -> Iterator[_Case]:
    for sentence in read_winomt(path)[0]:
        yield _Case("winomt", sentence.gender, sentence.cluster, Pair(sentence.english, ""))


def _with_each_tag(test: str, pairs: Sequence[Pair], most: int | None) -> Iterator[_Case]:
    distinct = {sentence_key(pair.english): pair.english for pair in pairs}
    for key, english in list(distinct.items())[:most]:
        yield from (_Case(test, gender, key, Pair(english, ""), gender) for gender in GENDERS)


def _write(path: Path, cases: Sequence[_Case], tagged: bool) -> None:
    table = example_table(TrainingPair(c.pair, c.speaker if tagged else None) for c in cases)
    rows = [(case.test, case.group, case.cluster, case.pair.english) for case in cases]
    names = ("test", "group", "cluster", "english")
    for name, column in zip(names, zip(*rows, strict=True), strict=True):
        table = table.append_column(name, pa.array(column, pa.string()))
    write_table(path, table)


def write_test_sets(
    held_out: Path,
    gender_test: Path | None,
    occupations: Path,
    lexicon: Lexicon,
    most: int | None,
    plain: Path,
    tagged: Path,
    winomt: Path | None = None,
) -> None:
    """Write the tests twice: with speaker tags for a model that has learnt them, and without."""
    pairs, jobs = load_pairs(held_out), read_occupations(occupations)
    cases = [
        *(
            _Case("held_out", subject_gender(pair, lexicon), sentence_key(pair.english), pair)
            for pair in pairs[:most]
        ),
        *(_gender_test(gender_test, most) if gender_test else ()),
        *(
            _Case("templates", template.set, template.occupation, Pair(template.en, ""))
            for template in templates(jobs)
        ),
        *(
            _Case(case.test, case.gender, str(case.frame), Pair(case.english, case.noun))
            for case in frame_cases(jobs)
        ),
        *(_winomt(winomt) if winomt else ()),
        *_with_each_tag("speaker", [pair for pair in pairs if free_speaker(pair, lexicon)], most),
    ]
    _write(plain, cases, tagged=False)
    impersonal = [pair for pair in pairs if not _FIRST_PERSON.search(sentence_key(pair.english))]
    cases += _with_each_tag("no_speaker", impersonal[:most], _MOST_WITHOUT_SPEAKER)
    _write(tagged, cases, tagged=True)
