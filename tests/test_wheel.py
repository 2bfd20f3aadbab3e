"""The package as a user installs it: from a wheel, outside the checkout, with no home to write."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_installed_wheel_works_and_writes_nothing_into_itself(tmp_path):
    builder = pytest.importorskip("hatchling.builders.wheel", reason="hatchling builds the wheel")
    (wheel,) = builder.WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    home = tmp_path / "venv"
    venv.create(home)
    scripts, packages = (
        Path(sysconfig.get_path(name, "venv", {"base": home, "platbase": home}))
        for name in ("scripts", "purelib")
    )
    pip = [sys.executable, "-m", "pip", "--python", home, "install", "--no-deps", "--no-index"]
    subprocess.run([*pip, wheel], check=True, capture_output=True)
    # The dependencies are borrowed. Python reads no .pth there, so the checkout stays hidden.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert (packages / "bandit_theory" / "py.typed").exists()
    installed = set(packages.rglob("*"))

    work = tmp_path / "work"
    work.mkdir()
    # Not even root can write under a plain file.
    environment = {"HOME": wheel, "TMPDIR": str(tmp_path), "PATH": os.environ["PATH"]}
    if os.name == "nt":
        environment = dict(os.environ)

    def output(program, *arguments):
        done = subprocess.run(
            [scripts / program, *arguments], cwd=work, env=environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    assert str(packages) in output("python", "-c", "import bandit_theory as b; print(b.__file__)")
    assert "proved" in output("bandit-theory", "check", "exp(x) >= 1 + x")
    regret = ["regret", "ucb1", "--means", "0.6,0.4", "--horizon", "10", "--runs", "1e4", "--json"]
    estimate = json.loads(output("bandit-theory", *regret))
    assert estimate["lower"] < 0.8350511104 < estimate["upper"]
    assert "gradband/theorem-4" in output("bandit-theory", "list")
    output("bandit-theory", "new", "mine")
    output("bandit-theory", "report", "mine", "--effort=quick", "--jobs=1", "--out=report.html")
    assert "<math" in (work / "report.html").read_text("utf-8")

    assert set(packages.rglob("*")) == installed
    assert sorted(each.name for each in work.iterdir()) == ["mine", "report.html"]
