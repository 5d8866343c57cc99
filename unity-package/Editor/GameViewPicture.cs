using System;
using System.Collections;
using System.Reflection;
using UnityEditor;
using UnityEngine;

namespace Playproof
{
    /// <summary>The Game view's own texture, which has the overlay UI. In the editor, ScreenCapture may give another window.</summary>
    static class GameViewPicture
    {
        const BindingFlags AnyMember = BindingFlags.Static | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        const int MaxFramesOld = 2;

        static readonly Type playModeView = typeof(EditorWindow).Assembly.GetType("UnityEditor.PlayModeView");
        static readonly MethodInfo mainView = playModeView?.GetMethod("GetMainPlayModeView", AnyMember);
        static readonly FieldInfo targetTexture = playModeView?.GetField("m_TargetTexture", AnyMember);
        static readonly MethodInfo repaintImmediately = typeof(EditorWindow).GetMethod("RepaintImmediately", AnyMember);

        static int? lastDrawnFrame;

        /// <summary>The texture keeps whatever was painted last, so this refuses unless that is recent.</summary>
        public static RenderTexture Current()
        {
            if (mainView == null || targetTexture == null || repaintImmediately == null)
                throw new Refusal($"Playproof cannot read the Game view of Unity {Application.unityVersion}. Capture a player build instead.");
            var view = (EditorWindow)mainView.Invoke(null, null);
            // hasFocus means that its tab is in front, not that it has the keyboard.
            if (view == null || !view.hasFocus) throw NotDrawn();
            // Only outside the player loop, which a repaint must not enter a second time.
            if (!PlaySession.IsLooping) repaintImmediately.Invoke(view, null);
            else if (lastDrawnFrame == null || Time.frameCount - lastDrawnFrame > MaxFramesOld) throw NotDrawn();
            var texture = (RenderTexture)targetTexture.GetValue(view);
            return texture != null ? texture : throw NotDrawn();
        }

        public static void WatchFrames()
        {
            lastDrawnFrame = null;
            foreach (var behaviour in Resources.FindObjectsOfTypeAll<BridgeBehaviour>()) behaviour.StartCoroutine(NoteDrawnFrames());
        }

        // In the editor, a frame ends in this sense only if a Game view has drawn it.
        static IEnumerator NoteDrawnFrames()
        {
            var endOfFrame = new WaitForEndOfFrame();
            while (true)
            {
                yield return endOfFrame;
                lastDrawnFrame = Time.frameCount;
            }
        }

        static Refusal NotDrawn() =>
            new Refusal("The Game view is not being drawn, so its picture would be old. Bring its tab to the front, and do not minimise the editor.");
    }
}
