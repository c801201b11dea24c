import tomllib

from helpers import ROOT


def test_every_package_is_in_the_wheel():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join([package, *path.parent.relative_to(ROOT / folder).parts])
        for package, folder in setup["package-dir"].items()
        for path in (ROOT / folder).rglob("__init__.py")
    }
    assert set(setup["packages"]) == found
