using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using Unity.Collections.LowLevel.Unsafe;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Rig
{
    /// <summary>One scene is open at a time, beside the one that holds what outlives it.</summary>
    static class Scenes
    {
        const int KeptHandle = 1;
        static readonly Dictionary<string, Action> builders =
            Reflect.Marked<GameSceneAttribute>(Program.Rig).ToDictionary(scene => scene.mark.Name, scene => Reflect.ActionOf(scene.method));
        static readonly List<string> namesByHandle = new List<string> { null, "DontDestroyOnLoad" };
        static string requested;

        public static readonly List<string> InBuild = builders.Keys.OrderBy(name => name != "Menu").ThenBy(name => name).ToList();

        public static int ActiveHandle => namesByHandle.Count - 1;

        public static Scene WithHandle(int handle) => UnsafeUtility.As<int, Scene>(ref handle);

        public static string NameOf(int handle) => namesByHandle[handle];

        public static bool IsOpen(int handle) => handle == ActiveHandle || handle == KeptHandle;

        public static List<GameObject> RootsOf(int handle) =>
            NativeTransform.Roots.Where(root => root.Owner.SceneHandle == handle).Select(root => root.Owner.Self).ToList();

        public static void Keep(GameObject root)
        {
            if (root)
                root.Peer<NativeGameObject>().SceneHandle = KeptHandle;
        }

        public static void Open(string name) =>
            namesByHandle.Add(InBuild.Contains(name) ? name : throw new ArgumentException($"No scene is named '{name}'."));

        public static void Populate()
        {
            NativeTime.LevelLoadedAt = Time.timeAsDouble;
            Log.Guard(builders[NameOf(ActiveHandle)]);
            Announce("Internal_SceneLoaded", WithHandle(ActiveHandle), LoadSceneMode.Single);
        }

        public static void Request(string name)
        {
            if (InBuild.Contains(name))
                requested = name;
            else
                Debug.LogError($"Scene '{name}' couldn't be loaded because it has not been added to the build settings.");
        }

        public static void LoadRequested()
        {
            if (requested == null)
                return;
            var name = requested;
            requested = null;
            foreach (var root in RootsOf(ActiveHandle).Where(root => (root.hideFlags & HideFlags.DontSave) != HideFlags.DontSave))
                Lifetime.Destroy(root);
            Announce("Internal_SceneUnloaded", WithHandle(ActiveHandle));
            Open(name);
            Announce("Internal_ActiveSceneChanged", default(Scene), WithHandle(ActiveHandle));
            Populate();
        }

        public static void DestroyEverything() => NativeTransform.Roots.Select(root => root.Owner.Self).ToList().ForEach(Lifetime.Destroy);

        static void Announce(string change, params object[] arguments) => Log.Guard(() => Reflect.Call(typeof(SceneManager), change, arguments));
    }

    [Native(typeof(Scene), MainThreadOnly = true)]
    static class NativeScene
    {
        public static bool IsValidInternal(int handle) => Scenes.IsOpen(handle);
        public static bool GetIsLoadedInternal(int handle) => Scenes.IsOpen(handle);
        public static string GetNameInternal(int handle) => Scenes.NameOf(handle);
        public static string GetPathInternal(int handle) => $"Assets/Scenes/{Scenes.NameOf(handle)}.unity";
        public static int GetBuildIndexInternal(int handle) => Scenes.InBuild.IndexOf(Scenes.NameOf(handle));
        public static int GetRootCountInternal(int handle) => Scenes.RootsOf(handle).Count;
        public static void GetRootGameObjectsInternal(int handle, IList results) => Scenes.RootsOf(handle).ForEach(root => results.Add(root));
    }

    [Native(typeof(SceneManager), MainThreadOnly = true)]
    [Native("UnityEngine.SceneManagement.SceneManagerAPIInternal", MainThreadOnly = true)]
    static class NativeSceneManager
    {
        public static int sceneCount => 1;
        public static int loadedSceneCount => 1;

        public static Scene GetActiveScene() => Scenes.WithHandle(Scenes.ActiveHandle);
        public static Scene GetSceneAt(int index) => index == 0 ? GetActiveScene() : throw new IndexOutOfRangeException();
        public static Scene GetSceneByName(string name) => GetActiveScene().name == name ? GetActiveScene() : default;
        public static int GetNumScenesInBuildSettings() => Scenes.InBuild.Count;

        public static IntPtr LoadSceneAsyncNameIndexInternal(string name, int index, LoadSceneParameters parameters, bool nextFrame)
        {
            if (!nextFrame || parameters.loadSceneMode != LoadSceneMode.Single)
                throw new NotSupportedException("The rig loads scenes neither asynchronously nor additively.");
            Scenes.Request(index < 0 ? name : Scenes.InBuild[index]);
            return IntPtr.Zero;
        }
    }
}
