using System.Collections.Generic;
using System.Linq;
using UnityEngine.InputSystem;
using UnityEngine.InputSystem.LowLevel;

namespace Playproof
{
    sealed class KeyGesture
    {
        static readonly Dictionary<string, Key> Spellings = new Dictionary<string, Key>
        {
            ["up"] = Key.UpArrow, ["down"] = Key.DownArrow, ["left"] = Key.LeftArrow, ["right"] = Key.RightArrow,
            ["shift"] = Key.LeftShift, ["ctrl"] = Key.LeftCtrl, ["alt"] = Key.LeftAlt, ["meta"] = Key.LeftMeta,
            ["`"] = Key.Backquote, ["-"] = Key.Minus, ["="] = Key.Equals, ["["] = Key.LeftBracket,
            ["]"] = Key.RightBracket, ["\\"] = Key.Backslash, [";"] = Key.Semicolon, ["'"] = Key.Quote,
            [","] = Key.Comma, ["."] = Key.Period, ["/"] = Key.Slash,
        };

        readonly Key[] keys;
        readonly double hold;

        public KeyGesture(Gesture gesture) => (keys, hold) = (gesture.Keys("Digit", Spellings), gesture.Args.Number("hold"));

        /// <summary>One more key goes down in each frame, since a shortcut needs its modifier first.</summary>
        public IEnumerable<Stroke> Play(Keyboard keyboard)
        {
            var release = Stroke.Of(keyboard, new KeyboardState(), () => keys.All(key => !keyboard[key].isPressed));
            for (var count = 1; count <= keys.Length; count++)
            {
                var latest = keyboard[keys[count - 1]];
                yield return Stroke.Of(keyboard, new KeyboardState(keys.Take(count).ToArray()), () => latest.isPressed, latest)
                    .HeldUntil(release, count == keys.Length ? hold : 0);
            }
            yield return release;
        }
    }
}
