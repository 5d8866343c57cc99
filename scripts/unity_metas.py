"""Write the .meta files that unity-package lacks, and remove those whose file is gone.

Unity ignores any file without one in a package that it got from git, and cannot add it there.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent / "unity-package"

IMPORTERS = {
    ".asmdef": "AssemblyDefinitionImporter",
    ".cs": "MonoImporter",
    ".json": "TextScriptImporter",
    ".md": "TextScriptImporter",
    ".yaml": "TextScriptImporter",
}
SCRIPT_SETTINGS = [
    "serializedVersion: 2",
    "defaultReferences: []",
    "executionOrder: 0",
    "icon: {instanceID: 0}",
]


def update(package: Path) -> None:
    for path in orphans(package):
        path.unlink()
    for asset in lacking(package):
        meta_of(asset).write_text(meta_text(asset, package), encoding="utf-8", newline="\n")


def lacking(package: Path) -> list[Path]:
    return [asset for asset in assets(package) if not meta_of(asset).exists()]


def orphans(package: Path) -> list[Path]:
    return sorted(set(package.rglob("*.meta")) - set(map(meta_of, assets(package))))


def assets(folder: Path) -> Iterator[Path]:
    """Unity skips Samples~ itself, but a sample's files keep their GUIDs when they are copied out of it."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.suffix == ".meta":
            continue
        if not path.name.endswith("~"):
            yield path
        if path.is_dir():
            yield from assets(path)


def meta_of(asset: Path) -> Path:
    return asset.with_name(f"{asset.name}.meta")


def meta_text(asset: Path, package: Path) -> str:
    name = asset.relative_to(package).as_posix()
    guid = hashlib.sha256(f"com.playproof.bridge/{name}".encode()).hexdigest()[:32]
    importer = "DefaultImporter" if asset.is_dir() else IMPORTERS.get(asset.suffix, "DefaultImporter")
    settings = ["externalObjects: {}", *(SCRIPT_SETTINGS if importer == "MonoImporter" else [])]
    settings += ["userData:", "assetBundleName:", "assetBundleVariant:"]
    lines = [
        "fileFormatVersion: 2",
        f"guid: {guid}",
        *(["folderAsset: yes"] if asset.is_dir() else []),
        "PackageManifestImporter:" if name == "package.json" else f"{importer}:",
        *(f"  {setting}" for setting in settings),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    update(PACKAGE)
