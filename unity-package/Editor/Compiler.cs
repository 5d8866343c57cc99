using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.Compilation;

namespace Playproof
{
    /// <summary>Knows whether the loaded code is the code on disk, and what the compiler last said about it.</summary>
    static class Compiler
    {
        const string ErrorsKey = "Playproof.CompileErrors", StartedKey = "Playproof.CompileStarted";
        const int MaxErrors = 100;

        static bool rebuiltSinceReload;

        /// <summary>True until the new code is loaded, which is later than the end of compiling.</summary>
        public static bool IsBusy => EditorApplication.isCompiling || EditorApplication.isUpdating || (rebuiltSinceReload && !Failed);

        public static bool Failed => EditorUtility.scriptCompilationFailed;

        /// <summary>Walks the project's folders, so it is too slow to ask in every frame.</summary>
        public static bool IsStale => ScriptFiles.ChangedSince(Started);

        /// <summary>Each has a file, a line and a message.</summary>
        public static List<JsonObject> Errors
        {
            get => ((JsonObject)JsonReader.Parse(SessionState.GetString(ErrorsKey, "{}"))).List<JsonObject>("errors");
            private set => SessionState.SetString(ErrorsKey, JsonWriter.Write(new JsonObject { ["errors"] = value }));
        }

        static DateTime Started
        {
            get => new DateTime(long.Parse(SessionState.GetString(StartedKey, "0"), CultureInfo.InvariantCulture), DateTimeKind.Utc);
            set => SessionState.SetString(StartedKey, value.Ticks.ToString(CultureInfo.InvariantCulture));
        }

        public static void Watch()
        {
            // The first load follows a compile: the editor has just opened, or this package has just been added.
            if (Started.Ticks == 0) Started = DateTime.UtcNow;
            CompilationPipeline.compilationStarted += OnStarted;
            CompilationPipeline.assemblyCompilationFinished += OnAssemblyFinished;
        }

        public static void Compile(bool refresh)
        {
            if (refresh) AssetDatabase.Refresh();
            // A refresh starts no compile for a file that was only touched, nor repeats the errors of an earlier one.
            if (!refresh || Failed || IsStale) CompilationPipeline.RequestScriptCompilation();
        }

        static void OnStarted(object context)
        {
            if (BuildPipeline.isBuildingPlayer) return;
            Started = DateTime.UtcNow;
            Errors = new List<JsonObject>();
        }

        static void OnAssemblyFinished(string assembly, CompilerMessage[] messages)
        {
            // A player's assemblies are built elsewhere, and no reload follows them.
            if (Path.GetFileName(Path.GetDirectoryName(assembly)) == "ScriptAssemblies") rebuiltSinceReload = true;
            var errors = messages.Where(message => message.type == CompilerMessageType.Error).Select(Describe);
            Errors = Errors.Concat(errors).Take(MaxErrors).ToList();
        }

        static JsonObject Describe(CompilerMessage error)
        {
            // The message repeats the place, as in "Assets/Door.cs(3,9): error CS1002: ; expected".
            var (text, place) = (error.message ?? "", $"{error.file}({error.line},{error.column}): ");
            if (text.StartsWith(place, StringComparison.Ordinal)) text = text.Substring(place.Length);
            return new JsonObject { ["file"] = error.file?.Replace('\\', '/'), ["line"] = error.line, ["message"] = text };
        }
    }
}
