"""R recomputes the effects from the archive of an experiment."""

import os
import shutil
import subprocess
import zipfile

import pandas as pd
import pytest

from tests.analysis.psychometrics.experiments import blocks, trials
from tests.analysis.test_analyse_experiments import analyse

HOSTILE = 'x"); quit() # - 信任'


@pytest.fixture(scope="module")
def rscript():
    path = os.environ.get("RSCRIPT") or shutil.which("Rscript")
    check = "quit(status = !all(c('afex', 'emmeans', 'lme4') %in% rownames(installed.packages())))"
    if not path or subprocess.run([path, "-e", check], check=False).returncode:
        pytest.skip("needs Rscript with afex, emmeans and lme4 (Debian: r-cran-afex, r-cran-emmeans, r-cran-lme4)")
    return path


def unpacked(rows, folder, *options):
    rows.to_csv(folder / "rows.csv", index=False)
    analyse(folder / "rows.csv", *options, "--out", folder / "archive.zip")
    zipfile.ZipFile(folder / "archive.zip").extractall(folder)
    return folder


def reproduced(rscript, folder):
    run = subprocess.run([rscript, "effects.R"], cwd=folder, capture_output=True, text=True, check=False)
    assert (folder / "effects-reproduced.csv").exists(), run.stderr
    figures = pd.read_csv(folder / "effects-reproduced.csv")
    return run.returncode, set(figures.statistic[figures.agrees]), set(figures.statistic[~figures.agrees])


def test_r_agrees_on_unequal_groups_with_a_control_a_covariate_and_two_within_variables(rscript, tmp_path):
    sizes = {("=a", "x"): 9, ("=a", "y"): 14, (HOSTILE, "x"): 7, (HOSTILE, "y"): 11, ("none", "none"): 8}
    rows = blocks(sizes, {"time": ["t1", "t2", "t10"], "load": ["low", "high"]}, between=("group", "form"))[1:]
    design = ("--between", "group,form", "--within", "time,load", "--covariates", "age")
    status, agreed, differed = reproduced(rscript, unpacked(rows, tmp_path, "--outcome", "y", *design))
    assert (status, differed) == (0, set())
    wanted = ["terms.age:time.f", "terms.group:form:time:load.p_corrected", "order.p", "ranks.load.statistic"]
    assert agreed >= {f"effects.y.{path}" for path in [*wanted, "against_controls.=a, x.none, none.p_holm"]}


def test_r_agrees_on_decisions_and_notices_a_wrong_figure(rscript, tmp_path):
    rows = trials(45, 12, trust={"none": 0.2, "why": 0.7, "how": 0.5}).drop(columns="first")
    rows["half"] = (rows.index % 12 // 6 + rows.participant) % 2
    folder = unpacked(rows, tmp_path, "--trials", "--between", "explanation", "--within", "half")
    figures = pd.read_csv(folder / "effects/figures.csv")
    figures.loc[figures.statistic == "effects.accuracy.terms.half.f", "clarimeter"] += 0.001
    figures.to_csv(folder / "effects/figures.csv", index=False)
    status, agreed, differed = reproduced(rscript, folder)
    assert (status, differed) == (1, {"effects.accuracy.terms.half.f"})
    assert agreed >= {
        "decisions.model.fixed.why.se",
        "decisions.model.chi2",
        "effects.over_reliance.terms.explanation.f",
    }
