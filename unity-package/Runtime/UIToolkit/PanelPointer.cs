using UnityEngine;
using UnityEngine.UIElements;

namespace Playproof.UIToolkit
{
    /// <summary>A mouse pointer on one panel. The events name no target, so the panel picks one.</summary>
    sealed class PanelPointer
    {
        static readonly Vector2 Nowhere = new Vector2(-10000, -10000);

        readonly IPanel panel;
        int button, clickCount;
        bool held;

        public PanelPointer(IPanel panel) => this.panel = panel;

        public Vector2 Position { get; private set; }

        public void MoveTo(Vector2 point)
        {
            var move = Mouse(held ? EventType.MouseDrag : EventType.MouseMove, point);
            if (held) move.delta = move.mousePosition - Panels.ToPanel(panel, Position);
            Position = point;
            VirtualCursor.MoveTo(point);
            Send(PointerMoveEvent.GetPooled(move));
        }

        public void Press(string name, int count)
        {
            (button, clickCount, held) = (name == "right" ? 1 : name == "middle" ? 2 : 0, count, true);
            VirtualCursor.Press();
            Send(PointerDownEvent.GetPooled(Mouse(EventType.MouseDown, Position)));
        }

        public void Release() => ReleaseAt(Position);

        /// <summary>Lets go away from everything, which clicks nothing.</summary>
        public void Cancel() => ReleaseAt(Nowhere);

        public void Scroll(double right, double down)
        {
            var wheel = Mouse(EventType.ScrollWheel, Position);
            wheel.delta = new Vector2((float)right, (float)down);
            Send(WheelEvent.GetPooled(wheel));
        }

        void ReleaseAt(Vector2 point)
        {
            if (!held) return;
            held = false;
            Send(PointerUpEvent.GetPooled(Mouse(EventType.MouseUp, point)));
        }

        Event Mouse(EventType type, Vector2 point) => new Event
        {
            type = type, mousePosition = Panels.ToPanel(panel, point), button = button, clickCount = clickCount,
        };

        void Send(EventBase message)
        {
            using (message) panel.visualTree?.SendEvent(message);
        }
    }
}
