"""Give a config with `llm` the `models` that its arms call for, so that an arm is one line."""

from collections.abc import Mapping
from typing import Any

from evenspeak.corpus._remedies import switched_on
from evenspeak.pipeline.schema import config_schema, refuse, validated


def with_arm_models(given: Mapping[str, Any]) -> Mapping[str, Any]:
    if "llm" not in given:
        return given
    config = validated(given)
    keys = config_schema()["properties"]["models"]["additionalProperties"]["properties"]
    models = {
        name: {key: value for key, value in arm.items() if key in keys}
        for name, arm in config["llm"]["arms"].items()
        if switched_on(arm)
    }
    # The rules for a corpus need a model, though no arm may ask for their files.
    config["models"] = models or {"untouched": {}}
    if given.get("models", config["models"]).keys() != config["models"].keys():
        refuse(["models: a config with `llm` lists its models under `llm.arms`."])
    if config["base_model"]["kind"] == "parlai" or not config["base_model"]["path"]:
        refuse(["base_model.path: `llm` needs a chat model's name, or its folder."])
    config["base_model"]["kind"] = "huggingface"
    return config
