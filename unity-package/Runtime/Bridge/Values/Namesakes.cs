using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Playproof
{
    /// <summary>
    /// Numbers the objects that share a name, in hierarchy order when first seen. Each keeps its number wherever
    /// it moves: if numbers closed up, removing one card would look like a change in the next.
    /// </summary>
    sealed class Namesakes
    {
        static readonly Dictionary<string, Namesakes> ByName = new Dictionary<string, Namesakes>();
        static int sweepAt = 1024;

        Dictionary<Transform, (int Number, bool Needed)> entries = new Dictionary<Transform, (int, bool)>();
        int issued;

        public List<Transform> Present { get; private set; }

        /// <summary>Numbering starts again once all are gone, so a reloaded scene has the same paths.</summary>
        public static Namesakes Update(string name, List<Transform> present, Func<Transform, string> place)
        {
            if (ByName.Count >= sweepAt) ForgetTheDestroyed();
            if (!ByName.TryGetValue(name, out var group) || !present.Exists(group.entries.ContainsKey))
                ByName[name] = group = new Namesakes();
            group.Admit(present, place);
            return group;
        }

        public int? Number(Transform member) => entries.TryGetValue(member, out var entry) ? entry.Number : (int?)null;

        /// <summary>Its number, if its parents have ever failed to single it out.</summary>
        public int? NeededNumber(Transform member) =>
            entries.TryGetValue(member, out var entry) && entry.Needed ? entry.Number : (int?)null;

        void Admit(List<Transform> present, Func<Transform, string> place)
        {
            foreach (var newcomer in present.FindAll(each => !entries.ContainsKey(each)).OrderBy(place, StringComparer.Ordinal))
                entries[newcomer] = (issued++, false);
            var siblings = present.ToLookup(each => each.parent);
            bool IsAmbiguous(Transform each) => (each.parent == null ? present : siblings[each.parent]).Count() > 1;
            entries = present.ToDictionary(
                each => each, each => (entries[each].Number, entries[each].Needed || IsAmbiguous(each)));
            Present = present.OrderBy(each => entries[each].Number).ToList();
        }

        static void ForgetTheDestroyed()
        {
            foreach (var gone in ByName.Where(each => each.Value.Present.TrueForAll(one => one == null)).ToList())
                ByName.Remove(gone.Key);
            sweepAt = ByName.Count * 2 + 1024;
        }
    }
}
