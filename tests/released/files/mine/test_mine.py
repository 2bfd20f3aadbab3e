"""One test for each claim of mine."""

from pathlib import Path

import pytest

from bandit_theory.testing import assert_claim, claims


@pytest.mark.parametrize("claim", claims(Path(__file__).parent))
def test_claim(claim, record_property):
    assert_claim(claim, record=record_property)
