using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.InputSystem;
using UnityEngine.InputSystem.LowLevel;
using TouchPhase = UnityEngine.InputSystem.TouchPhase;

namespace Playproof
{
    /// <summary>A tap or a swipe, with one finger.</summary>
    sealed class TouchGesture
    {
        static int lastId;

        readonly Gesture gesture;
        readonly PointerPlace place;
        readonly Vector2 from, to;
        readonly double count, hold;

        public TouchGesture(Gesture gesture, PointerPlace place)
        {
            (this.gesture, this.place) = (gesture, place);
            (from, to) = (gesture.Point(0), gesture.Point(gesture.Kind == "drag" ? 1 : 0));
            (count, hold) = (gesture.Args.Number("count", 1), gesture.Args.Number("hold"));
        }

        public IEnumerable<Stroke> Play(Touchscreen screen)
        {
            for (var tap = 0; tap < count; tap++)
            {
                var id = ++lastId;
                yield return Down(screen, id, TouchPhase.Began, from, hold);
                if (gesture.Kind == "drag")
                    foreach (var part in gesture.Progress())
                        yield return Down(screen, id, TouchPhase.Moved, Vector2.Lerp(from, to, part));
                yield return Touch(screen, id, TouchPhase.Ended, to);
            }
        }

        Stroke Down(Touchscreen screen, int id, TouchPhase phase, Vector2 point, double seconds = 0)
        {
            place.MoveTo(point, screen);
            if (phase == TouchPhase.Began) VirtualCursor.Press();
            return Touch(screen, id, phase, point).HeldUntil(Touch(screen, id, TouchPhase.Canceled, point), seconds);
        }

        static Stroke Touch(Touchscreen screen, int id, TouchPhase phase, Vector2 point)
        {
            var state = new TouchState { touchId = id, phase = phase, position = point, pressure = 1 };
            return Stroke.Of(screen, state, () => screen.touches.Select(touch => touch.ReadValue()).Any(Matches), screen.position);

            bool Matches(TouchState seen) => seen.touchId == id && seen.phase == phase && seen.position == point;
        }
    }
}
