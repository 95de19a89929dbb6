import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "engine.py"


@pytest.mark.slow
def test_the_benchmark_rates_all_four_contenders_on_the_same_work(tmp_path):
    options = ["--tiny", "--updates", "1", "--rounds", "1", "--replies", "6", "--threads", "1"]
    subprocess.run([sys.executable, SCRIPT, *options], cwd=tmp_path, check=True)
    report = json.loads((tmp_path / "results/bench/engine.json").read_text())
    assert isinstance(report["bf16"], bool)
    for job in ("train", "generate"):
        assert list(report[job]) == ["evenspeak", "evenspeak_fp32", "parlai_paper", "parlai_best"]
        assert min(report[job].values()) > 0
    compiled = report["compiled"]
    assert compiled["graph_breaks"] == 0
    assert 1 < compiled["shapes"] <= 12 and 0 < compiled["pct_padding"] <= 15
    ours, theirs = (
        report["runs"]["train"][name]["steps"][0] for name in ("evenspeak", "parlai_paper")
    )
    assert (ours["examples"], ours["forward_flops"]) == (20, theirs["forward_flops"])
