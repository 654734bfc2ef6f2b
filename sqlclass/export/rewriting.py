"""Rewrites the nodes that a dialect lacks, limits or would read differently."""

from collections.abc import Sequence

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.export.spelling import Speller
from sqlclass.scoring.constants import Constant, constant_of
from sqlclass.scoring.walk import branches_of, children, fold, rewritten, with_children
from sqlclass.types import ColumnType, Family

COMPARISONS = (exp.EQ, exp.NEQ, exp.In, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_DEEP = 10
_LONGEST_RUN = 100
"""Of ANDs, ORs or a function's arguments. SQLite is the strictest, with 127 arguments."""


class Spelled(exp.Expression):
    """A constant that is already text of the dialect."""


class Exact(exp.Expression):
    """A value that is to compare exactly with others of the type `kind`."""

    arg_types = {"this": True, "kind": True}  # noqa: RUF012


def exact(value: ex.Expr, kind: ColumnType) -> ex.Expr:
    return Exact(this=value, kind=kind)


class Rewriter:
    def __init__(self, speller: Speller) -> None:
        self._speller = speller
        self._dialect = speller.dialect

    def rewrite(self, root: ex.Expr) -> ex.Expr:
        if not self._dialect.has_infinite_dates:
            root = rewritten(root, _without_date_bounds)
        if self._dialect.name == "sqlite":
            root = _deep_side_first(root)
        return rewritten(root, self._node)

    def _node(self, node: ex.Expr) -> ex.Expr:
        if isinstance(node, COMPARISONS):
            return self._comparison(node)
        if isinstance(node, exp.Case):
            return self._case(node)
        if isinstance(node, exp.Add | exp.Mul):
            return _with_fewer_parentheses(node)
        if isinstance(node, exp.Greatest | exp.Least):
            return self._extreme(node, children(node))
        if isinstance(node, exp.Connector) and len([*node.flatten(unnest=False)]) > _LONGEST_RUN:
            return with_children(node, [exp.Paren(this=side) for side in children(node)])
        if isinstance(node, exp.Cast) and not constant_of(node):
            return self.cast(node)
        return node

    def _comparison(self, node: ex.Expr) -> ex.Expr:
        operand, *others = children(node)
        constants = [found for other in others if (found := constant_of(other))]
        if len(constants) < len(others):
            return node
        is_cut = not isinstance(node, exp.EQ | exp.NEQ | exp.In)
        is_raw = isinstance(operand, exp.Column)
        values = [self._compared(constant, is_cut, is_raw) for constant in constants]
        operand = exact(operand, constants[0].type)
        most = self._dialect.in_list
        if not most or len(values) <= most:
            return with_children(node, [operand, *values])
        lists = [values[start : start + most] for start in range(0, len(values), most)]
        return exp.Paren(this=ex.any_of([ex.is_in(operand, part) for part in lists]))

    def _compared(self, constant: Constant, is_cut: bool, is_raw: bool) -> ex.Expr:
        plain = constant.plain
        if isinstance(plain, str):
            constant = constant._replace(plain=plain + self._dialect.text_end)
        elif isinstance(plain, float) and is_raw and self._dialect.name == "postgres":
            # Beside a column it takes the right type by itself, and an index stays usable.
            return Spelled(this=self._speller.digits(plain))
        return Spelled(this=self._speller.constant(constant, is_cut=is_cut))

    def _case(self, node: ex.Expr) -> ex.Expr:
        dialect, branches = self._dialect, branches_of(node)
        if dialect.case_arguments and 2 * len(branches) + 2 > dialect.case_arguments:
            raise dialect.limit(
                f"allows {dialect.case_arguments:,} arguments in a CASE, too few for "
                f"{len(branches):,} branches",
                "Fit a smaller model.",
            )
        first = constant_of(branches[0][0])
        if node.this is None or first is None:
            return node
        tests = [
            self._compared(found, False, False) if (found := constant_of(test)) else test
            for test, _ in branches
        ]
        results = [result for _, result in branches]
        operand = exact(node.this, first.type)
        return ex.case(zip(tests, results, strict=True), node.args.get("default"), operand)

    def _extreme(self, node: ex.Expr, terms: Sequence[ex.Expr]) -> ex.Expr:
        """Scores are never NULL, so sqlglot's long guards against that are not needed."""
        if len(terms) > _LONGEST_RUN:
            middle = len(terms) // 2
            terms = [self._extreme(node, terms[:middle]), self._extreme(node, terms[middle:])]
        if len(terms) == 1:
            return ex.grouped(terms[0])
        names = ("MAX", "MIN") if self._dialect.name == "sqlite" else ("GREATEST", "LEAST")
        return exp.Anonymous(this=names[isinstance(node, exp.Least)], expressions=list(terms))

    def cast(self, node: ex.Expr) -> ex.Expr:
        value = node.this
        if isinstance(value.unnest(), exp.Predicate):
            # A test is not a value everywhere.
            value = ex.case([(value, ex.number(1))], ex.number(0))
            node = exp.Cast(this=value, to=node.args["to"])
        if self._dialect.name == "oracle" and node.args["to"].this is exp.DType.DOUBLE:
            # Its DOUBLE PRECISION is a decimal type.
            return exp.Anonymous(this="TO_BINARY_DOUBLE", expressions=[value])
        return node


def _with_fewer_parentheses(node: ex.Expr) -> ex.Expr:
    """Only those go that change no order of operations, which would change the rounding."""
    left, right = children(node)
    if isinstance(left.unnest(), exp.Mul | type(node)):
        left = left.unnest()
    if isinstance(node, exp.Add) and isinstance(right.unnest(), exp.Mul):
        right = right.unnest()
    return with_children(node, [left, right])


def _deep_side_first(root: ex.Expr) -> ex.Expr:
    """SQLite's parser has 100 places for what is still open, and a left side takes the fewest.

    Swapping the sides of + and * changes no bit of the result.
    """

    def swapped(node: ex.Expr, below: list[tuple[ex.Expr, int]]) -> tuple[ex.Expr, int]:
        if isinstance(node, exp.Add | exp.Mul) and below[1][1] > max(below[0][1], _DEEP):
            below = below[::-1]
        depth = 1 + max((depth for _, depth in below), default=0)
        return with_children(node, [child for child, _ in below]), depth

    return fold(root, swapped)[id(root)][0]


def _without_date_bounds(node: ex.Expr) -> ex.Expr:
    """Drops the tests that only keep infinite dates out."""
    if isinstance(node, exp.Between) and _is_date_bound(node.args["low"]):
        if _is_date_bound(node.args["high"]):
            return ex.negated(ex.is_null(node.this))
        return ex.binary(exp.LTE, node.this, node.args["high"])
    if isinstance(node, exp.LTE) and _is_date_bound(node.expression):
        return ex.negated(ex.is_null(node.this))
    if isinstance(node, exp.And) and isinstance(node.this, exp.GT):
        is_known = ex.negated(ex.is_null(node.this.this.copy()))
        return node.this if node.expression == is_known else node
    return node


def _is_date_bound(node: ex.Expr) -> bool:
    return node.meta_get("bound") in (Family.DATE, Family.TIMESTAMP)
