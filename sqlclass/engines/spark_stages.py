"""Parts of a query that are stored before the rest runs.

Spark plans and runs a WITH clause anew wherever its name is read, and that multiplies when they
nest. A stage is marked by comments, so the text is still a whole query.
"""

import uuid
from collections.abc import Callable

from sqlclass import expressions as ex
from sqlclass import templates

# No text of a user's can hold these by chance.
_TOKEN = uuid.uuid4().hex
_START, _END = f"/* stage {_TOKEN} */", f"/* end {_TOKEN} */"


def stage(query: ex.Expr) -> ex.Expr:
    return templates.verbatim(_START + templates.to_text(query, "spark") + _END)


def with_stages_stored(sql: str, store: Callable[[str], str]) -> str:
    """`store` gets each stage's query, the innermost first, and returns a query of its copy."""
    while _END in sql:
        query = sql.partition(_END)[0].rpartition(_START)[2]
        sql = sql.replace(_START + query + _END, store(query))
    return sql
