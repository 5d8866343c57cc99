using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.InputSystem;
using UnityEngine.InputSystem.LowLevel;

namespace Playproof
{
    /// <summary>
    /// Keeps every mouse at one position. An action bound to the position of several reads whichever is farthest
    /// from the origin, so a resting mouse would pull a click away. The system's cursor does not move.
    /// </summary>
    sealed class PointerPlace
    {
        readonly Dictionary<Mouse, Vector2> displaced = new Dictionary<Mouse, Vector2>();
        Vector2 point;
        bool isFollowing;

        public void MoveTo(Vector2 target, Pointer mover)
        {
            VirtualCursor.MoveTo(target);
            foreach (var mouse in InputSystem.devices.OfType<Mouse>().Where(mouse => mouse != mover).ToList())
            {
                var position = mouse.position.ReadValue();
                if (!displaced.ContainsKey(mouse) || position != point) displaced[mouse] = position;
                InputState.Change(mouse.position, target);
            }
            point = target;
            if (!isFollowing) InputSystem.onAfterUpdate += FollowThePerson;
            isFollowing = true;
        }

        public void GiveBack()
        {
            if (isFollowing) InputSystem.onAfterUpdate -= FollowThePerson;
            isFollowing = false;
            foreach (var entry in displaced)
                if (entry.Key.added && entry.Key.position.ReadValue() == point)
                    InputState.Change(entry.Key.position, entry.Value);
            displaced.Clear();
        }

        /// <summary>Nor may our mouse, at rest, pull at the person's. It is at rest once theirs is current again.</summary>
        void FollowThePerson()
        {
            var theirs = Mouse.current;
            if (theirs == null || !theirs.native || theirs.position.ReadValue() == point) return;
            for (var index = 0; index < InputSystem.devices.Count; index++)
                if (InputSystem.devices[index] is Mouse ours && VirtualDevices.Includes(ours) &&
                    !ours.wasUpdatedThisFrame && !ours.press.isPressed && ours.position.ReadValue() != Vector2.zero)
                    InputState.Change(ours.position, Vector2.zero);
        }
    }
}
