using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.SceneManagement;

namespace Playproof
{
    /// <summary>Starts one play session in a chosen scene. The scenes that are open are neither closed nor saved.</summary>
    static class StartScene
    {
        const string OursKey = "Playproof.StartScene", TheirsKey = "Playproof.UsersStartScene";

        public static bool IsReplaced { get; private set; } = SessionState.GetString(OursKey, "") != "";

        static string Current
        {
            get => EditorSceneManager.playModeStartScene is { } scene ? AssetDatabase.GetAssetPath(scene) : "";
            set => EditorSceneManager.playModeStartScene = value == "" ? null : AssetDatabase.LoadAssetAtPath<SceneAsset>(value);
        }

        public static void Replace(string nameOrPath)
        {
            var path = Find(nameOrPath);
            SessionState.SetString(TheirsKey, Current);
            SessionState.SetString(OursKey, path);
            IsReplaced = true;
            Current = path;
        }

        public static void Restore()
        {
            // If one of the project's own scripts has chosen another since, its choice stays.
            var current = Current;
            if (current == "" || current == SessionState.GetString(OursKey, "")) Current = SessionState.GetString(TheirsKey, "");
            SessionState.SetString(OursKey, "");
            IsReplaced = false;
        }

        static string Find(string nameOrPath)
        {
            var scenes = AssetDatabase.GetAllAssetPaths().Where(path => path.EndsWith(".unity", StringComparison.Ordinal)).ToList();
            var found = scenes.FindAll(path => path == nameOrPath || Path.GetFileNameWithoutExtension(path) == nameOrPath);
            if (found.Count == 1) return found[0];
            throw new Refusal(found.Count == 0
                ? $"The project has no scene '{nameOrPath}'. Its scenes include: {string.Join(", ", scenes.OrderBy(path => path).Take(20))}."
                : $"Several scenes are called '{nameOrPath}'. Give one of these paths: {string.Join(", ", found)}.");
        }
    }
}
