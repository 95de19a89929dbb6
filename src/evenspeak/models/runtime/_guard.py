"""Stop, rather than run on the CPU unasked, where there is a GPU that torch cannot use."""

import os

import torch

from evenspeak.errors import InputError
from evenspeak.models.runtime._cards import (
    USE_THE_CPU,
    Build,
    Card,
    cards_are_hidden,
    mend,
    present_cards,
    slurm_granted_a_card,
)


def _refusal(opening: str, card: Card | None, cause: object) -> InputError:
    build = Build(str(torch.__version__), torch.version.cuda)
    facts = [card.name, *([f"driver {card.driver}"] if card.driver else [])] if card else []
    named = f" ({', '.join(facts)})" if facts else ""
    # torch follows the cause with lines of advice on debugging kernels.
    cause = str(cause).partition("\n")[0].partition(". ")[0].rstrip(".")
    remedy = "Unset it." if cards_are_hidden() else mend(card, build)
    return InputError(
        f"{opening}{named} that torch {build.version} cannot use: {cause}. {remedy}\n{USE_THE_CPU}"
    )


def _why_torch_sees_no_card() -> object:
    if cards_are_hidden():
        return "CUDA_VISIBLE_DEVICES hides it"
    if not (torch.version.cuda or torch.version.hip):
        return "it was built for the CPU alone"
    try:
        torch.cuda.init()
    except (RuntimeError, AssertionError) as error:
        return error
    return f"it sees no card, with CUDA_VISIBLE_DEVICES={os.environ.get('CUDA_VISIBLE_DEVICES')}"


def require_no_card() -> None:
    """Raise if there is a GPU. Call it where torch has found none."""
    cards, granted = present_cards(), slurm_granted_a_card()
    if cards or granted:
        opening = "Slurm gave this job a GPU" if granted else "This machine has a GPU"
        raise _refusal(opening, next(iter(cards), None), _why_torch_sees_no_card())


def require_working(device: torch.device) -> None:
    """Raise unless a kernel runs. torch calls a card available even if it has no code for it."""
    try:
        torch.ones(1, device=device).item()
    except RuntimeError as error:
        major, minor = torch.cuda.get_device_capability(device)
        driver = next((card.driver for card in present_cards()), None)
        card = Card(torch.cuda.get_device_name(device), driver, None, float(f"{major}.{minor}"))
        cause = "it has no code for this card" if "no kernel image" in str(error) else error
        raise _refusal("This machine has a GPU", card, cause) from error
