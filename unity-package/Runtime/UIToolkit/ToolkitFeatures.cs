using UnityEngine;
using UnityEngine.Scripting;

[assembly: AlwaysLinkAssembly]

namespace Playproof.UIToolkit
{
    static class ToolkitFeatures
    {
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void Register()
        {
            Features.Add(new ToolkitControls());
            Features.Add(new ToolkitHands());
        }
    }
}
