"""The lines of the printed tables."""

import numpy as np
from tabulate import tabulate


def compared(measure, ours, theirs, most=None, unit="ms", summary=np.mean):
    """`ours` and `theirs` were measured in turn, pair by pair. The spread is that of the pairs' ratios."""
    ratio, ratios = summary(ours) / summary(theirs), np.divide(ours, theirs)
    return {
        "measure": measure,
        "Facegate": _figure(summary(ours), unit),
        "against": _figure(summary(theirs), unit),
        "ratio": f"{ratio:.3g}",
        "spread": f"{ratios.min():.2g}–{ratios.max():.2g}" if len(ratios) > 1 else "",
        "target": _verdict(ratio, most),
    }


def alone(measure, values, unit, most=None):
    """The median, or the largest where there is a limit."""
    value = np.median(values) if most is None else max(values)
    return {
        "measure": measure,
        "Facegate": _figure(value, unit),
        "spread": f"{_figure(min(values))}–{_figure(max(values))}" if len(values) > 1 else "",
        "target": _verdict(value, most),
    }


def table_of(rows):
    rows = list(rows)
    columns = ["measure", "Facegate", "against", "ratio", "spread", "memory", "target"]
    columns = [column for column in columns if any(row.get(column) for row in rows)]
    cells = [[row.get(column, "") for column in columns] for row in rows]
    return tabulate(cells, columns, "github", disable_numparse=True)


def _figure(value, unit=""):
    return f"{value:.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()


def _verdict(value, most):
    return "" if most is None else f"≤ {most:g}: {'met' if value <= most else 'MISSED'}"
