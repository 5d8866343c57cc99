using System;
using UnityEngine.InputSystem;
using UnityEngine.InputSystem.LowLevel;

namespace Playproof
{
    /// <summary>One state of a whole device. The Input System refuses events for a single key or button.</summary>
    sealed class Stroke
    {
        public Action Queue { get; private set; }

        /// <summary>Whether the device now shows this state.</summary>
        public Func<bool> HasShown { get; private set; }

        /// <summary>The controls whose values go into the receipt.</summary>
        public InputControl[] Controls { get; private set; }

        /// <summary>Seconds to stay in this state.</summary>
        public double Hold { get; private set; }

        /// <summary>What to send if the gesture ends here. Null if nothing is held.</summary>
        public Stroke Release { get; private set; }

        public static Stroke Of<TState>(InputDevice device, TState state, Func<bool> hasShown, params InputControl[] controls)
            where TState : struct, IInputStateTypeInfo =>
            new Stroke { Queue = () => InputSystem.QueueStateEvent(device, state), HasShown = hasShown, Controls = controls };

        public Stroke HeldUntil(Stroke release, double seconds = 0)
        {
            (Release, Hold) = (release, seconds);
            return this;
        }
    }
}
