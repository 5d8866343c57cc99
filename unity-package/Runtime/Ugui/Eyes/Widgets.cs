using UnityEngine;
using UnityEngine.EventSystems;
using UnityEngine.UI;

namespace Playproof.Ugui
{
    /// <summary>What kind of control a component makes of its object.</summary>
    static class Widgets
    {
        public static bool TakesPresses(Component component) =>
            component is IPointerClickHandler || component is IPointerDownHandler;

        public static bool TakesPointer(Component component) =>
            TakesPresses(component) || component is IDragHandler || component is IDropHandler
            || component is IPointerEnterHandler || component is IScrollHandler;

        public static Control Describe(Behaviour widget)
        {
            var (kind, value) = KindAndValue(widget);
            return new Control { Kind = kind, Value = value, Enabled = !(widget is Selectable own) || IsUsable(own) };
        }

        public static bool IsUsable(Selectable selectable) => selectable.enabled && selectable.IsInteractable();

        static (string, object) KindAndValue(Behaviour widget) => widget switch
        {
            Button _ => ("button", null),
            Toggle toggle => ("toggle", toggle.isOn),
            Slider slider => ("slider", Number(slider.value)),
            Scrollbar bar => ("scrollbar", Number(bar.value)),
            ScrollRect _ => ("scroll", null),
            _ when Field.Of(widget) is Field field => ("field", field.Readable),
            _ when Choice.Of(widget) is Choice choice => ("dropdown", choice.Chosen),
            EventTrigger _ => ("button", null),
            IDragHandler _ => ("draggable", null),
            IDropHandler _ => ("slot", null),
            _ => (TakesPresses(widget) ? "button" : "object", (object)null),
        };

        // Widening 0.3f would give 0.30000001192.
        static double Number(float value) => System.Math.Round(value, 6);
    }
}
