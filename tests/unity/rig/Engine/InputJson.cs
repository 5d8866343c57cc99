using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;
using UnityEngine;

namespace Rig
{
    /// <summary>Reads JSON into fields, as the Input System needs for its layouts and device descriptions.</summary>
    [Native(typeof(JsonUtility))]
    static class NativeJsonUtility
    {
        static readonly Regex Token = new Regex(@"""(\\.|[^""\\])*""|[{}\[\]]|[^\s{}\[\],:]+");

        public static object FromJsonInternal(string json, object target, Type type) =>
            Read(new Queue<string>(Token.Matches(json).Cast<Match>().Select(match => match.Value)), type, target);

        /// <summary>With no type, the value is skipped.</summary>
        static object Read(Queue<string> tokens, Type type, object target = null)
        {
            var token = tokens.Dequeue();
            if (token == "{")
                return ReadFields(tokens, target ?? (type == null ? null : Activator.CreateInstance(type, nonPublic: true)));
            if (token == "[")
                return ReadArray(tokens, type?.GetElementType());
            if (type == null || token == "null")
                return null;
            var text = token[0] == '"' ? Regex.Unescape(token.Substring(1, token.Length - 2)) : token;
            return type.IsEnum ? Enum.Parse(type, text) : Convert.ChangeType(text, type, CultureInfo.InvariantCulture);
        }

        static object ReadFields(Queue<string> tokens, object target)
        {
            while (tokens.Peek() != "}")
            {
                var name = (string)Read(tokens, typeof(string));
                var field = target?.GetType().GetField(name, Reflect.Instances);
                var value = Read(tokens, field?.FieldType);
                field?.SetValue(target, value);
            }
            tokens.Dequeue();
            return target;
        }

        static Array ReadArray(Queue<string> tokens, Type itemType)
        {
            var items = new List<object>();
            while (tokens.Peek() != "]")
                items.Add(Read(tokens, itemType));
            tokens.Dequeue();
            var array = Array.CreateInstance(itemType ?? typeof(object), items.Count);
            Array.Copy(items.ToArray(), array, items.Count);
            return array;
        }
    }
}
