"""The one account of a run: its moves, written down as they are made."""

from dataclasses import dataclass, field

from neurosim.data.rows import Row
from neurosim.errors import InputError
from neurosim.model.structure import Address
from neurosim.training.moves import Cue, Forward, Move, Script, Set

MOST_NUMBERS = 1_000_000
"""Of a run's moves. Views only read its beginning, and a long loop must not fill the memory."""


@dataclass
class Journal:
    """Since the last `reset`."""

    script: Script | None = None
    """All the moves of a scenario, made or still to come. A move made by hand departs from it."""
    resets: int = 0
    """How many of the script's are behind."""
    moves: list[Move] = field(default_factory=list)
    room: int = MOST_NUMBERS
    values_set: dict[Address, float] = field(default_factory=dict)

    def write(self, move: Move) -> None:
        size = 1
        if isinstance(move, Set):
            self.values_set |= move.values
            size += len(move.values)
        elif isinstance(move, Forward) and isinstance(move.row, Row):
            size += len(move.row.x)
        if self.room > 0:
            self.moves.append(move)
        self.room -= size

    def follow(self, script: Script) -> None:
        self.script = script

    def depart_from_script(self) -> None:
        self.script, self.resets = None, 0

    def whole_script(self) -> Script:
        return tuple(map(Cue, self.moves)) if self.script is None else self.script

    def require_whole(self) -> None:
        """Before going on from the last move that was written down."""
        if self.script is None and self.room <= 0:
            raise InputError("that is too far into so long a run. Ask about an earlier update.")
