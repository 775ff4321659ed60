"""Tables of the data, and of how the network does on it."""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from neurosim.data.dataset import Dataset
from neurosim.data.rows import Rows
from neurosim.errors import NeurosimWarning, counted, listed
from neurosim.explain.quantity import Quantity
from neurosim.explain.values import State
from neurosim.model.structure import uncollected
from neurosim.reports.blocks import Block, Table, Text, grouped
from neurosim.reports.contents import Cell
from neurosim.reports.numbers import number
from neurosim.training.trainer import Trainer

MOST_ROWS = 40
MOST_COLUMNS = 24
MOST_CONFUSED = 30

Columns = dict[str, Sequence[Cell]]


@uncollected()
def by_column(title: str, columns: Mapping[str, Sequence[Cell]], keys: int = 1) -> Table:
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table(title, list(columns), rows, keys=keys)


def _briefly(table: Table) -> Table:
    if len(table.rows) > MOST_ROWS:
        return replace(table, brief=range(10 if len(table.columns) < MOST_COLUMNS else 3))
    return table


def summary(data: Dataset) -> Text | None:
    """What was made of a file, with everything that was assumed or left out."""
    encoding = data.encoding
    if encoding is None or not data.files:
        return None
    targets = listed((encoder.column for encoder in encoding.targets), 5)
    if encoding.autoencoder:
        task = "reproduce the inputs"
    elif classes := encoding.classes:
        task = f"classify {targets} as {listed(classes.labels, 10)}"
    else:
        task = f"{'regress on' if encoding.regresses else 'classify'} {targets}"
    sizes = [f"{len(rows):,} for {name}" for name, rows in data.sets.items() if name != "train"]
    if data.folds:
        sizes.append(f"{len(data.folds)} folds")
    sizes.insert(0, f"{counted(len(data.train), 'row')} to learn from")
    inputs = counted(len(encoding.unit_names()[0]), "input")
    about = f"Task: {task}, from {inputs} made of {counted(len(encoding.inputs), 'column')}."
    return Text("\n".join([f"Data: {', '.join(sizes)}. {about}", *data.notes]))


def _unit_columns(state: State, symbol: str, units: Sequence[str], rows: Any) -> Columns:
    rows = rows.tolist() if hasattr(rows, "tolist") else rows
    values = zip(*(row or [None] * len(units) for row in rows or [None]), strict=True)
    names = (state.notation.name(Quantity(symbol, (unit,))) for unit in units)
    return dict(zip(names, values, strict=True))


def _as_given(state: State, rows: Rows) -> Columns:
    inputs = _unit_columns(state, "x", state.network.fed, rows.x)
    if rows.first_without_target and not state.trainer.settings.needs_targets:
        return inputs
    targets = [None] * len(rows) if rows.d is None else rows.d
    return inputs | _unit_columns(state, "d", state.network.O, targets)


def _in_file_order(title: str, parts: list[Columns]) -> Table:
    joined = {name: [cell for part in parts for cell in part[name]] for name in parts[0]}
    table = by_column(title, joined)
    table.rows.sort(key=lambda row: row[0])  # type: ignore[arg-type,return-value]
    return _briefly(table)


def _head(rows: Rows, **same: Cell) -> Columns:
    repeated = {name: [value] * len(rows) for name, value in same.items()}
    return {"row": list(map(int, rows.numbers)), **repeated}


def data(state: State) -> Block:
    dataset = state.trainer.data
    state.trainer.require_rows("show")
    if not dataset.encoding:
        return _in_file_order("Data", [_head(dataset.train) | _as_given(state, dataset.train)])
    parts = [_head(rows, set=name) | _as_given(state, rows) for name, rows in dataset.sets.items()]
    return grouped([_encodings(state), _in_file_order("Data, encoded", parts)])


def _encodings(state: State) -> Table:
    from neurosim.data.encoders import Scaled

    encoding, network = state.trainer.data.encoding, state.network
    assert encoding is not None
    units = iter([*network.fed, *network.O])
    rows: list[list[Cell]] = []
    for e in [*encoding.inputs, *encoding.targets]:
        for place in range(len(e.units)):
            about: list[Cell] = [next(units), e.column, e.kind]
            if isinstance(e, Scaled):
                rows.append([*about, e.offset, e.scale, None, e.fill])
            else:
                label = e.labels[place + (e.kind == "binary")]
                label += " and up" * (e.kind == "thermometer") + f", else {number(e.low)}" * bool(
                    e.low
                )
                rows.append([*about, None, None, label, e.labels[e.fill]])
    for row in rows[len(network.fed) :]:
        row[-1] = None  # A row with no target is left out, not filled in.
    columns = ["unit", "column", "encoding", "offset", "scale", "1 for", "if missing"]
    note = "A number becomes (value − offset) / scale. All of this comes from the training rows."
    if any(isinstance(e, Scaled) and e.date for e in [*encoding.inputs, *encoding.targets]):
        note += " A date's value is its days since 1970-01-01."
    return Table("Encodings", columns, rows, note)


