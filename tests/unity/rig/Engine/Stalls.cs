using System;
using System.Threading;

namespace Rig
{
    /// <summary>A main thread that stands still, in a player or in the editor.</summary>
    static class Stalls
    {
        static float stallSeconds;

        /// <summary>Answers first, then hangs the next frame.</summary>
        [Poke("stall")]
        static void Stall(float seconds) => stallSeconds = seconds;

        [Hook(Phase.Input, Order = int.MinValue)]
        static void Hang()
        {
            if (stallSeconds > 0)
                Thread.Sleep(TimeSpan.FromSeconds(stallSeconds));
            stallSeconds = 0;
        }
    }
}
