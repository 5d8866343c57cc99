using System;
using System.Reflection;
using UnityEditor;
using UnityEngine;

namespace Playproof
{
    /// <summary>The Game view's own texture, which has the overlay UI. In the editor, ScreenCapture may give another window.</summary>
    static class GameViewPicture
    {
        const BindingFlags AnyMember = BindingFlags.Static | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        const string Hidden = "The Game view is not being drawn, so its picture would be old. Bring its tab to the front.";

        static readonly Type playModeView = typeof(EditorWindow).Assembly.GetType("UnityEditor.PlayModeView");
        static readonly MethodInfo mainView = playModeView?.GetMethod("GetMainPlayModeView", AnyMember);
        static readonly FieldInfo targetTexture = playModeView?.GetField("m_TargetTexture", AnyMember);
        static readonly MethodInfo repaintImmediately = typeof(EditorWindow).GetMethod("RepaintImmediately", AnyMember);

        // hasFocus means that its tab is in front, not that it has the keyboard.
        public static bool IsInFront => View != null && View.hasFocus;

        static EditorWindow View => (EditorWindow)mainView?.Invoke(null, null);

        /// <summary>The texture keeps whatever was painted last. While the game runs, call this at the end of a frame.</summary>
        public static RenderTexture Current()
        {
            if (mainView == null || targetTexture == null || repaintImmediately == null)
                throw new Refusal($"Playproof cannot read the Game view of Unity {Application.unityVersion}. Capture a player build instead.");
            if (!IsInFront) throw new Refusal(Hidden);
            // Only outside the player loop, which a repaint must not enter a second time.
            if (!PlaySession.IsLooping) repaintImmediately.Invoke(View, null);
            var texture = (RenderTexture)targetTexture.GetValue(View);
            return texture != null ? texture : throw new Refusal(Hidden);
        }
    }
}
