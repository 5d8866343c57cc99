using System.Collections;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.UI;

namespace Playproof.Ugui
{
    /// <summary>Brings controls into the view of their ScrollRects.</summary>
    static class Scrolling
    {
        public static bool IsOutOfView(Aim aim) =>
            aim.Control?.Target is GameObject target && !aim.Control.Box.HasArea() && Views(target).Any();

        /// <summary>Scrolls and aims again. The receipt says "missed" if a control still cannot be used.</summary>
        public static IEnumerator Reveal(IReadOnlyList<Aim> aims, Receipt receipt)
        {
            foreach (var target in aims.Where(IsOutOfView).Select(aim => (GameObject)aim.Control.Target))
            foreach (var view in Views(target))
                Shift(view, (RectTransform)target.transform);
            receipt.Extra["scrolled_into_view"] = true;

            // Masks let go of a graphic when the canvas is next drawn, and a list may lay itself out a frame later.
            yield return null;
            yield return null;
            foreach (var aim in aims)
            {
                if (!(aim.Control?.Target is GameObject target) || target != null && !Views(target).Any()) continue;
                var now = new UguiControls().Find(aim.Control.Path);
                var trouble = now == null || !ReferenceEquals(now.Target, target) ? "is gone"
                    : !now.Box.HasArea() ? "is still out of view"
                    : now.CoveredBy != null ? $"is covered by {now.CoveredBy}"
                    : !now.Enabled ? "is disabled" : null;
                if (trouble == null) (aim.Control, aim.Point) = (now, now.Point);
                else (receipt.Outcome, receipt.Detail) = ("missed", $"After scrolling, {aim.Control.Path} {trouble}.");
            }
        }

        /// <summary>Innermost first.</summary>
        static IEnumerable<ScrollRect> Views(GameObject target) => Raycasts.Lineage(target)
            .Select(each => each.GetComponent<ScrollRect>())
            .Where(view => view != null && view.enabled && view.content != null)
            .Where(view => target.transform.IsChildOf(view.content));

        static void Shift(ScrollRect view, RectTransform target)
        {
            var port = view.viewport != null ? view.viewport : (RectTransform)view.transform;
            Vector2 a = port.InverseTransformPoint(target.TransformPoint(target.rect.min));
            Vector2 b = port.InverseTransformPoint(target.TransformPoint(target.rect.max));
            // The least move that gets the far side in without pushing the near side out.
            var move = Vector2.Max(Vector2.zero, port.rect.min - Vector2.Min(a, b))
                + Vector2.Min(Vector2.zero, port.rect.max - Vector2.Max(a, b));
            move.Scale(new Vector2(view.horizontal ? 1 : 0, view.vertical ? 1 : 0));
            view.StopMovement();
            view.content.position += port.TransformPoint(move) - port.position;
        }
    }
}
