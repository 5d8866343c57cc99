"""Runs Unity's own managed assemblies on Mono, without Unity. See docs/unity-rig.md."""
