"""Finds the packages. It takes code, since `ui/` and `resources/` are installed inside one that they stand beside."""

from setuptools import find_namespace_packages, setup

BESIDE = {"khive_desktop.ui": "ui", "khive_desktop.resources": "resources"}

# Not from the top, where `build/` may hold a link to the whole disk, as Wine makes one.
INNER = find_namespace_packages("khive_desktop", exclude=["*__pycache__"])

setup(
    packages=["khive_desktop", *(f"khive_desktop.{name}" for name in INNER), *BESIDE],
    package_dir={"khive_desktop": "khive_desktop", **BESIDE},
)
