"""Finds the packages. It takes code, since `ui/` and `resources/` are installed inside one that they stand beside."""

from setuptools import find_namespace_packages, setup

BESIDE = {"khive_desktop.ui": "ui", "khive_desktop.resources": "resources"}

setup(
    packages=[
        *find_namespace_packages(include=["khive_desktop", "khive_desktop.*"], exclude=["*__pycache__"]),
        *BESIDE,
    ],
    package_dir={"khive_desktop": "khive_desktop", **BESIDE},
)
