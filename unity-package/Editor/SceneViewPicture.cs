using System;
using UnityEditor;
using UnityEngine;

namespace Playproof
{
    /// <summary>What the Scene view's camera sees now, without gizmos or handles.</summary>
    static class SceneViewPicture
    {
        const int DepthBits = 24;

        public static void Render(Action<RenderTexture> read)
        {
            var view = SceneView.lastActiveSceneView;
            if (view == null || view.camera == null) throw new Refusal("No Scene view is open. Open one from Window > General > Scene.");
            var camera = view.camera;
            var target = camera.targetTexture;
            var picture = RenderTexture.GetTemporary(camera.pixelWidth, camera.pixelHeight, DepthBits, RenderTextureFormat.ARGB32);
            try
            {
                camera.targetTexture = picture;
                camera.Render();
                read(picture);
            }
            finally
            {
                camera.targetTexture = target;
                RenderTexture.ReleaseTemporary(picture);
            }
        }
    }
}
