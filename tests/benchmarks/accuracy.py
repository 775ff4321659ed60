"""Held-out scores of `neurosim train` with no options, beside scikit-learn on the same splits.

It takes every data file in the folders, and scikit-learn's diabetes set.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn import (
    compose,
    datasets,
    impute,
    linear_model,
    metrics,
    neural_network,
    pipeline,
    preprocessing,
)
from tabulate import tabulate

import neurosim
from neurosim.data.predicting import answers

TARGETS = {
    "australian_sparse.arff": "Y",
    "auto-mpg.data": "1",
    "penguins.csv": "species",
    "tips.csv": "tip",
}
"""Where it is not the last column."""
KEPT_APART = (
    *("australian", "breast-cancer-wisconsin", "cpu", "digits", "haberman", "labor"),
    *("penguins", "sonar", "tips", "vote", "winequality"),
)
"""Every other set in alphabetical order. The method was chosen without these."""
COLUMNS = ["rows", "score", "neurosim", "MLP", "linear", "lead", "confidence"]


def raw(sim):
    """The input columns as read, before any scaling or filling in."""
    sheet, columns = sim.data.spec.file, {}
    for encoder in sim.data.encoding.inputs:
        column = sheet.column(encoder.column)
        if hasattr(encoder, "labels"):
            columns[column.name] = pd.Categorical.from_codes(*column.labels).astype(object)
        else:
            columns[column.name] = encoder.read(column)
    return pd.DataFrame(columns)


def peer_scores(X, y, train, test, regresses, seed):
    """Of the default MLP, which gets scaled targets for regression, and of a linear model."""
    numbers = impute.SimpleImputer(), preprocessing.StandardScaler()
    labels = (
        impute.SimpleImputer(strategy="most_frequent"),
        preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    columns = compose.make_column_transformer(
        (pipeline.make_pipeline(*numbers), compose.make_column_selector(dtype_include="number")),
        (pipeline.make_pipeline(*labels), compose.make_column_selector(dtype_exclude="number")),
    )
    if regresses:
        mlp, scaler = neural_network.MLPRegressor(random_state=seed), preprocessing.StandardScaler()
        models = compose.TransformedTargetRegressor(mlp, transformer=scaler), linear_model.Ridge()
    else:
        mlp = neural_network.MLPClassifier(random_state=seed)
        models = mlp, linear_model.LogisticRegression(max_iter=1000)
    pipelines = (pipeline.make_pipeline(columns, model) for model in models)
    return [p.fit(X.iloc[train], y[train]).score(X.iloc[test], y[test]) for p in pipelines]


def one_split(sim, seed, peers):
    """Our score, the peers', and our mean confidence. The peers learn from validation rows too."""
    encoding = sim.data.encoding
    [y] = encoding.read_targets(sim.data.spec.file)
    held_out = "test" if "test" in sim.data.sets else "train"
    rows = {name: np.array(rows.numbers) - 1 for name, rows in sim.data.sets.items()}
    test = rows[held_out]
    train = np.concatenate([part for name, part in rows.items() if name != "test"])
    ours = answers(encoding, sim.trainer.evaluator.outputs(sim.data.sets[held_out]))
    theirs = peers(raw(sim), y, train, test, encoding.regresses, seed)
    if encoding.regresses:
        return metrics.r2_score(y[test], ours["prediction"]), *theirs, np.nan
    return sim[f"{held_out}.accuracy"], *theirs, np.mean(ours["confidence"])


def compare(file, seeds, peers):
    splits = []
    for seed in seeds:
        sim = neurosim.fit(file, TARGETS.get(file.name), seed=seed)
        splits.append(one_split(sim, seed, peers))
    ours, mlp, linear, confidence = np.mean(splits, axis=0)
    score = "R²" if sim.data.encoding.regresses else "accuracy"
    rows = sum(map(len, sim.data.sets.values()))
    return [rows, score, ours, mlp, linear, ours - max(mlp, linear), confidence]


def seconds(file, checkout):
    """The command's processor time: the least of three runs. NaN if it refuses the file."""
    target = ["--target", TARGETS[file.name]] if file.name in TARGETS else []
    command = [sys.executable, "-m", "neurosim", "train", file.resolve(), *target]
    times = []
    for _ in range(3):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return np.nan if done.returncode else min(times)


def report(title, files, options):
    peers = joblib.Memory(options.cache, verbose=0).cache(peer_scores)
    seeds = range(options.seed, options.seed + options.splits)
    table = pd.DataFrame(
        [compare(file, seeds, peers) for file in files], [file.name for file in files], COLUMNS
    )
    if options.against:
        checkouts = Path(neurosim.__file__).parents[1], options.against.resolve()
        table["time"] = [np.divide(*(seconds(f, each) for each in checkouts)) for f in files]
    cells = table.astype(object).where(table.notna(), None)
    digits = [".3f"] * (1 + len(COLUMNS)) + [".1f"]
    print(f"\n{title}\n\n{tabulate(cells, 'keys', 'pipe', floatfmt=digits)}\n")
    large = table[table.rows > 100]
    gap = (large.confidence - large.neurosim).abs().fillna(0)
    print(f"Mean lead: {table.lead.mean():+.3f}. Over 100 rows: {large.lead.mean():+.3f},")
    print(f"least {large.lead.min():+.3f} ({large.lead.idxmin()}),")
    print(f"confidence at most {gap.max():.3f} from accuracy ({gap.idxmax()}).", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="of the first split")
    parser.add_argument("--cache", type=Path, help="a folder to keep the peers' scores in")
    parser.add_argument("--against", type=Path, help="another checkout, to time the command beside")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    with tempfile.TemporaryDirectory() as scratch:
        diabetes = Path(scratch, "diabetes.csv")
        datasets.load_diabetes(as_frame=True, scaled=False).frame.to_csv(diabetes, index=False)
        found = [file for folder in options.folders for file in folder.iterdir()]
        files = sorted([diabetes, *(f for f in found if f.suffix != ".md")], key=lambda f: f.name)
        apart = [file for file in files if file.name.startswith(KEPT_APART)]
        report("Used to choose the method", [f for f in files if f not in apart], options)
        if apart:
            report("Kept apart", apart, options)


if __name__ == "__main__":
    main()
