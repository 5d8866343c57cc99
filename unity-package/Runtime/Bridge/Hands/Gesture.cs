using System.Collections.Generic;
using UnityEngine;

namespace Playproof
{
    /// <summary>Where a gesture goes: a point in Unity's screen pixels, and the control there if one was named.</summary>
    sealed class Aim
    {
        public Vector2 Point;

        /// <summary>Found again in this frame, and neither covered nor disabled. Null for a bare point.</summary>
        public Control Control;
    }

    /// <summary>One use of a mouse, keyboard, gamepad or touch screen. The protocol's page lists the arguments.</summary>
    sealed class Gesture
    {
        public string Kind { get; }
        public JsonObject Args { get; }
        public IReadOnlyList<Aim> Aims { get; }

        public Gesture(JsonObject args, IReadOnlyList<Aim> aims)
        {
            Kind = args.Text("kind");
            Args = args;
            Aims = aims;
        }
    }
}
