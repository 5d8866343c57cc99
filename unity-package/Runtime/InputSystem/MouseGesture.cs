using System.Collections.Generic;
using UnityEngine;
using UnityEngine.InputSystem;
using UnityEngine.InputSystem.Controls;
using UnityEngine.InputSystem.LowLevel;

namespace Playproof
{
    sealed class MouseGesture
    {
        readonly Gesture gesture;
        readonly PointerPlace place;
        readonly MouseButton button;
        readonly Vector2 from, to, distance, notches;
        readonly double count, hold;
        Mouse mouse;

        ButtonControl Button => button switch
        {
            MouseButton.Left => mouse.leftButton,
            MouseButton.Right => mouse.rightButton,
            _ => mouse.middleButton,
        };

        /// <summary>What a real wheel reports for one notch.</summary>
        static float Notch
        {
            get
            {
#if UNITY_6000_0_OR_NEWER && PLAYPROOF_SCROLL_SETTING
                if (InputSystem.settings.scrollDeltaBehavior == InputSettings.ScrollDeltaBehavior.UniformAcrossAllPlatforms)
                    return 1;
#endif
                return Application.platform is RuntimePlatform.WindowsEditor or RuntimePlatform.WindowsPlayer ? 120 : 1;
            }
        }

        public MouseGesture(Gesture gesture, PointerPlace place)
        {
            (this.gesture, this.place) = (gesture, place);
            var staysPut = gesture.Kind == "look" || gesture.Kind == "scroll" && gesture.Aims.Count == 0;
            from = staysPut ? Mouse.current?.position.ReadValue() ?? Vector2.zero : gesture.Point(0);
            to = gesture.Kind == "drag" ? gesture.Point(1) : from;
            (button, distance, notches) = ((MouseButton)gesture.MouseButton(), gesture.LookDistance(), gesture.Notches());
            (count, hold) = (gesture.Args.Number("count", 1), gesture.Args.Number("hold"));
        }

        public IEnumerable<Stroke> Play(Mouse device)
        {
            mouse = device;
            if (gesture.Aims.Count > 0)
            {
                // A jump with no delta, so that aiming does not also turn a camera.
                place.MoveTo(from, mouse);
                yield return Stroke.Of(mouse, At(from), () => mouse.position.ReadValue() == from, mouse.position);
            }
            var strokes = gesture.Kind switch
            {
                "click" => Click(),
                "drag" => Drag(),
                "look" => Look(),
                "scroll" => Scroll(),
                _ => new Stroke[0],
            };
            foreach (var stroke in strokes) yield return stroke;
        }

        IEnumerable<Stroke> Click()
        {
            for (ushort click = 1; click <= count; click++)
            {
                yield return Press(click).HeldUntil(Release(from), hold);
                yield return Release(from);
            }
        }

        IEnumerable<Stroke> Drag()
        {
            yield return Press(1).HeldUntil(Release(from));
            var last = from;
            foreach (var part in gesture.Progress())
            {
                var point = Vector2.Lerp(from, to, part);
                var state = new MouseState { position = point, delta = point - last }.WithButton(button);
                place.MoveTo(last = point, mouse);
                yield return Stroke.Of(mouse, state, () => mouse.position.ReadValue() == point, mouse.position)
                    .HeldUntil(Release(point));
            }
            yield return Release(to);
        }

        IEnumerable<Stroke> Look()
        {
            var done = 0f;
            foreach (var part in gesture.Progress())
            {
                var state = new MouseState { position = from, delta = distance * (part - done) };
                done = part;
                yield return Stroke.Of(mouse, state, () => mouse.delta.ReadValue() == state.delta, mouse.delta);
            }
        }

        IEnumerable<Stroke> Scroll()
        {
            var state = new MouseState { position = from, scroll = notches * Notch };
            yield return Stroke.Of(mouse, state, () => mouse.scroll.ReadValue() == state.scroll, mouse.scroll);
        }

        Stroke Press(ushort click)
        {
            place.MoveTo(from, mouse);
            VirtualCursor.Press();
            var state = new MouseState { position = from, clickCount = click }.WithButton(button);
            return Stroke.Of(mouse, state, () => Button.isPressed, Button);
        }

        Stroke Release(Vector2 point) => Stroke.Of(mouse, At(point), () => !Button.isPressed);

        static MouseState At(Vector2 point) => new MouseState { position = point };
    }
}
