using UnityEngine.Scripting;

// Nothing in a game refers to this assembly, so the linker would strip it.
[assembly: AlwaysLinkAssembly]
