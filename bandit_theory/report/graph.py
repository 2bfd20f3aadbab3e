"""Lays out the graph of a proof's steps, from the first at the top to the conclusion."""

from collections.abc import Sequence
from dataclasses import dataclass

from bandit_theory.report.document import Node

HEIGHT = 26
_ROW, _GAP, _LETTER, _PADDING = 58, 12, 7.3, 32
_WIDEST = 780


@dataclass(frozen=True)
class Box:
    node: Node
    left: float
    top: float
    width: float

    @property
    def middle(self) -> float:
        return self.left + self.width / 2


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    boxes: Sequence[Box]
    edges: Sequence[tuple[Box, Box]]


def lay_out(nodes: Sequence[Node]) -> Layout:
    """Place each step in a row above the steps that use it, and near them."""
    users = {node.label: [each for each in nodes if node.label in each.uses] for node in nodes}
    rows: list[list[Node]] = []
    level: dict[str, int] = {}
    # Rows fill from the conclusion up. A step that nothing uses stays beside its neighbour.
    floor = 0
    for node in reversed(nodes):
        row = max((level[each.label] + 1 for each in users[node.label]), default=floor)
        while row < len(rows) and _span([*rows[row], node]) > _WIDEST:
            row += 1
        rows += [[] for _ in range(row + 1 - len(rows))]
        rows[row].insert(0, node)
        level[node.label] = floor = row
    width = max(map(_span, rows))
    boxes: dict[str, Box] = {}

    def pull(node: Node) -> float:
        below = [boxes[each.label].middle for each in users[node.label]]
        return sum(below) / len(below) if below else width / 2

    for number, members in enumerate(rows):
        left = (width - _span(members)) / 2
        for node in sorted(members, key=pull):
            boxes[node.label] = Box(node, left, (len(rows) - 1 - number) * _ROW, _width(node))
            left += _width(node) + _GAP
    edges = [(boxes[used], boxes[node.label]) for node in nodes for used in node.uses]
    return Layout(width, (len(rows) - 1) * _ROW + HEIGHT, [boxes[n.label] for n in nodes], edges)


def _width(node: Node) -> float:
    return round(len(node.label) * _LETTER + _PADDING)


def _span(row: Sequence[Node]) -> float:
    return sum(_width(node) + _GAP for node in row) - _GAP
