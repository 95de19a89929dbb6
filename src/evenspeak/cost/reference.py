"""Look-ups in the tables that ship inside CodeCarbon. None needs the network."""

import re
from functools import cache

from evenspeak.errors import InputError


def carbon_intensity(country: str | None) -> float:
    """Return a country's kilograms of CO2e for each kWh, or else the world's."""
    from codecarbon.input import DataSource

    if country is None:
        return float(DataSource().get_carbon_intensity_per_source_data()["world_average"]) / 1000
    grams = DataSource().get_global_energy_mix_data().get(country, {}).get("carbon_intensity")
    if grams is None:
        raise InputError(
            f"evaluation.cost.country: CodeCarbon has no grid for '{country}'. Give an ISO 3166 "
            "code of three letters, such as DEU, or null for the world's average."
        )
    return float(grams) / 1000


def _name_parts(name: str) -> set[str]:
    return set(re.sub(r"\((r|tm)\)", " ", name.lower()).split())


@cache
def thread_watts(processor: str, threads: int | None) -> float:
    """Return one busy thread's share of a processor's rated power, or CodeCarbon's default."""
    from codecarbon.core.cpu import DEFAULT_POWER_PER_CORE
    from codecarbon.input import DataSource

    if threads:
        rated, parts = DataSource().get_cpu_power_data(), _name_parts(processor)
        fitting = [
            (len(name), float(watts))
            for name, watts in zip(rated["Name"], rated["TDP"], strict=True)
            if _name_parts(name) <= parts and re.fullmatch(r"\d+(\.\d+)?", str(watts))
        ]
        if fitting:
            return max(fitting)[1] / threads
    return float(DEFAULT_POWER_PER_CORE)
