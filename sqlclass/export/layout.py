"""Lays an expression out as indented text.

A user's text may hold line breaks, which indenting must not touch. So until `finished`, the
layout's own breaks are NUL characters, which no constant or name may hold.
"""

import re
from collections.abc import Sequence

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.export.moments import AS_NUMBERS, as_number
from sqlclass.export.nesting import shallow
from sqlclass.export.rewriting import Exact, Rewriter, Spelled
from sqlclass.export.spelling import Speller, spelled
from sqlclass.scoring.constants import constant_of
from sqlclass.scoring.walk import fold, with_children

BREAK = "\0"
_INDENT = "  "
_WIDTH = 80
_JOINS: dict[type, str] = {exp.And: "AND", exp.Or: "OR", exp.Add: "+"}


def indented(text: str) -> str:
    """The lines after the first, one level further in."""
    return text.replace(BREAK, BREAK + _INDENT)


def one_per_line(items: Sequence[str]) -> str:
    return indented(("," + BREAK).join(items))


def finished(text: str, *, compact: bool = False) -> str:
    return re.sub(BREAK + " *", " ", text) if compact else text.replace(BREAK, "\n")


def write(node: ex.Expr, speller: Speller) -> str:
    """The expression in the speller's dialect, within that dialect's limits."""
    root = Rewriter(speller).rewrite(shallow(node, speller.dialect))
    texts: dict[int, str] = fold(root, lambda one, parts: _text(one, parts, speller))
    return texts[id(root)]


def _text(node: ex.Expr, parts: list[str], speller: Speller) -> str:
    if constant := constant_of(node):
        text = speller.constant(constant)
        return f"({text})" if isinstance(node, exp.Paren) else text
    if isinstance(node, Spelled):
        return str(node.this)
    if isinstance(node, exp.Column):
        return speller.name(node.name)
    if isinstance(node, Exact):
        return speller.operand(parts[0], node.args["kind"])
    if isinstance(node, AS_NUMBERS):
        return as_number(node, parts[0], speller.dialect)
    if isinstance(node, exp.If):
        return _clause(f"WHEN {indented(parts[0])} THEN", parts[1])
    if isinstance(node, exp.Case):
        return _case(node, parts)
    if isinstance(node, exp.Paren):
        return _bracketed(parts[0])
    if isinstance(node, exp.In):
        return f"{parts[0]} IN {_bracketed(_filled(parts[1:]))}"
    if isinstance(node, exp.Anonymous):
        return node.name + _bracketed(_filled(parts))
    if isinstance(node, exp.Not) and isinstance(node.this.unnest(), exp.Is):
        null_test = parts[0].removeprefix("(").removesuffix(")")
        if null_test.endswith(" IS NULL"):
            return null_test.removesuffix("NULL") + "NOT NULL"
    if join := _JOINS.get(type(node)):
        return (" " if _is_short(parts) else BREAK).join([parts[0], f"{join} {parts[1]}"])
    return speller.generated(with_children(node, [spelled(part) for part in parts]))


def _case(node: ex.Expr, parts: list[str]) -> str:
    opening = "CASE" if node.this is None else f"CASE {parts.pop(0)}"
    if node.args.get("default") is not None:
        parts[-1] = _clause("ELSE", parts[-1])
    if len(parts) <= 2 and _is_short([opening, *parts, "END"]):
        return " ".join([opening, *parts, "END"])
    return indented(BREAK.join([opening, *parts])) + BREAK + "END"


def _clause(opening: str, result: str) -> str:
    is_block = BREAK in result or result.startswith("CASE")
    return opening + (indented(BREAK + result) if is_block else f" {result}")


def _bracketed(text: str) -> str:
    return f"({indented(BREAK + text)}{BREAK})" if BREAK in text else f"({text})"


def _filled(items: Sequence[str]) -> str:
    """A list with commas, on as few lines as hold it."""
    lines = [items[0]]
    for item in items[1:]:
        if _is_short([lines[-1], item]):
            lines[-1] += f", {item}"
        else:
            lines.append(item)
    return ("," + BREAK).join(lines)


def _is_short(parts: Sequence[str]) -> bool:
    return sum(len(part) + 1 for part in parts) <= _WIDTH and not any(BREAK in p for p in parts)
