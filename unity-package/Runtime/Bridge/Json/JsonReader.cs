using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Playproof
{
    /// <summary>Parses JSON in any culture, or throws <see cref="FormatException"/>.</summary>
    sealed class JsonReader
    {
        public const int MaxDepth = 64;

        readonly string text;
        int at;

        JsonReader(string text) => this.text = text;

        public static object Parse(string text)
        {
            var reader = new JsonReader(text);
            var value = reader.Value(MaxDepth);
            reader.SkipSpace();
            return reader.at == text.Length ? value : throw reader.Error("the end");
        }

        object Value(int depthLeft)
        {
            if (depthLeft == 0) throw Error($"at most {MaxDepth} levels of nesting");
            if (Take("{")) return Object(depthLeft - 1);
            if (Take("[")) return List(depthLeft - 1);
            if (Take("\"")) return Text();
            if (Take("true")) return true;
            if (Take("false")) return false;
            return Take("null") ? null : (object)Number();
        }

        JsonObject Object(int depthLeft)
        {
            var result = new JsonObject();
            if (Take("}")) return result;
            do
            {
                Require("\"");
                var key = Text();
                Require(":");
                result[key] = Value(depthLeft);
            } while (Take(","));
            Require("}");
            return result;
        }

        List<object> List(int depthLeft)
        {
            var result = new List<object>();
            if (Take("]")) return result;
            do result.Add(Value(depthLeft));
            while (Take(","));
            Require("]");
            return result;
        }

        string Text()
        {
            var result = new StringBuilder();
            for (var next = Next(); next != '"'; next = Next()) result.Append(next == '\\' ? Escaped() : next);
            return result.ToString();
        }

        char Escaped()
        {
            var kind = Next();
            var simple = "\"\\/bfnrt".IndexOf(kind);
            if (simple >= 0) return "\"\\/\b\f\n\r\t"[simple];
            var digits = kind == 'u' ? new string(new[] { Next(), Next(), Next(), Next() }) : "";
            return ushort.TryParse(digits, NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture, out var code)
                ? (char)code
                : throw Error("an escape sequence");
        }

        double Number()
        {
            var start = at;
            while (at < text.Length && "+-.eE0123456789".IndexOf(text[at]) >= 0) at++;
            var digits = text.Substring(start, at - start);
            var parsed = double.TryParse(digits, NumberStyles.Float, CultureInfo.InvariantCulture, out var number);
            return parsed && !double.IsInfinity(number) ? number : throw Error("a value");
        }

        char Next() => at < text.Length ? text[at++] : throw Error("more text");

        void Require(string token)
        {
            if (!Take(token)) throw Error(token);
        }

        bool Take(string token)
        {
            SkipSpace();
            if (string.CompareOrdinal(text, at, token, 0, token.Length) != 0) return false;
            at += token.Length;
            return true;
        }

        void SkipSpace()
        {
            while (at < text.Length && " \t\r\n".IndexOf(text[at]) >= 0) at++;
        }

        FormatException Error(string expected) => new FormatException($"Bad JSON: expected {expected} at {at}.");
    }
}
