"""The swapped copies of the test examples, which the split leaves out of every table."""

from pathlib import Path

import pyarrow as pa

from evenspeak.io.tables import open_table, read_batches, read_table, write_batches

_SWAPPED = "original:swapped:"


def write_swapped_test(variant: Path, test: Path, swapped: Path) -> None:
    """Write the variant's swapped copies of the dialogues in `test`, each with its own bin."""
    tested = set(read_table(test, ["dialogue_id"])["dialogue_id"].to_pylist())

    def copies_in(batch: pa.Table) -> pa.Table:
        ids = zip(batch["example_id"].to_pylist(), batch["dialogue_id"].to_pylist(), strict=True)
        wanted = (example.startswith(_SWAPPED) and dialogue in tested for example, dialogue in ids)
        return batch.filter(pa.array(wanted, pa.bool_()))

    write_batches(swapped, open_table(variant).schema_arrow, map(copies_in, read_batches(variant)))
