"""The section of a report on a paper's stored experiments."""

from bandit_theory.report.document import (
    Block,
    Bullets,
    Command,
    Figure,
    Fold,
    Line,
    Paragraph,
    Section,
    Strong,
    Table,
)
from bandit_theory.report.exhibits import Exhibit, Experiment, Grid


def experiment_section(experiment: Experiment) -> Section:
    """Return an experiment's figures and tables, and the verdict on each empirical claim."""
    blocks = [block for exhibit in experiment.exhibits for block in _exhibit(exhibit)]
    rows: list[list[Line]] = [
        [[each.sentence], [each.finding.verdict], [each.test], [each.finding.summary]]
        for each in experiment.observations
    ]
    if rows:
        blocks.append(Table(["Claim", "Verdict", "Test", "Found"], rows, filtered=True))
    if experiment.reconstructed:
        settings = Bullets([[each] for each in experiment.reconstructed])
        blocks.append(Fold(["Settings that we reconstructed"], [settings]))
    stored: Line = [Strong("Stored result."), " It was not run for this report. To remake it:"]
    blocks += [Paragraph(stored), Command(experiment.command)]
    verdicts = sorted({each.finding.verdict for each in experiment.observations})
    return Section(f"{experiment.id}: {experiment.title}", blocks, experiment.id, verdicts)


def _exhibit(exhibit: Exhibit) -> list[Block]:
    if isinstance(exhibit, Grid):
        rows: list[list[Line]] = [[[cell] for cell in row] for row in exhibit.rows]
        return [Paragraph([exhibit.caption]), Table(exhibit.header, rows)]
    return [Figure(exhibit)]
