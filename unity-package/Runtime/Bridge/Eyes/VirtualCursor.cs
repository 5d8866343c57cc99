using UnityEngine;

namespace Playproof
{
    /// <summary>Where the injected pointer is. It can be drawn into captures; the game never shows it.</summary>
    static class VirtualCursor
    {
        const float RippleSeconds = 0.5f;
        const int ArrowHeight = 18, RippleRadius = 30;

        /// <summary>In Unity's screen pixels, from the bottom left.</summary>
        public static Vector2 Position { get; private set; }

        public static bool Shown { get; set; }

        static bool placed;
        static double pressedAt = double.NegativeInfinity;

        public static void MoveTo(Vector2 position) => (Position, placed) = (position, true);

        public static void Press() => pressedAt = Clock.Seconds;

        /// <summary>Draws on RGB rows that run from the bottom up.</summary>
        public static void Draw(byte[] pixels, int width, int height)
        {
            if (!Shown || !placed) return;
            var age = (float)(Clock.Seconds - pressedAt) / RippleSeconds;
            if (age >= 0 && age < 1)
            {
                var radius = Mathf.Lerp(RippleRadius / 3f, RippleRadius, age);
                for (var up = -RippleRadius - 2; up <= RippleRadius + 2; up++)
                for (var right = -RippleRadius - 2; right <= RippleRadius + 2; right++)
                    if (Mathf.Abs(Mathf.Sqrt(right * right + up * up) - radius) < 1.5f) Plot(right, up, 255, 0, 140);
            }
            for (var down = 0; down <= ArrowHeight; down++)
            for (int right = 0, edge = down * 2 / 3; right <= edge; right++)
            {
                var shade = (byte)(right == 0 || right == edge || down == ArrowHeight ? 0 : 255);
                Plot(right, -down, shade, shade, shade);
            }

            void Plot(int right, int up, byte red, byte green, byte blue)
            {
                int x = (int)Position.x + right, y = (int)Position.y + up;
                if (x < 0 || y < 0 || x >= width || y >= height) return;
                var at = 3 * (y * width + x);
                (pixels[at], pixels[at + 1], pixels[at + 2]) = (red, green, blue);
            }
        }
    }
}
