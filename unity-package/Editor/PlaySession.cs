using UnityEditor;
using UnityEngine;

namespace Playproof
{
    /// <summary>Follows play mode, across the reloads that it may bring.</summary>
    static class PlaySession
    {
        const string EnteredKey = "Playproof.EnteredPlayMode";
        const double LongestFrameSeconds = 0.5;

        static bool enteredSinceReload;
        static int lastFrame;
        static double lastFrameAt;

        public static bool IsChanging =>
            EditorApplication.isPlaying != EditorApplication.isPlayingOrWillChangePlaymode || (EditorApplication.isPlaying && !Entered);

        /// <summary>A reload in play mode wipes the game's statics, and the bridge's hands with them.</summary>
        public static bool WasReloaded => EditorApplication.isPlaying && Entered && !enteredSinceReload;

        /// <summary>Whether the player loop runs. It also stands still in an unfocused editor, unless it runs in the background.</summary>
        public static bool IsLooping =>
            EditorApplication.isPlaying && !EditorApplication.isPaused
            && (Time.frameCount != lastFrame || EditorApplication.timeSinceStartup - lastFrameAt < LongestFrameSeconds);

        static bool Entered
        {
            get => SessionState.GetBool(EnteredKey, false);
            set => SessionState.SetBool(EnteredKey, value);
        }

        public static void Watch() => EditorApplication.playModeStateChanged += OnChange;

        public static void Update()
        {
            if (Time.frameCount != lastFrame) (lastFrame, lastFrameAt) = (Time.frameCount, EditorApplication.timeSinceStartup);
            // Polled, because no event comes when a script cancels the entry into play mode.
            if (StartScene.IsReplaced && !IsChanging) StartScene.Restore();
        }

        static void OnChange(PlayModeStateChange change)
        {
            Entered = enteredSinceReload = change == PlayModeStateChange.EnteredPlayMode;
            if (change == PlayModeStateChange.ExitingPlayMode) Bridge.LeaveGame();
        }
    }
}
