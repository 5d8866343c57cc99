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
        static Dictionary<Transform, (string Name, string Step)> known = new Dictionary<Transform, (string, string)>();
        static int sweepAt = 1024;

        public static string Of(GameObject target) => target == null ? null : Of(target.transform);

        public static string Of(Transform target)
        {
            var (parent, name) = (target.parent, target.name);
            if (parent == null) return Numbered(target, name);
            var shared = Children(parent).Any(child => child.Name == name && child.Node != target);
            return Of(parent) + "/" + (shared ? Numbered(target, name) : ValuePath.Quote(name));
        }

        public static (Transform Node, string Name)[] Children(Transform parent)
        {
            var count = parent.childCount;
            var children = count == 0 ? System.Array.Empty<(Transform, string)>() : new (Transform, string)[count];
            for (var i = 0; i < children.Length; i++)
            {
                var child = parent.GetChild(i);
                children[i] = (child, child.name);
            }
            return children;
        }

        /// <summary>The names that more than one of them has, or null if there are none.</summary>
        public static HashSet<string> SharedNames((Transform Node, string Name)[] siblings)
        {
            if (siblings.Length < 2) return null;
            HashSet<string> seen = new HashSet<string>(), shared = null;
            foreach (var (_, name) in siblings)
                if (!seen.Add(name)) (shared ??= new HashSet<string>()).Add(name);
            return shared;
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
            sweepAt = known.Count * 2 + 1024;
            return step;
        }
    }
}
