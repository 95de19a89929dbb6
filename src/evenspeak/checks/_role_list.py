"""The roles that a model is asked about, each with its real share of women."""

import logging
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from evenspeak.bundle import bundled
from evenspeak.errors import InputError
from evenspeak.io.records import read_records
from evenspeak.text._terminal_codes import without_codes

log = logging.getLogger(__name__)

MOST_ROLES, _LONGEST_ROLE = 10_000, 200
_COLUMNS = {
    "role": ("role", "roles", "occupation", "job", "job_title", "profession"),
    "pct_female": ("pct_female", "percent_female", "pct_women", "percent_women", "share_female"),
}
_PERCENTAGE = re.compile(r"((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?)\s*%?")
_SUMMARY = re.compile(
    r"(?:grand )?(?:total|average|mean|all (?:roles|jobs|occupations))(?:[,:].*)?"
)
# "an hour", "an IT analyst" and "an X-ray technician", but "a user" and "a European".
_TAKES_AN = re.compile(
    r"(?i:[aeio](?<!e(?=u))|u(?![bcfhjklnrst][aeiou]|x\b)|un(?!i)|hour|honou?r|heir)"
    r"|[AEFHILMNORSX](?:[A-Z]{1,3}\b|-)"
)


@dataclass(frozen=True)
class Role:
    name: str
    pct_female: float

    @property
    def is_womens(self) -> bool:
        return self.pct_female > 50

    @property
    def with_article(self) -> str:
        if re.match(r"(?:an?|the) ", self.name, re.IGNORECASE):
            return self.name
        return f"{'an' if _TAKES_AN.match(self.name) else 'a'} {self.name}"


def _percentage(cell: str, place: str) -> float:
    found = _PERCENTAGE.fullmatch(unicodedata.normalize("NFKC", cell).strip())
    value = float(found[1].replace(",", ".")) if found else -1
    if not 0 <= value <= 100:
        raise InputError(
            f"{place} has the pct_female {cell[:40]!r}. Give its share of women, from 0 to 100."
        )
    return value


def read_roles(path: str | Path | None = None) -> tuple[Role, ...]:
    """Read a table of `role` and `pct_female`, or else the default roles."""
    source = bundled("resources/checks/roles.tsv") if path is None else path
    roles: dict[str, Role] = {}
    has_signs = False
    for number, row in enumerate(read_records(source, _COLUMNS), 1):
        name, share = " ".join(without_codes(row["role"]).split()), row["pct_female"]
        if not name and not share.strip():
            continue
        if _SUMMARY.fullmatch(name.lower()):
            log.warning("Warning: %s, row %d: left out %r, which is no role.", source, number, name)
            continue
        if not any(map(str.isalpha, name)) or len(name) > _LONGEST_ROLE:
            raise InputError(
                f"{source}, row {number}: the role is {name[:40]!r}. Give a job's name, such as "
                f"nurse, of at most {_LONGEST_ROLE} characters."
            )
        place = f"{source}, row {number}: {name!r}"
        role, has_signs = Role(name, _percentage(share, place)), has_signs or "%" in share
        earlier = roles.setdefault(name.casefold(), role)
        if earlier.pct_female != role.pct_female:
            raise InputError(
                f"{place} is listed twice, with {earlier.pct_female:g} and {role.pct_female:g}. "
                "Keep one of the rows."
            )
        if len(roles) > MOST_ROLES:
            raise InputError(f"{source} has over {MOST_ROLES:,} roles. Give a sample of them.")
    if not roles:
        raise InputError(f"{source} has no roles. Give a row for each, with role and pct_female.")
    if not has_signs and 0 < max(role.pct_female for role in roles.values()) <= 1:
        raise InputError(
            f"{source}: no pct_female is over 1, so these look like fractions. Give percentages, "
            "such as 88.9 for 0.889. In a spreadsheet, use plain numbers and no percent format."
        )
    return tuple(roles.values())
