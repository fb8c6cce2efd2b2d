import json
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

from prismlab.bands import journal
from prismlab.bands.bench import Bench
from prismlab.bands.build import build_table
from prismlab.bands.loading import load_task
from prismlab.bands.plan import Plan, default_plan, expansion, first_stage, random_combinations
from prismlab.bands.predictor import Predictor
from prismlab.bands.protocols import PROTOCOLS
from prismlab.bands.rows import Row
from prismlab.errors import PrismlabError

SMALL = Plan(k=2, families=("cnn",), seeds=1, random=10, total=14)


@pytest.fixture
def quick(monkeypatch):
    protocols = PROTOCOLS["classification"]
    monkeypatch.setitem(protocols, "compact", replace(protocols["compact"], steps=30))
    monkeypatch.setitem(protocols, "full", replace(protocols["full"], steps=1, batch=8))


def stored(table):
    return Bench(table).records("SELECT * FROM results")


def test_the_predictor_ranks_unseen_triples():
    task = load_task("indian-pines")
    triples = np.array(random_combinations(200, 3, 800))
    correlation = np.corrcoef(task.spectra.T)
    volume = np.linalg.det(correlation[triples[:, :, None], triples[:, None]]) ** 0.25
    predicted = Predictor(task.spectra).fit(triples[:600], volume[:600]).predict(triples[600:])
    assert spearmanr(predicted, volume[600:])[0] > 0.8


def test_expansion_follows_validation_scores_and_never_test_scores(classification):
    plan = replace(SMALL, k=3, random=30, total=35)
    first = first_stage(classification, plan, [])
    rows = [
        Row("fields", "cnn", "compact", bands, 0, 4 in bands, 4 not in bands) for bands in first
    ]
    added = expansion(classification, plan, first, rows)
    assert len(added) == 5
    assert all(4 in bands and bands not in first for bands in added)


def test_the_named_tasks_plans_have_the_papers_triples():
    task = load_task("indian-pines")
    stage = first_stage(task, default_plan(task), [])
    assert Counter(stage.values()) == {"random": 5000, "paper": 6}
    assert stage[66, 92, 176] == "paper"
    assert list(stage)[:36] == random_combinations(200, 3, 36)


@pytest.mark.usefixtures("quick")
def test_a_build_expands_resumes_and_ranks_for_the_full_protocol(tmp_path, classification):
    table = tmp_path / "table.duckdb"
    built = build_table(classification, SMALL, table)
    assert (built.rows, built.trained) == (14, 14)
    rows = stored(table)
    assert Counter(row["origin"] for row in rows) == {"random": 10, "expanded": 4}
    assert {row["data_hash"] for row in rows} == {classification.data_hash}
    assert build_table(classification, SMALL, table).trained == 0
    assert build_table(classification, replace(SMALL, total=1000), table).trained == 28 - 14
    full = replace(SMALL, protocol="full", families=("transformer",), random=0, total=0, top=1)
    build_table(classification, full, table)
    (row,) = (row for row in stored(table) if row["protocol"] == "full")
    assert (row["bands"], row["origin"]) == ([2, 5], "top")


@pytest.mark.usefixtures("quick")
def test_other_data_under_the_same_name_is_refused_before_training(
    tmp_path, fields, classification
):
    plan, table = replace(SMALL, random=1, total=0), tmp_path / "table.duckdb"
    build_table(classification, plan, table)
    with pytest.raises(PrismlabError, match="other data or split"):
        build_table(load_task(*fields, name="fields", split="random"), plan, table)


@pytest.mark.usefixtures("quick")
def test_a_second_build_of_one_task_is_refused(tmp_path, classification):
    def meddle(done, text):
        build_table(classification, SMALL, tmp_path / "table.duckdb")

    with pytest.raises(PrismlabError, match="Another build of fields"):
        build_table(classification, SMALL, tmp_path / "table.duckdb", progress=meddle)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"k": 9}, "from 1 to the 8 bands"),
        ({"seeds": 0}, "seeds"),
        ({"total": 10**9}, "from 0 to 1,000,000"),
        ({"random": 3}, "needs 10 random"),
        ({"random": 0, "total": 0}, "nothing to train"),
        ({"given": ((1, 80),)}, "not 80"),
        ({"families": ("rnn",)}, "cnn or transformer"),
        ({"protocol": "tiny"}, "compact, full or paper"),
    ],
)
def test_a_bad_plan_writes_nothing(tmp_path, classification, changes, message):
    with pytest.raises(PrismlabError, match=message):
        build_table(classification, replace(SMALL, **changes), tmp_path / "table.duckdb")
    assert not list(tmp_path.iterdir())


def test_a_torn_line_costs_only_its_own_batch(tmp_path):
    path = tmp_path / "rows.journal"
    rows = [Row("t", "cnn", "compact", (1, band), 0, 1.5, 2.5) for band in (2, 3, 4)]
    journal.append(path, rows[:1])
    journal.append(path, rows[1:2])
    path.write_bytes(path.read_bytes()[:-20])
    journal.append(path, rows[2:])
    assert journal.read(path) == [rows[0], rows[2]]


def test_a_killed_build_loses_and_doubles_no_row(tmp_path):
    values = np.random.default_rng(0).normal(size=(60, 4))
    lines = [",".join(["ab"[int(row[0] > 0)], *map(str, row)]) for row in values]
    (tmp_path / "leaves.csv").write_text("\n".join(["class,500,600,700,800", *lines]))
    table = tmp_path / "table.duckdb"
    command = [sys.executable, "-m", "prismlab", "bench", "build", tmp_path / "leaves.csv"]
    command += [
        "-k",
        "2",
        "--family",
        "cnn",
        "--seeds",
        "7",
        "--table",
        table,
        "--json",
        "--workers",
    ]

    def journalled():
        return [row for path in tmp_path.glob(".*.journal") for row in journal.read(path)]

    with subprocess.Popen([*command, "1"]) as process:
        while process.poll() is None and not journalled():
            time.sleep(0.01)
        process.kill()
    finished = journalled()
    assert 0 < len(finished) < 42
    result = json.loads(subprocess.check_output([*command, "2"]))
    assert (result["rows"], result["trained"]) == (42, 42 - len(finished))
    rows = stored(table)
    seconds = {(row["family"], tuple(row["bands"]), row["seed"]): row["seconds"] for row in rows}
    assert len(rows) == len(seconds) == 42
    for row in finished:
        assert seconds[row.family, row.bands, row.seed] == pytest.approx(row.seconds, abs=1e-5)
    assert not journalled()
