using System;
using System.Globalization;
using System.Linq;
using System.Reflection;
using Rig;
using UnityEngine;

namespace Game
{
    /// <summary>Does to the bridge what an editor would, and reads what it costs and what it must put back.</summary>
    static class BridgePokes
    {
        /// <summary>Stop and Start are what happens around a domain reload.</summary>
        [Poke("bridge")]
        static void CallBridge(string method) => BridgeType("Bridge").GetMethod(method).Invoke(null, null);

        /// <summary>First, because a bridge that stops puts back what it found.</summary>
        [Hook(Phase.Reset, Order = -1)]
        static void Reset()
        {
            CallBridge("Stop");
            Playproof.SaveHooks.Current = null;
            Playproof.InputHooks.Current = null;
            CultureInfo.DefaultThreadCurrentCulture = null;
            CallBridge("Start");
        }

        [Poke("settings")]
        static string Settings() => FormattableString.Invariant($"{Application.runInBackground} {Time.timeScale}");

        [Poke("culture")]
        static void Culture(string name) => CultureInfo.DefaultThreadCurrentCulture = new CultureInfo(name);

        /// <summary>Bytes that the bridge's share of some frames allocates, apart from the rig's own.</summary>
        [Poke("bridge-allocations")]
        static long Allocations(int frames)
        {
            var type = BridgeType("BridgeBehaviour");
            var lateUpdate = type.GetMethod("LateUpdate", BindingFlags.NonPublic | BindingFlags.Instance);
            var pump = (Action)lateUpdate.CreateDelegate(typeof(Action), Resources.FindObjectsOfTypeAll(type)[0]);
            pump += (Action)BridgeType("Bridge").GetMethod("PumpEndOfFrame").CreateDelegate(typeof(Action));
            pump();
            var before = GC.GetAllocatedBytesForCurrentThread();
            for (var frame = 0; frame < frames; frame++) pump();
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        static Type BridgeType(string name) =>
            AppDomain.CurrentDomain.GetAssemblies().First(assembly => assembly.GetName().Name == "Playproof.Bridge")
                .GetType($"Playproof.{name}");
    }
}
