using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Playproof
{
    /// <summary>
    /// Copies a value into JSON's types, from fields alone. What is too big is refused rather than cut short,
    /// since a shortened list would seem to lack things that it holds.
    /// </summary>
    sealed class Snapshot
    {
        public const string Destroyed = "<destroyed>";
        const int MaxDepth = 6, MaxValues = 2000, MaxText = 65536;

        readonly List<object> ancestors = new List<object>();
        int values;

        public static bool IsDestroyed(object value) => value is UnityEngine.Object unity && unity == null;

        public static object Of(object value) =>
            IsDestroyed(value) ? throw new Refusal("The object is destroyed or unassigned.") : new Snapshot().Copy(value);

        public static object OfFields(MonoBehaviour script) => new Snapshot().Fields(script);

        /// <summary>The JSON form of a value that refers to nothing else; otherwise null.</summary>
        public static object Simple(object value) => value switch
        {
            bool _ => value,
            string _ => value,
            decimal _ => value,
            Enum _ => value.ToString(),
            char _ => value.ToString(),
            IntPtr _ => "<pointer>",
            UIntPtr _ => "<pointer>",
            _ when value.GetType().IsPrimitive => value,
            DateTime time => time.ToString("o", CultureInfo.InvariantCulture),
            TimeSpan span => span.TotalSeconds,
            Guid guid => guid.ToString(),
            Scene scene => scene.name,
            LayerMask mask => mask.value,
            Vector2 v => Parts("x y", v.x, v.y),
            Vector2Int v => Parts("x y", v.x, v.y),
            Vector3 v => Parts("x y z", v.x, v.y, v.z),
            Vector3Int v => Parts("x y z", v.x, v.y, v.z),
            Vector4 v => Parts("x y z w", v.x, v.y, v.z, v.w),
            Quaternion q => Parts("x y z w", q.x, q.y, q.z, q.w),
            Color c => Parts("r g b a", c.r, c.g, c.b, c.a),
            Color32 c => Parts("r g b a", c.r, c.g, c.b, c.a),
            Rect r => Parts("x y width height", r.x, r.y, r.width, r.height),
            RectInt r => Parts("x y width height", r.x, r.y, r.width, r.height),
            Bounds b => Parts("center size", Simple(b.center), Simple(b.size)),
            _ => null,
        };

        static JsonObject Parts(string names, params object[] parts)
        {
            var result = new JsonObject();
            foreach (var name in names.Split(' ')) result.Add(name, parts[result.Count]);
            return result;
        }

        object Copy(object value)
        {
            if (++values > MaxValues || value is string text && text.Length > MaxText)
                throw new Refusal($"The value is too big (over {MaxValues} parts or {MaxText} characters). " +
                    "Read one member, one item, its Count or its Length.");
            if (value == null) return null;
            if (value is UnityEngine.Object unity) return unity == null ? Destroyed : unity.name;
            if (Simple(value) is object simple) return simple;
            if (ancestors.Exists(each => ReferenceEquals(each, value))) return "<cycle>";
            var isCollection = Collections.IsStandard(value);
            if (ancestors.Count == MaxDepth || !isCollection && IsOpaque(value))
                return ancestors.Count > 0
                    ? $"<{value.GetType().Name}>"
                    : throw new Refusal($"A {value.GetType().Name} cannot be read whole. Name a member or a field.");

            ancestors.Add(value);
            var copy = !isCollection ? Fields(value)
                : value is IDictionary dictionary ? Entries(dictionary)
                : (object)Collections.Items(value).Select(Copy).ToList();
            ancestors.RemoveAt(ancestors.Count - 1);
            return copy;
        }

        // The fields of delegates, lazy sequences, tasks and the like say nothing about the game.
        static bool IsOpaque(object value)
        {
            var type = value.GetType();
            return value is Delegate || value is IEnumerator || value is UnityEngine.Events.UnityEventBase
                || !type.IsValueType && (type.Namespace ?? "").Split('.')[0] == "System";
        }

        JsonObject Entries(IDictionary dictionary)
        {
            var result = new JsonObject();
            foreach (var (key, value) in Collections.Entries(dictionary))
                result[result.ContainsKey(key) ? $"{key} #{result.Count}" : key] = Copy(value);
            return result;
        }

        JsonObject Fields(object owner)
        {
            var result = new JsonObject();
            foreach (var field in Members.All(owner.GetType()).OfType<FieldInfo>())
                if (!field.IsStatic && !field.DeclaringType.IsAssignableFrom(typeof(MonoBehaviour)))
                    result[NameOf(field)] = Copy(Members.Read(field, owner));
            return result;
        }

        // An automatic property keeps its value in "<Name>k__BackingField".
        static string NameOf(FieldInfo field) =>
            field.Name.EndsWith(">k__BackingField", StringComparison.Ordinal) ? field.Name.Split('<', '>')[1] : field.Name;
    }
}
