using System.Collections.Generic;
using System.Linq;

namespace Playproof
{
    /// <summary>Counts what each client does to the game, so that none takes the credit for another's input.</summary>
    static class Actors
    {
        const int MaxRemembered = 256;

        static readonly Dictionary<string, (long Own, long Latest)> counts = new Dictionary<string, (long, long)>();
        static long total;

        public static void Count(Call call)
        {
            counts[NameOf(call)] = (Own(call) + 1, ++total);
            // An editor outlives any number of clients. To a forgotten one, its old inputs merely seem another's.
            if (counts.Count > MaxRemembered) counts.Remove(counts.OrderBy(each => each.Value.Latest).First().Key);
        }

        public static long OthersThan(Call call) => total - Own(call);

        static long Own(Call call) => counts.TryGetValue(NameOf(call), out var count) ? count.Own : 0;

        // Not its connection, because a client may lose that in the middle of a step.
        static string NameOf(Call call) => call.Args.Text("client", "");
    }
}
