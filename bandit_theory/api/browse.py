"""Lists and shows claims, and checks nothing."""

from bandit_theory import catalog
from bandit_theory.claims.claim import Claim
from bandit_theory.report.claims import unchecked_section
from bandit_theory.report.text import to_text


def list_claims(*targets: catalog.Target) -> list[Claim]:
    """Return the claims that ids, papers or paths name. By default, all the bundled ones.

    >>> list_claims("gradband/theorem-4")[0].title
    'Regret of SoftElim'
    """
    return [entry.subject for entry in catalog.select(targets)]


def show(target: catalog.Target) -> str:
    """Return a claim as text: its statement, its steps, its errata and its definitions.

    >>> show("gradband/theorem-4").splitlines()[0]
    'gradband/theorem-4: Regret of SoftElim'
    """
    return to_text(unchecked_section(each.subject, each.paper) for each in catalog.select([target]))
