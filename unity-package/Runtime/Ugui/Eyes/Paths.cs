using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Playproof.Ugui
{
    /// <summary>
    /// Paths such as Canvas/List/Row[2], with the numbers of <see cref="SceneObjects"/>. That takes a pass over every
    /// object in the game, so it is asked only about roots and namesakes, and once for each.
    /// </summary>
    static class Paths
    {
        // Small, because a destroyed object is kept from the collector until the next sweep.
        const int Spare = 16;

        static Dictionary<Transform, (string Name, string Step)> known = new Dictionary<Transform, (string, string)>();
        static int sweepAt = Spare;

        public static string Of(GameObject target) => target == null ? null : Of(target.transform);

        public static string Of(Transform target)
        {
            var (parent, name) = (target.parent, target.name);
            if (parent == null) return Numbered(target, name);
            var shared = new Node(parent).HasSeveral(name);
            return Of(parent) + "/" + (shared ? Numbered(target, name) : ValuePath.Quote(name));
        }

        public static string Numbered(Transform target, string name)
        {
            if (known.TryGetValue(target, out var entry) && entry.Name == name) return entry.Step;
            var objects = SceneObjects.Now();
            var step = objects.StepOf(target);
            // An object that is newer than the pass gets its number from the next one.
            if (step != ValuePath.Quote(name)
                || objects.Matching(new List<(string, int?)> { (name, null) }).Contains(target))
                known[target] = (name, step);
            if (known.Count < sweepAt) return step;
            known = known.Where(each => each.Key != null).ToDictionary(each => each.Key, each => each.Value);
            sweepAt = known.Count * 2 + Spare;
            return step;
        }
    }
}