def _held_out(trainer: Trainer) -> Iterator[tuple[dict[str, Cell], Trainer, Rows]]:
    """Each row once, with the trainer that is to answer for it."""
    for n, fold in enumerate(trainer.folds, start=1):
        yield {"set": "folds", "fold": n}, fold, fold.data.rows("test")
    for name, rows in trainer.data.sets.items():
        if not trainer.folds:
            yield {"set": name}, trainer, rows
        elif name == "test":
            yield {"set": name, "fold": None}, trainer, rows


def _decoded(trainer: Trainer, rows: Rows) -> Columns:
    from neurosim.data.predicting import answers

    encoding = trainer.data.encoding
    assert encoding is not None
    targets = answers(encoding, rows.d, "target")
    return {**targets, **answers(encoding, trainer.evaluator.outputs(rows))}


def predictions(state: State) -> Table:
    trainer, title = state.trainer, "Predictions with the present weights"
    trainer.require_rows("show")
    if trainer.data.files:
        parts = [_head(rows, **tag) | _decoded(by, rows) for tag, by, rows in _held_out(trainer)]
        return _in_file_order("Predictions by cross-validation" if trainer.folds else title, parts)
    rows = trainer.data.train
    outputs = _unit_columns(state, "y", state.network.O, trainer.evaluator.outputs(rows))
    return _in_file_order(title, [_head(rows) | _as_given(state, rows) | outputs])


def predicted(state: State, source: object, **hints: object) -> Table:
    from neurosim.data.predicting import answers, new_rows, plain_encoding

    encoding = state.trainer.data.encoding
    rows, notes = new_rows(source, state.network, encoding, **hints)
    for note in notes:
        warnings.warn(note, NeurosimWarning, stacklevel=3)
    outputs = state.trainer.evaluator.outputs(rows)
    columns = answers(encoding or plain_encoding(state.network, named=True), outputs)
    return by_column("Predictions", _head(rows) | {**columns})


def evaluation(state: State) -> Block:
    trainer, encoding = state.trainer, state.trainer.data.encoding
    parts = {name: [(trainer, name)] for name in trainer.data.sets}
    parts |= {f"fold {n}": [(fold, "test")] for n, fold in enumerate(trainer.folds, start=1)}
    if trainer.folds:
        parts["folds"] = [(fold, "test") for fold in trainer.folds]
    scores, baseline = ["sse", "mae", "rmse", "accuracy"], None
    if trainer.data.train.first_without_target:
        scores = []
    elif encoding and trainer.data.files:
        scores = ["mae", "rmse"] if encoding.regresses else ["accuracy"]
        baseline = "rmse of the mean" if encoding.regresses else "majority baseline"

    rows: list[list[Cell]] = []
    for name, members in parts.items():
        first, *others = (by.score(of) for by, of in members)
        tally = sum(others, first)
        rows.append([name, tally.rows, tally.E / tally.rows, *(getattr(tally, s) for s in scores)])
        if baseline:
            first, *others = (by.evaluator.baseline(by.data, of) for by, of in members)
            rows[-1].append(getattr(sum(others, first), scores[-1]))
    columns = ["set", "rows", state.notation.symbol("E"), *scores, *filter(None, [baseline])]
    blocks: list[Block] = [Table("Scores with the present weights", columns, rows)]
    if baseline and encoding and encoding.classes and len(encoding.classes.labels) <= MOST_CONFUSED:
        name = next(name for name in ("test", "folds", "validation", "train") if name in parts)
        blocks.append(_confusion(name, parts[name], encoding.classes.values))
    return grouped(blocks)


def _confusion(
    name: str, members: list[tuple[Trainer, str]], labels: Sequence[str | float]
) -> Table:
    pairs: Counter[tuple[Cell, Cell]] = Counter()
    for trainer, of in members:
        decoded = _decoded(trainer, trainer.data.rows(of))
        pairs.update(zip(decoded["target"], decoded["prediction"], strict=True))
    rows: list[list[Cell]] = [
        [str(real), *(pairs[real, said] for said in labels)] for real in labels
    ]
    return Table(f"Confusion matrix ({name})", ["true \\ predicted", *map(str, labels)], rows)
