"""Reads a user's SQL expression into a formula, and refuses all that a formula cannot hold."""

import sqlglot
from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.errors import SqlclassError
from sqlclass.prepare.formula import OF_LISTS, Term, forms, too_large


def parse_formula(sql: object) -> Term:
    if not isinstance(sql, str) or not sql.strip():
        raise SqlclassError(f"The expression must be SQL text, not {sql!r}.")
    try:
        statements = [one for one in sqlglot.parse(sql, dialect="duckdb") if one is not None]
        if len(statements) != 1:
            raise SqlclassError(f"A derived column takes one SQL expression, not {sql!r}.")
        term = _term(statements[0])
    except sqlglot.errors.SqlglotError as error:
        reason = str(error).splitlines()[0]
        raise SqlclassError(f"Cannot read the expression {sql!r}: {reason}") from error
    except RecursionError:
        raise too_large() from None
    term.check_size()
    return term


def _term(node: ex.Expr) -> Term:
    if isinstance(node, exp.Paren):
        return _term(node.this)
    if isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier) and not node.table:
        return Term("column", value=node.name)
    if isinstance(node, exp.Null):
        return Term("constant")
    if isinstance(node, exp.Boolean) or node.is_string:
        return Term("constant", value=node.this)
    if isinstance(node, exp.Literal):
        return Term("constant", value=int(node.name) if node.name.isdigit() else float(node.name))
    if isinstance(node, exp.Case):
        return _case(node)
    for operation, kind in OF_LISTS.items():
        if type(node) is kind and node.expressions:
            return Term(operation, tuple(map(_term, [node.this, *node.expressions])))
    for operation, spellings in forms().items():
        for form in spellings:
            found: dict[str, ex.Expr] = {}
            if _matches(form, node, found):
                return Term(operation, tuple(_term(found[hole]) for hole in sorted(found)))
    raise SqlclassError(
        f"A derived column cannot use {node.sql('duckdb')}. It may hold columns, constants, "
        "arithmetic, comparisons, CASE and common functions of numbers, text and dates "
        "(see docs/preparation.md). Work anything else out in db.query()."
    )


def _case(node: exp.Case) -> Term:
    operands = []
    for branch in node.args["ifs"]:
        test = _term(branch.this)
        if node.this is not None:
            test = Term("equal", (_term(node.this), test))
        operands += [test, _term(branch.args["true"])]
    return Term("case", (*operands, _term(node.args.get("default") or exp.Null())))


def _matches(form: object, node: object, found: dict[str, ex.Expr]) -> bool:
    """Whether the node is the form with something in each hole. `found` gets those things."""
    if isinstance(form, exp.Placeholder):
        return isinstance(node, ex.Expr) and found.setdefault(form.name, node) == node
    if isinstance(form, exp.Var):
        return isinstance(node, exp.Var) and form.name.lower() == node.name.lower()
    if isinstance(form, ex.Expr):
        return (
            isinstance(node, ex.Expr)
            and type(node) is type(form)
            and all(
                _matches(form.args.get(key), node.args.get(key), found)
                for key in {*form.args, *node.args}
            )
        )
    if isinstance(form, list) and isinstance(node, list) and len(form) == len(node):
        return all(_matches(*pair, found) for pair in zip(form, node, strict=True))
    return (form or None) == (node or None)
