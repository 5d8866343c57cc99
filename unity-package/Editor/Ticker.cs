using System;
using System.Reflection;
using System.Threading;
using UnityEditor;

namespace Playproof
{
    /// <summary>Wakes an unfocused editor, which otherwise updates a few times a second, without changing a preference.</summary>
    static class Ticker
    {
        const int IntervalMs = 16;

        // Internal, and marked thread-safe. Without it the editor is only slower.
        static readonly MethodInfo signalTick =
            typeof(EditorApplication).GetMethod("SignalTick", BindingFlags.Static | BindingFlags.NonPublic | BindingFlags.Public);

        static Timer timer;

        public static void KeepTicking(bool wanted)
        {
            if (!wanted)
            {
                timer?.Dispose();
                timer = null;
            }
            else if (timer == null && signalTick != null)
                timer = new Timer(Signal, null, 0, IntervalMs);
        }

        static void Signal(object unused)
        {
            try { signalTick.Invoke(null, null); }
            catch (Exception) { /* An exception that left a timer's thread could end the editor. */ }
        }
    }
}
