"""The opposite of a test, as a CASE sees it."""

from sqlglot import exp

from sqlclass import expressions as ex
from sqlclass.scoring.constants import constant_of
from sqlclass.scoring.walk import children


def untrue(test: ex.Expr) -> ex.Expr:
    """True wherever the test is false or NULL. Not every database has IS NOT TRUE."""
    test = test.unnest()
    if isinstance(test, exp.Is):
        return ex.negated(test)
    if isinstance(test, exp.Not) and isinstance(test.this.unnest(), exp.Is):
        return test.this.unnest()  # type: ignore[no-any-return]
    if (operand := _only_operand(test)) is not None:
        return ex.any_of([ex.negated(test), ex.is_null(operand)])
    if isinstance(test, exp.And | exp.Or):
        opposite = ex.any_of if isinstance(test, exp.And) else ex.all_of
        return opposite([untrue(test.this), untrue(test.expression)])
    return ex.binary(exp.EQ, ex.case([(test, ex.number(1))], ex.number(0)), ex.number(0))


def opposite_of(test: ex.Expr) -> ex.Expr | None:
    """If `untrue` made this from a test of one value, that test."""
    if not isinstance(test, exp.Or):
        return None
    negation, null_test = test.this, test.expression
    if not (isinstance(negation, exp.Not) and isinstance(null_test, exp.Is)):
        return None
    original: ex.Expr = negation.this.unnest()
    operand = _only_operand(original)
    return original if operand is not None and operand == null_test.this else None


def _only_operand(test: ex.Expr) -> ex.Expr | None:
    """The one value that the test compares with constants: the test is NULL only if that is."""
    if isinstance(test, exp.And | exp.Or):
        left, right = (_only_operand(side.unnest()) for side in children(test))
        return left if left is right else None
    if isinstance(test, exp.Predicate) and not isinstance(test, exp.Is):
        varying = [side for side in children(test) if not constant_of(side)]
        return varying[0] if len(varying) == 1 else None
    return None
