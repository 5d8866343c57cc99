"""What Unity and pip need to find in unity-package."""

import json
import re
import runpy
from types import SimpleNamespace

from unity.rig.build import PACKAGE

metas = SimpleNamespace(**runpy.run_path(str(PACKAGE.parent / "scripts" / "unity_metas.py")))


def test_every_file_and_folder_has_a_meta_and_no_meta_is_left_over():
    assert metas.lacking(PACKAGE) + metas.orphans(PACKAGE) == [], "Run: python scripts/unity_metas.py"


def test_no_two_assets_share_a_guid():
    texts = [path.read_text("utf-8") for path in PACKAGE.rglob("*.meta")]
    guids = {guid for text in texts for guid in re.findall(r"^guid: ([0-9a-f]{32})$", text, re.MULTILINE)}
    assert len(guids) == len(texts) > 0


def test_an_update_keeps_existing_guids_and_skips_what_unity_skips(tmp_path):
    (tmp_path / "Samples~" / "Demo").mkdir(parents=True)
    for name in ("New.cs", "Moved.cs", "Gone.cs.meta", ".hidden"):
        (tmp_path / name).touch()
    (tmp_path / "Moved.cs.meta").write_text("kept")

    metas.update(tmp_path)

    found = {path.relative_to(tmp_path).as_posix(): path.read_text() for path in tmp_path.rglob("*.meta")}
    assert found.keys() == {"New.cs.meta", "Moved.cs.meta", "Samples~/Demo.meta"}
    assert found["Moved.cs.meta"] == "kept"
    assert "MonoImporter:" in found["New.cs.meta"]
    assert "folderAsset: yes" in found["Samples~/Demo.meta"]


def test_the_manifest_lists_each_sample():
    listed = json.loads((PACKAGE / "package.json").read_text("utf-8"))["samples"]
    folders = {path for path in (PACKAGE / "Samples~").iterdir() if path.is_dir()}
    assert {PACKAGE / sample["path"] for sample in listed} == folders


def test_the_package_carries_the_projects_licence():
    assert (PACKAGE / "LICENSE").read_bytes() == (PACKAGE.parent / "LICENSE").read_bytes()
