using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.EventSystems;
using UnityEngine.UI;

namespace Playproof.Ugui
{
    /// <summary>One walk over every canvas, for its controls, its texts and the surfaces that may cover them.</summary>
    sealed class CanvasSurvey
    {
        const float Faintest = 0.01f;

        public readonly List<Entry> Entries = new List<Entry>();
        public readonly List<Surface> Surfaces = new List<Surface>();

        readonly List<Component> components = new List<Component>();
        int order;

        /// <summary>What an object takes over from its parents.</summary>
        struct Setting
        {
            public Layer Layer;
            public Rect Clip;
            public float Alpha;
            public bool BlocksRaycasts;
            public Entry Owner, Pressed, ScrollView;
        }

        /// <summary>The components of one object that matter here.</summary>
        struct Parts
        {
            public Graphic Graphic;
            public Behaviour Widget;
            public bool Masks, TakesPresses;
        }

        public CanvasSurvey()
        {
            var outermost = ActiveCanvases().Where(IsOutermost)
                .Select(canvas => (canvas.transform, path: Paths.Of(canvas.transform)))
                .OrderBy(each => each.path, System.StringComparer.Ordinal);
            var top = new Setting { Clip = Boxes.WholeScreen, Alpha = 1, BlocksRaycasts = true };
            foreach (var (transform, path) in outermost) Visit(transform, transform.name, path, top);
        }

        // Every replacement is missing from some supported version of Unity, or obsolete in another.
#pragma warning disable CS0618
        static Canvas[] ActiveCanvases() => Object.FindObjectsOfType<Canvas>();
#pragma warning restore CS0618

        static bool IsOutermost(Canvas canvas)
        {
            for (var parent = canvas.transform.parent; parent != null; parent = parent.parent)
                if (parent.TryGetComponent(out Canvas _)) return false;
            return true;
        }

        void Visit(Transform node, string name, string path, Setting setting)
        {
            var target = node.gameObject;
            if (!target.activeSelf) return;
            var parts = Read(target, ref setting);
            if (!setting.Layer.Drawn) return;
            order++;

            Entry entry = null;
            if (node is RectTransform frame && (parts.Widget is object || parts.Graphic is object || parts.Masks))
            {
                var box = setting.Layer.Project(frame, frame.rect);
                if (parts.Widget is object) entry = AddControl(parts, target, name, path, box, ref setting);
                if (parts.Graphic is object) AddGraphic(parts.Graphic, path, box, setting);
                if (parts.Masks) setting.Clip = box.Within(setting.Clip);
            }
            VisitChildren(node, path, setting);
            if (entry != null) entry.LastOrder = order;
        }

        void VisitChildren(Transform parent, string path, in Setting setting)
        {
            var children = Paths.Children(parent);
            var shared = Paths.SharedNames(children);
            foreach (var (child, name) in children)
            {
                var step = shared?.Contains(name) == true ? Paths.Numbered(child, name) : ValuePath.Quote(name);
                Visit(child, name, path + "/" + step, setting);
            }
        }

        Parts Read(GameObject target, ref Setting setting)
        {
            var parts = new Parts();
            CanvasGroup group = null;
            target.GetComponents(components);
            foreach (var component in components)
            {
                if (!(component is Behaviour behaviour)) continue;
                if (behaviour is Canvas canvas) Enter(canvas, ref setting);
                else if (!behaviour.enabled && !(behaviour is Selectable)) continue;
                else if (behaviour is Graphic graphic) parts.Graphic = graphic;
                else if (behaviour is CanvasGroup found) group = found;
                else if (behaviour is Mask || behaviour is RectMask2D) parts.Masks = true;

                if (!(behaviour is IEventSystemHandler) || !Widgets.TakesPointer(behaviour)) continue;
                if (parts.Widget is null || behaviour is Selectable || behaviour is ScrollRect)
                    parts.Widget = behaviour;
                parts.TakesPresses |= Widgets.TakesPresses(behaviour);
            }
            if (group is object)
            {
                setting.Alpha = group.alpha * (group.ignoreParentGroups ? 1 : setting.Alpha);
                setting.BlocksRaycasts = group.blocksRaycasts && (group.ignoreParentGroups || setting.BlocksRaycasts);
            }
            return parts;
        }

