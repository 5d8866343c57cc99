using System.Collections.Generic;
using System.Linq;

namespace Playproof
{
    /// <summary>Suggests what a mistyped name may have meant.</summary>
    static class Nearest
    {
        const int Shown = 5;

        /// <summary>A sentence to append to a message, or nothing.</summary>
        public static string To(string wanted, IEnumerable<string> names)
        {
            var pairs = new HashSet<int>(LetterPairs(wanted));
            var best = names.Distinct()
                .OrderByDescending(name => LetterPairs(name).Count(pairs.Contains) / (double)(name.Length + pairs.Count))
                .Take(Shown).ToList();
            return best.Count == 0 ? "" : $" Nearest: {string.Join(", ", best)}.";
        }

        // Cheaper than edit distance, which matters while a path is polled for an object that is yet to appear.
        static IEnumerable<int> LetterPairs(string name)
        {
            var previous = ' ';
            foreach (var letter in name.ToLowerInvariant() + " ")
            {
                yield return previous << 16 | letter;
                previous = letter;
            }
        }
    }
}
