using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Playproof
{
    /// <summary>
    /// Performs nothing. The engine sends OnMouseDown and its kin from the real mouse, so injected input would do
    /// nothing and the game would seem broken. These hands say why instead.
    /// </summary>
    sealed class MouseMessageHands : IHands
    {
        static readonly string[] PressMessages = { "OnMouseDown", "OnMouseUp", "OnMouseUpAsButton", "OnMouseDrag" };
        static readonly string[] HoverMessages = { "OnMouseEnter", "OnMouseOver" };

        public int Rank => 20;

        public IEnumerable<string> Kinds => new[] { "click", "drag", "move" };

        public bool Takes(Gesture gesture)
        {
            // A bare point is left alone, for games that also cast their own rays.
            var control = gesture.Aims.FirstOrDefault()?.Control;
            if (control?.Kind != "object" || !(control.Target is GameObject target)) return false;
            var handler = Handlers(target, gesture.Kind == "move" ? HoverMessages : PressMessages).FirstOrDefault();
            if (handler == null) return false;
            throw new Refusal(
                $"{control.Path} listens with {handler}, which Unity sends only for the real mouse. Give it an " +
                "EventSystem handler such as IPointerClickHandler, and the camera a PhysicsRaycaster (or " +
                "Physics2DRaycaster). If the game also reads the pointer itself, aim at a point instead.");
        }

        public IEnumerator Perform(Gesture gesture, Receipt receipt) => throw new NotSupportedException();

        public void Leave() { }

        static IEnumerable<string> Handlers(GameObject target, string[] messages) =>
            from script in target.GetComponents<MonoBehaviour>()
            where script != null
            from type in Members.Lineage(script.GetType())
            from method in type.GetMethods(Members.Declared)
            where messages.Contains(method.Name)
            select $"{script.GetType().Name}.{method.Name}";
    }
}
