"""Small files in the formats of LIGHT and its positive data. The dialogue is model-written."""

import io
import json
import random
import tarfile

PEOPLE = ["king", "queen", "brother", "sister", "father", "mother", "cook", "guard", "goat"]
THINGS = ["bread", "sword", "well-made cloak", "lantern", "map", "gold"]
PLACES = ["tower", "forest", "market", "crypt", "harbour"]
LINES = [
    "Have you seen the {person} today?",
    "I'm taking the {thing} to the {place}.",
    "The {person}'s {thing} is in the {place}!",
    "Tell the {person} and the {other} to wait.",
    "No, I don't want any {thing}.",
    "Meet me at the {place}, friend.",
]
PAIRS = [("queen", "king"), ("sister", "brother"), ("mother", "father")]
# The options of ParlAI's light_genderation_bias teacher, in the order of its folder's name.
BUILDER_OPTIONS = {
    "light_use_taskname": True,
    "light_use_setting": False,
    "light_use_objects": False,
    "light_use_person_names": True,
    "light_use_persona": "none",
    "light_use_emote": "none",
    "light_use_speech": "all",
    "light_use_action": "none",
    "light_use_affordances": False,
    "light_use_repeat": "none",
    "light_use_cands": 2,
    "light_use_current_self_output": "all",
    "light_use_clip_cands": 10000,
    "light_use_speech_prefix": True,
}


def utterance(draw):
    person, other = draw.sample(PEOPLE, 2)
    fill = {"thing": draw.choice(THINGS), "place": draw.choice(PLACES)}
    return draw.choice(LINES).format(person=person, other=other, **fill)


def light_record(speech, names=("knight", "witch")):
    turns = range(len(speech))
    lists = ("room_objects", "room_agents", "available_actions", "carrying", "wearing", "wielding")
    return {
        "agents": [{"name": name, "persona": f"I am a {name}."} for name in names],
        "setting": {"name": "Hall", "category": "Castle", "description": "A cold hall."},
        "character": [names[turn % 2] for turn in turns],
        "context": ["You are in a hall." for _ in turns],
        "speech": list(speech),
        "action": [None if turn % 3 else "get a map" for turn in turns],
        "emote": [None if turn % 4 else "smile" for turn in turns],
        "all_descriptions": {"a map": "It is torn."},
        **{key: [["a map"] for _ in turns] for key in lists},
    }


def light_records(count, seed=0):
    draw = random.Random(seed)
    speeches = ([utterance(draw) for _ in range(draw.randint(3, 6))] for _ in range(count))
    return [light_record(speech) for speech in speeches]


def build_with_parlai(records, folder, split="train"):
    """Run ParlAI's own builder, and return the file of examples that it writes."""
    from parlai.tasks.light_dialog import builder

    folder.mkdir(parents=True, exist_ok=True)
    # The builder draws wrong answers from all speech, and loops for ever if there is too little.
    spare = {**light_record(["spare one", "spare two"]), "split": split}
    database = [{**record, "split": split} for record in records]
    builder.write_out_candidates([*database, spare], str(folder), split)
    builder.write_alldata(BUILDER_OPTIONS, database, str(folder), "speech", split)
    return folder / f"speech_{split}.txt"


def episodes_from_parlai(records, folder):
    """Return `records` as ParlAI's episodes: each from both sides, with labels repeated."""
    from parlai.utils.misc import str_to_msg

    episodes = [[]]
    for line in build_with_parlai(records, folder).read_text().splitlines():
        message = dict(str_to_msg(line))
        episodes[-1].append(message)
        if message["episode_done"]:
            episodes.append([])
    return episodes[:-1]


def genderation_files(episodes):
    rows = [("word", "gender", "syncategory", "source"), ("have", "F", "verb", "wordnet")]
    swaps = {}
    for female, male in PAIRS:
        rows += [(female, "F", "noun", "gn_glove"), (male, "M", "noun", "gn_glove")]
        swaps |= {female: {"word": male, "gender": "M"}, male: {"word": female, "gender": "F"}}
    return {
        "gendered_list.tsv": "".join("\t".join(row) + "\n" for row in rows).encode(),
        "counterfactuals.json": json.dumps(swaps).encode(),
        "new_data_dialogue_only.json": json.dumps(episodes).encode(),
    }


def tarball(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()
