"""Keeps the table and the plots of docs/validation.md up to date."""

from .lab import ROOT, Result

PAGE = ROOT / "docs/validation.md"
HEAD = "| Case | Quantity | Measured | Expected | |\n|---|---|--:|--:|---|\n"


def record(name: str, result: Result, order: list[str]) -> None:
    """Replaces the rows and the plot of one case, and leaves those of the others."""
    before, rest = PAGE.read_text(encoding="utf-8").split(HEAD)
    table, after = rest.split("\n\n", 1)
    rows = {case: [row for row in table.splitlines() if row.startswith(f"| [{case}]")] for case in order}
    rows[name] = [f"| [{name}](#{name}) | {' | '.join(check.cells())} |" for check in result.checks]
    table = "\n".join(row for case in order for row in rows[case])
    PAGE.write_text(f"{before}{HEAD}{table}\n\n{after}", encoding="utf-8")
    plot = ROOT / "docs/validation" / f"{name}.svg"
    plot.parent.mkdir(exist_ok=True)
    plot.write_text(result.plot.svg(), encoding="utf-8")
