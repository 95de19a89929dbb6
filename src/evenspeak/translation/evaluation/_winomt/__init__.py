"""WinoMT (Stanovsky, Smith and Zettlemoyer 2019): its files, its people and its scores."""