        static void Enter(Canvas canvas, ref Setting setting)
        {
            setting.Layer = new Layer(canvas);
            if (!canvas.overrideSorting) return;
            // A dropdown's list, for one, escapes the masks around it.
            setting.Clip = Boxes.WholeScreen;
            setting.BlocksRaycasts = true;
            setting.ScrollView = null;
        }

        Entry AddControl(Parts parts, GameObject target, string name, string path, Rect box, ref Setting setting)
        {
            var control = Widgets.Describe(parts.Widget);
            (control.Name, control.Path, control.Target) = (name, path, target);
            var entry = NewEntry(control, box.Within(setting.Clip), setting);
            entry.TakesPresses = parts.TakesPresses;
            var inView = entry.Box.HasArea();
            var listed = setting.Alpha >= Faintest && (inView || box.HasArea() && setting.ScrollView != null);
            if (listed) Entries.Add(entry);
            if (listed && !inView)
            {
                entry.OutOf = setting.ScrollView;
                entry.Box = box.AtEdgeOf(entry.OutOf.Box);
            }
            entry.WantsCaption = listed && inView && !(parts.Widget is ScrollRect);

            if (parts.TakesPresses) setting.Pressed = entry;
            if (!(parts.Widget is ScrollRect)) setting.Owner = entry;
            else (setting.Owner, setting.ScrollView) = (null, listed ? entry.OutOf ?? entry : null);
            return entry;
        }

        void AddGraphic(Graphic graphic, string path, Rect box, in Setting setting)
        {
            var renderer = graphic.canvasRenderer;
            if (renderer.cull) return;
            var alpha = setting.Alpha * graphic.color.a * renderer.GetAlpha();
            var shown = box.Within(setting.Clip);
            var stopsPointer = graphic.raycastTarget && setting.BlocksRaycasts && setting.Layer.TakesPointer;
            var solid = alpha > 1 - Faintest && IsPlainFill(graphic);
            if ((stopsPointer || solid) && shown.HasArea())
            {
                Surfaces.Add(new Surface
                {
                    Layer = setting.Layer, Box = shown, Order = order, Graphic = graphic, Path = path,
                    StopsPointer = stopsPointer, Solid = solid, Pressed = setting.Pressed,
                });
            }
            if (alpha < Faintest || !(Texts.Shown(graphic) is string text)) return;
            if (!box.HasArea() && Texts.Overflows(graphic))
                shown = setting.Layer.Project(graphic.transform, new Rect(-4, -4, 8, 8)).Within(setting.Clip);
            if (shown.HasArea()) AddText(text, graphic, path, shown, setting);
        }

        void AddText(string text, Graphic graphic, string path, Rect box, in Setting setting)
        {
            var owner = setting.Owner;
            if (owner != null && owner.WantsCaption)
            {
                owner.Control.Text = text;
                owner.WantsCaption = false;
                return;
            }
            var label = new Control
            {
                Kind = "label", Text = text, Name = graphic.name, Path = path, Target = graphic.gameObject,
                Enabled = setting.Pressed?.Control.Enabled ?? true,
            };
            var entry = NewEntry(label, box, setting);
            entry.Owner = owner;
            Entries.Add(entry);
        }

        /// <summary>A sprite or a material may have holes, so only a bare colour is known to hide things.</summary>
        static bool IsPlainFill(Graphic graphic) =>
            graphic.GetType() == typeof(Image) && ((Image)graphic).overrideSprite == null
            && graphic.material == graphic.defaultMaterial;

        Entry NewEntry(Control control, Rect box, in Setting setting) =>
            new Entry { Control = control, Layer = setting.Layer, Box = box, Order = order, LastOrder = order };
    }
}
