using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.InputSystem;
using UnityEngine.InputSystem.LowLevel;

namespace Playproof
{
    /// <summary>
    /// Keeps the pointers at one position. An action bound to the position of several reads whichever is farthest
    /// from the origin, so a resting mouse would pull a click away. The system's cursor does not move.
    /// </summary>
    sealed class PointerPlace
    {
        readonly Dictionary<Pointer, Vector2> displaced = new Dictionary<Pointer, Vector2>();
        readonly Func<bool> isIdle;
        Vector2 point;
        bool isOurs;

        public PointerPlace(Func<bool> isIdle) => this.isIdle = isIdle;

        static IEnumerable<Pointer> Pointers =>
            InputSystem.devices.OfType<Pointer>().Where(pointer => pointer is Mouse || VirtualDevices.Includes(pointer));

        public void MoveTo(Vector2 target, Pointer mover)
        {
            VirtualCursor.MoveTo(target);
            foreach (var pointer in Pointers.Where(pointer => pointer != mover).ToList())
            {
                var position = pointer.position.ReadValue();
                if (!VirtualDevices.Includes(pointer) && (!isOurs || position != point)) displaced[pointer] = position;
                InputState.Change(pointer.position, target);
            }
            if (!isOurs) InputSystem.onAfterUpdate += GiveBackIfThePersonMoved;
            (point, isOurs) = (target, true);
        }

        public void GiveBack()
        {
            if (!isOurs) return;
            InputSystem.onAfterUpdate -= GiveBackIfThePersonMoved;
            isOurs = false;
            foreach (var pointer in Pointers.ToList())
            {
                if (VirtualDevices.Includes(pointer)) InputState.Change(pointer.position, Vector2.zero);
                else if (displaced.TryGetValue(pointer, out var found) && pointer.position.ReadValue() == point)
                    InputState.Change(pointer.position, found);
            }
            displaced.Clear();
        }

        void GiveBackIfThePersonMoved()
        {
            if (InputState.currentUpdateType == InputUpdateType.Editor || !isIdle()) return;
            if (Mouse.current is Mouse mouse && mouse.native && mouse.position.ReadValue() != point) GiveBack();
        }
    }
}
