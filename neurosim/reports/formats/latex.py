"""What LaTeX output needs: a preamble, escaping, and tables that break across pages."""

import re
import unicodedata
from functools import lru_cache

from pylatexenc.latexencode import (
    RULE_DICT,
    UnicodeToLatexConversionRule,
    UnicodeToLatexEncoder,
)

PREAMBLE = r"""\documentclass[a4paper,10pt]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern,textcomp,amsmath,amssymb,booktabs,longtable,tikz}
\usepackage[margin=2cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\LTleft}{0pt}
\setcounter{LTchunksize}{1000}
\setlength{\LTpre}{0.3em}
\setlength{\LTpost}{0.3em}
\newcommand{\general}[1]{\par{\parskip=3pt \lineskiplimit=4pt \lineskip=5pt \raggedright
  \leftskip=1.5em \textcolor{blue!60!black}{$\displaystyle #1$}\par}\nobreak}
\newcommand{\worked}[2]{\par{\parskip=3pt \lineskiplimit=4pt \lineskip=5pt \raggedright
  \leftskip=1.5em \interlinepenalty=5000 \setbox0=\hbox{$\displaystyle #1$}%
  \hangindent=\wd0 \leavevmode\copy0 #2\par}}
\begin{document}
\raggedright
"""

# A [ or * at the start of a table's row would be read as an option of the \\ before it.
_OWN = {"[": "{[}", "*": "{*}", "′": r"\ensuremath{'}", "−": r"\ensuremath{-}"}
_OWN |= {
    "ℒ": r"\ensuremath{\mathcal{L}}",
    "ȳ": r"\={y}",
    "ỹ": r"\~{y}",
    "ᵀ": r"\textsuperscript{T}",
}
_OWN |= {low: rf"\textsubscript{{{plain}}}" for low, plain in zip("ᵢⱼₖ", "ijk", strict=True)}
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[
        UnicodeToLatexConversionRule(RULE_DICT, {ord(key): code for key, code in _OWN.items()}),
        "defaults",
    ],
    replacement_latex_protection="braces-after-macro",
    unknown_char_policy="unihex",
    unknown_char_warning=False,
)


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text))).replace("--", "-{}-")


def _character(character: str) -> str:
    """Letters that pdflatex has no font for show their code point, and so still compile."""
    code = str(_ENCODER.unicode_to_latex(character))
    if re.search(r"\\(cyr|CYR|mathscr|mathds)", code) or "\u0400" <= character <= "\u0fff":
        return rf"\texttt{{<U+{ord(character):04X}>}}\allowbreak{{}}"
    return code


def ruled(tabular: str) -> str:
    """Give tabulate's table proper rules. A long one may break across pages."""
    begin, _, heading, _, *rows, _, end = tabular.splitlines()
    lines = [begin, rf"\toprule {heading} \midrule", *rows, r"\bottomrule", end]
    if len(rows) > 30:
        lines[0], lines[-1] = (line.replace("tabular", "longtable") for line in (begin, end))
    return "\n".join([*lines, r"\par"])


def at_the_point(numbers: list[str]) -> list[str]:
    """Numbers for a right-aligned column, padded so that their points line up."""
    tails = [re.sub(r"^-?\d*", "", number) for number in numbers]
    longest = max((tail for tail in tails if "e" not in tail), key=len, default="")
    return [
        number.replace("-", "$-$") + rf"\phantom{{{longest[len(tail) :]}}}" * ("e" not in tail)
        for number, tail in zip(numbers, tails, strict=True)
    ]
