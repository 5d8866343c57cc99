using System.Linq;
using UnityEngine;
using UnityEngine.UI;

namespace Rig
{
    /// <summary>Flat rectangles are enough to prove a capture's flip, scale and transport.</summary>
    static class Painter
    {
        static readonly Color32 Background = new Color32(32, 32, 32, 255);
        static Pixels screen;

        public static Pixels Paint()
        {
            if (screen?.Width != Screen.width || screen.Height != Screen.height)
                screen = new Pixels(Screen.width, Screen.height);
            Fill(Screen.safeArea, Background);
            PlayerLoop.Run(Phase.Paint);
            return screen;
        }

        /// <summary>For hooks of the Paint phase. The origin is at the bottom left.</summary>
        public static void Fill(Rect area, Color color) => screen.Fill(area, color);

        [Hook(Phase.Paint)]
        static void PaintCanvases()
        {
            var graphics = NativeCanvas.Renderers().Where(renderer => !renderer.cull)
                .Select(renderer => renderer.Self.GetComponent<Graphic>())
                .Where(graphic => graphic && graphic.IsActive() && graphic.canvas && !(graphic is Text || graphic is TMPro.TMP_Text));
            foreach (var graphic in graphics.OrderBy(graphic => graphic.canvas.sortingOrder))
            {
                var color = graphic.color * graphic.canvasRenderer.GetColor();
                color.a *= graphic.canvasRenderer.GetInheritedAlpha();
                if (!graphic.TryGetComponent(out Mask mask) || mask.showMaskGraphic)
                    Fill(VisiblePart(graphic), color);
            }
        }

        static Rect VisiblePart(Graphic graphic)
        {
            var viewer = graphic.canvas.Peer<NativeCanvas>().Viewer;
            var masks = graphic.GetComponentsInParent<Behaviour>().Where(each => each.enabled && (each is Mask || each is RectMask2D));
            return masks.Append(graphic).Select(each => OnScreen((RectTransform)each.transform, viewer)).Aggregate((a, b) =>
                Rect.MinMaxRect(Mathf.Max(a.xMin, b.xMin), Mathf.Max(a.yMin, b.yMin), Mathf.Min(a.xMax, b.xMax), Mathf.Min(a.yMax, b.yMax)));
        }

        static Rect OnScreen(RectTransform area, Camera viewer)
        {
            var corners = new Vector3[4];
            area.GetWorldCorners(corners);
            var points = corners.Select(corner => RectTransformUtility.WorldToScreenPoint(viewer, corner)).ToList();
            var (min, max) = (points.Aggregate(Vector2.Min), points.Aggregate(Vector2.Max));
            return new Rect(min, max - min);
        }
    }

    /// <summary>An image, bottom row first.</summary>
    sealed class Pixels
    {
        public readonly int Width, Height;
        public readonly Color32[] Colors;

        public Pixels(int width, int height) => (Width, Height, Colors) = (width, height, new Color32[width * height]);

        public void Fill(Rect area, Color color)
        {
            int Snap(float value, int limit) => Mathf.RoundToInt(Mathf.Clamp(value, 0, limit));
            var (left, right, top) = (Snap(area.xMin, Width), Snap(area.xMax, Width), Snap(area.yMax, Height));
            Color32 opaque = new Color(color.r, color.g, color.b);
            var alpha = color.a;
            for (var y = Snap(area.yMin, Height); y < top && alpha > 0; y++)
                for (int i = y * Width + left, end = y * Width + right; i < end; i++)
                    Colors[i] = alpha >= 1 ? opaque : Color32.Lerp(Colors[i], opaque, alpha);
        }

        /// <summary>Stretches the source over this image, sampling the nearest pixel at uv * scale + offset.</summary>
        public void Draw(Pixels source, Vector2 scale, Vector2 offset)
        {
            int[] Samples(int count, int sourceCount, float factor, float shift) => Enumerable.Range(0, count)
                .Select(i => Mathf.Clamp((int)(((i + 0.5f) / count * factor + shift) * sourceCount), 0, sourceCount - 1)).ToArray();
            var columns = Samples(Width, source.Width, scale.x, offset.x);
            var next = 0;
            foreach (var row in Samples(Height, source.Height, scale.y, offset.y))
                foreach (var column in columns)
                    Colors[next++] = source.Colors[row * source.Width + column];
        }
    }
}
