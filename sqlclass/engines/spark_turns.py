"""Takes turns at a Spark session, with our settings in force only meanwhile."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sqlclass.errors import SqlclassError

_SETTINGS = {
    # Otherwise ${x} would be replaced, even inside quotes.
    "spark.sql.variable.substitute": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.legacy.allowHashOnMapType": "true",
}
_TUNING = {
    # Inferring filters from long chains of expressions takes longer than running them.
    "spark.sql.constraintPropagation.enabled": "false",
    # A generated method beyond this size would never be compiled to machine code.
    "spark.sql.codegen.hugeMethodLimit": "8000",
    "spark.sql.codegen.aggregate.fastHashMap.capacityBit": "18",
    # Without a number in its name, a generated class can serve again at the next level.
    "spark.sql.codegen.useIdInClassName": "false",
}
# On few rows the time would go into compiling the query and starting its tasks.
FOR_FEW_ROWS = {
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    # A checkpoint's size is a wild guess, which would bring the shuffles back.
    "spark.sql.maxSinglePartitionBytes": str(2**63 - 1),
}

# Settings belong to the session, which several engines and threads may share.
_turn = threading.RLock()


class Turns:
    def __init__(self, session: SparkSession) -> None:
        self._session = session
        self._in_force: Mapping[str, str] = {}

    @contextmanager
    def turn(self, settings: Mapping[str, str] = _SETTINGS | _TUNING) -> Iterator[None]:
        """A turn at the session, with some settings changed and with errors translated."""
        with _turn, _translated_errors():
            # Each call to the JVM costs time, so a turn within a turn skips what is already set.
            conf, outer = self._session.conf, self._in_force
            before = {
                key: conf.get(key, None) for key in settings if outer.get(key) != settings[key]
            }
            changed = [key for key in before if before[key] != settings[key]]
            try:
                self._in_force = {**outer, **settings}
                for key in changed:
                    conf.set(key, settings[key])
                yield
            finally:
                self._in_force = outer
                for key in changed:
                    if before[key] is None:
                        conf.unset(key)
                    else:
                        conf.set(key, before[key])


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        cause = error.java_exception
        while cause.getCause() is not None:
            cause = cause.getCause()
        raise SqlclassError(_first_line(cause.toString())) from error
    except PySparkException as error:
        raise SqlclassError(_first_line(str(error))) from error
    except (Py4JError, ConnectionError) as error:
        raise SqlclassError(f"Spark did not answer: {_first_line(str(error))}") from error


def _first_line(message: str) -> str:
    """What follows it quotes our SQL and Spark's plan, not anything that the user wrote."""
    return message.strip().split("\n")[0].split(" SQLSTATE:")[0]
