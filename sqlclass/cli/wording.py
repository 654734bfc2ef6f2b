"""Turns the library's advice into advice for the command line."""

import re

_ADVICE = {
    r"[Pp]ass replace=True": "Pass --replace",
    r", or pass create=True to make it": "",
    r"use connect\(\)\.read\(\); ": "",
    r'\bmemory_limit="(\w+)"': r"--memory-limit \1",
    r'task="regression"': "--task regression",
    r"\b(target|features|exclude|categorical|sheet|skip|delimiter)=(?=[ .,])": r"--\1",
    r'\b(encoding|ragged|decimal|labels)=("[^"]+")': r"--\1 \2",
    r'\bdate_order="(\w+)"': r"--date-order \1",
    r"\bfooter=(\d)": r"--footer \1",
    r"\bwhere\(\)": "--where",
    r"add_to_table needs data from db\.table\(\) on": "--in-place needs",
    r"Use create_table instead": "Use --into instead",
    r"Pass table= to to_sql": "Pass --table to sqlclass sql",
    r"use create_table or create_view on its predictions": "use --into with sqlclass predict",
    r" For a file, use read\(\)\.": "",
    r"with positive which": "with --positive which",
    r"List it in features": "List it in --features",
}
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"[^"]*")"""
_MARKERS = re.compile(rf"\bna_values=\[{_QUOTED}(?:, {_QUOTED})*\]")


def in_option_terms(message: str) -> str:
    for python, option in _ADVICE.items():
        message = re.sub(python, option, message)
    return _MARKERS.sub(_as_repeated_option, message)


def _as_repeated_option(markers: re.Match[str]) -> str:
    return " ".join(f"--na-values={marker}" for marker in re.findall(_QUOTED, markers[0]))
