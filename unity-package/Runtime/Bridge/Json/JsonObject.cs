using System.Collections.Generic;
using System.Linq;

namespace Playproof
{
    /// <summary>A JSON object. Parsed values are null, bool, double, string, List&lt;object&gt; or JsonObject.</summary>
    sealed class JsonObject : Dictionary<string, object>
    {
        /// <summary>Each item of a request's list is work for the main thread, and much of it in one frame.</summary>
        const int MaxItems = 1000;

        public bool Has(string key) => TryGetValue(key, out var value) && value != null;

        public string Text(string key, string otherwise = null) => Get(key, otherwise, "text");

        public double Number(string key, double otherwise = 0) => Get(key, otherwise, "a number");

        public bool Flag(string key, bool otherwise = false) => Get(key, otherwise, "true or false");

        public JsonObject Object(string key) => Get<JsonObject>(key, null, "an object") ?? new JsonObject();

        /// <summary>The items of a list, which is empty if the key is missing.</summary>
        public List<T> List<T>(string key)
        {
            var items = Get<List<object>>(key, null, "a list") ?? new List<object>();
            if (items.Count > MaxItems) throw new Refusal($"`{key}` has {items.Count} items, and the limit is {MaxItems}. Ask in parts.");
            return items.All(item => item is T)
                ? items.Cast<T>().ToList()
                : throw new Refusal($"`{key}` holds an item of the wrong type.");
        }

        T Get<T>(string key, T otherwise, string wanted)
        {
            if (!TryGetValue(key, out var value) || value == null) return otherwise;
            return value is T typed ? typed : throw new Refusal($"`{key}` must be {wanted}.");
        }
    }
}
