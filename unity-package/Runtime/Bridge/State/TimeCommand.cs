using System.Collections;
using UnityEngine;

namespace Playproof
{
    /// <summary>Freezes, steps and scales time, and leaves it as it was found.</summary>
    static class TimeCommand
    {
        const float MaxScale = 100;

        static float? gamesScale;
        static float ourScale;
        static Connection owner;

        public static IEnumerator Run(Call call)
        {
            var args = call.Args;
            // Outside play mode, the time scale is a project setting.
            if (!Application.isPlaying) throw new Refusal("The game is not playing, so it has no time to control.");
            // All are read first, because a refusal says that nothing has changed.
            var (undo, frozen, scale, frames) = (args.Flag("undo"), args.Flag("frozen"), args.Number("scale"), args.Number("frames"));
            if (scale < 0 || scale > MaxScale) throw new Refusal($"The time scale must be from 0 to {MaxScale}.");
            if (frames < 0 || frames > int.MaxValue) throw new Refusal($"`frames` must be from 0 to {int.MaxValue}.");
            if (undo) Undo();
            owner = call.Client;
            if (args.Has("frozen")) Clock.Freeze(frozen);
            if (args.Has("scale")) SetScale((float)scale);
            if (args.Has("frames")) yield return Step((int)frames);
        }

        /// <summary>Other clients do not know that time was changed, so they would never change it back.</summary>
        public static void UndoIfItsClientLeft()
        {
            if (owner != null && !owner.IsOpen) Undo();
        }

        public static void Undo()
        {
            Clock.Freeze(false);
            // A game that has chosen a speed since, as for a pause menu, keeps it.
            if (gamesScale.HasValue && Clock.Scale == ourScale) Clock.Scale = gamesScale.Value;
            (gamesScale, owner) = (null, null);
        }

        static void SetScale(float scale)
        {
            if (gamesScale == null || Clock.Scale != ourScale) gamesScale = Clock.Scale;
            Clock.Scale = ourScale = scale;
        }

        static IEnumerator Step(int frames)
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
