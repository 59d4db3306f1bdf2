"""Arithmetic and comparisons on columns. The text is parsed, and never run."""

import ast
import operator
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from wormsight.errors import WormsightError

_LONGEST, _MOST_PARTS = 500, 200
_ARITHMETIC = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: operator.pow, ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_COMPARISONS = {
    ast.Gt: operator.gt, ast.GtE: operator.ge, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Eq: operator.eq, ast.NotEq: operator.ne,
}  # fmt: skip
_LOGIC = {ast.And: np.minimum, ast.Or: np.maximum, ast.Not: lambda truth: 1 - truth}
_OPERATORS: dict[type, Callable] = _ARITHMETIC | _COMPARISONS | _LOGIC  # type: ignore[operator]
_NODES = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.Name, ast.Load, *_OPERATORS)
_AS_TYPED = str.maketrans({"\u2265": ">=", "\u2264": "<=", "\u00d7": "*", "\u2212": "-", "^": "**"})
_ALLOWED = (
    "It may hold measures, numbers with a decimal point and no unit, + - * / ^, brackets, < <= > >= ==, "
    "and, or, not."
)


@dataclass(frozen=True)
class Expression:
    text: str
    tree: ast.expr
    is_condition: bool

    @classmethod
    def parse(cls, text: str, conditions: Collection[str] = ()) -> Expression:
        """`conditions` are the names that stand for a comparison."""

        def is_condition(node: ast.AST) -> bool:
            is_logic = type(getattr(node, "op", None)) in _LOGIC
            return is_logic or isinstance(node, ast.Compare) or getattr(node, "id", None) in conditions

        text = " ".join(text.split())
        if len(text) > _LONGEST:
            raise WormsightError(f"An expression may have at most {_LONGEST} characters.")
        try:
            tree = ast.parse(text.translate(_AS_TYPED), mode="eval").body
        except (SyntaxError, ValueError) as error:
            raise WormsightError(f"{text!r} is not a complete expression. {_ALLOWED}") from error
        if sum(1 for _ in ast.walk(tree)) > _MOST_PARTS:
            raise WormsightError("That expression is too long or too deeply nested. Define it in steps.")
        for node in ast.walk(tree):
            if not isinstance(node, _NODES) and type(getattr(node, "value", None)) not in (int, float):
                part = ast.unparse(node) if isinstance(node, ast.expr) else text
                raise WormsightError(f"{part!r} is not arithmetic. {_ALLOWED}")
            operands = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
            if type(getattr(node, "op", None)) in _LOGIC and not all(map(is_condition, operands)):
                raise WormsightError(
                    f"In {text!r}, `and`, `or` and `not` need comparisons, as in length>800."
                )
        return cls(text, tree, is_condition(tree))

    @property
    def names(self) -> list[str]:
        return _names(self.tree)

    @property
    def divisors(self) -> list[str]:
        """The names that stand under a division sign, or before a negative power."""
        operations = [node for node in ast.walk(self.tree) if isinstance(node, ast.BinOp)]
        below = [node.right for node in operations if isinstance(node.op, ast.Div)]
        below += [
            n.left for n in operations if isinstance(n.op, ast.Pow) and isinstance(n.right, ast.UnaryOp)
        ]
        return [name for node in below for name in _names(node)]

    def evaluate(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """A condition gives 1 or 0. Whatever rests on a blank, or has no finite value, is NaN."""
        with np.errstate(all="ignore"):
            return _value(self.tree, columns)


def _names(tree: ast.AST) -> list[str]:
    return list(dict.fromkeys(node.id for node in ast.walk(tree) if isinstance(node, ast.Name)))


def _value(node: Any, columns: Mapping[str, np.ndarray]) -> Any:
    match node:
        case ast.Name(name):
            value = columns[name]
        case ast.UnaryOp(op, operand):
            value = _OPERATORS[type(op)](_value(operand, columns))
        case ast.BinOp(left, op, right):
            value = _OPERATORS[type(op)](_value(left, columns), _value(right, columns))
        case ast.BoolOp(op, operands):
            value = reduce(_OPERATORS[type(op)], [_value(operand, columns) for operand in operands])
        case ast.Compare(left, ops, others):
            pairs = pairwise(_value(operand, columns) for operand in (left, *others))
            truths = [_OPERATORS[type(op)](a, b) + 0 * (a + b) for op, (a, b) in zip(ops, pairs, strict=True)]
            value = reduce(np.minimum, truths)
        case _:
            value = np.array(float(str(node.value)))  # a huge integer becomes infinite
    return np.where(np.isfinite(value), value, np.nan)
