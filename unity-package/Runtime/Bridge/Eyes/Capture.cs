using UnityEngine;
using UnityEngine.Rendering;

namespace Playproof
{
    /// <summary>Reads a view at its own size, as RGB rows from the bottom up.</summary>
    static class Capture
    {
        public static bool IsPossible => SystemInfo.graphicsDeviceType != GraphicsDeviceType.Null;

        public static void Into(Call call, string view)
        {
            if (!IsPossible) throw new Refusal("The game draws nothing, because it was started with -nographics.");
            Features.Host.Capture(view, (source, upsideDown) =>
            {
                call.Body = Read(source, upsideDown);
                call.Result["image"] = new[] { source.width, source.height };
                if (view == "game") VirtualCursor.Draw(call.Body, source.width, source.height);
            });
        }

        static byte[] Read(RenderTexture source, bool upsideDown)
        {
            // Default read/write on both sides adds no gamma conversion in a Linear project.
            var upright = RenderTexture.GetTemporary(source.width, source.height, 0, RenderTextureFormat.ARGB32);
            var texture = new Texture2D(source.width, source.height, TextureFormat.RGB24, false);
            var active = RenderTexture.active;
            try
            {
                Graphics.Blit(source, upright, new Vector2(1, upsideDown ? -1 : 1), new Vector2(0, upsideDown ? 1 : 0));
                RenderTexture.active = upright;
                texture.ReadPixels(new Rect(0, 0, source.width, source.height), 0, 0, false);
                return texture.GetRawTextureData();
            }
            finally
            {
                RenderTexture.active = active;
                RenderTexture.ReleaseTemporary(upright);
                Object.DestroyImmediate(texture);
            }
        }
    }
}
