using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading;

namespace Rig
{
    /// <summary>A test's way into the game that avoids the package: one line in, one line out.</summary>
    static class Pokes
    {
        static readonly ConcurrentQueue<string> lines = new ConcurrentQueue<string>();
        static readonly StreamWriter answers = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
        static readonly Dictionary<string, MethodInfo> handlers =
            Reflect.Marked<PokeAttribute>(Program.Rig).ToDictionary(poke => poke.mark.Word, poke => poke.method);

        [Hook(Phase.Start)]
        static void Listen() => new Thread(() =>
        {
            using var input = new StreamReader(Console.OpenStandardInput());
            while (input.ReadLine() is string line)
                lines.Enqueue(line);
        }) { IsBackground = true }.Start();

        /// <summary>At most one a frame, so that each poke sees what the last one led to.</summary>
        public static void Answer()
        {
            if (!lines.TryDequeue(out var line))
                return;
            try
            {
                answers.WriteLine("poke done " + Convert.ToString(Run(line), CultureInfo.InvariantCulture).Replace("\n", "\\n"));
            }
            catch (Exception error)
            {
                answers.WriteLine("poke failed " + error.GetBaseException().ToString().Replace("\n", "\\n"));
            }
        }

        /// <summary>Words become arguments; the last parameter takes the rest of the line.</summary>
        static object Run(string line)
        {
            var word = line.Split(' ')[0];
            if (!handlers.TryGetValue(word, out var handler))
                throw new ArgumentException($"No poke is named '{word}'. There are: {string.Join(", ", handlers.Keys)}");
            var parameters = handler.GetParameters();
            var words = line.Split(new[] { ' ' }, parameters.Length + 1).Skip(1).ToList();
            var arguments = parameters.Select((parameter, i) => i < words.Count ? Parse(words[i], parameter.ParameterType) : Type.Missing);
            return handler.Invoke(null, arguments.ToArray());
        }

        static object Parse(string word, Type type) =>
            type.IsEnum ? Enum.Parse(type, word, true) : Convert.ChangeType(word, type, CultureInfo.InvariantCulture);
    }
}
