"""What Playproof's requirements bring, going by the versions that are installed here."""

import sys

from packaging.specifiers import SpecifierSet

from install.environments import PROJECT, brought_by

EVERYTHING = [
    *PROJECT["dependencies"],
    *(each for extra in PROJECT["optional-dependencies"].values() for each in extra),
]
PYTHONS = [each.rpartition(" ")[2] for each in PROJECT["classifiers"] if " :: Python :: 3." in each]


def test_no_requirement_shuts_out_a_newer_python_that_we_support():
    """Older ones are given older releases, which only a real install can judge."""
    later = [each for each in PYTHONS if int(each.split(".")[1]) >= sys.version_info.minor]
    capped = {
        name: allowed
        for name, each in brought_by(EVERYTHING).items()
        if (allowed := SpecifierSet(each.metadata.get("Requires-Python", "")))
        and not all(f"{python}.99" in allowed for python in later)
    }
    assert capped == {}


def test_no_extra_brings_a_second_opencv():
    assert [name for name in brought_by(EVERYTHING) if "opencv" in name] == ["opencv-python-headless"]
