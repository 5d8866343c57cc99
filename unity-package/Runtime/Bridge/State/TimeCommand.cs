using System.Collections;
using UnityEngine;

namespace Playproof
{
    /// <summary>Freezes, steps and scales time, and leaves it as it was found.</summary>
    static class TimeCommand
    {
        const float MaxScale = 100;

        static float? gamesScale;

        public static IEnumerator Run(Call call)
        {
            var args = call.Args;
            // Outside play mode, the time scale is a project setting.
            if (!Application.isPlaying) throw new Refusal("The game is not playing, so it has no time to control.");
            if (args.Has("frozen")) Clock.Freeze(args.Flag("frozen"));
            if (args.Has("scale")) SetScale((float)args.Number("scale"));
            if (args.Has("frames")) yield return Step((long)args.Number("frames"));
        }

        public static void Undo()
        {
            Clock.Freeze(false);
            if (gamesScale.HasValue) Clock.Scale = gamesScale.Value;
            gamesScale = null;
        }

        static void SetScale(float scale)
        {
            if (scale < 0 || scale > MaxScale) throw new Refusal($"The time scale must be from 0 to {MaxScale}.");
            gamesScale ??= Clock.Scale;
            Clock.Scale = scale;
        }

        static IEnumerator Step(long frames)
        {
            Clock.Freeze(false);
            try
            {
                for (var done = 0; done < frames; done++) yield return null;
            }
            finally
            {
                Clock.Freeze(true);
            }
        }
    }
}
