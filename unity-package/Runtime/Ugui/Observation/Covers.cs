using System;
using System.Collections.Generic;
using UnityEngine;

namespace Playproof.Ugui
{
    /// <summary>Finds covers in a grid of surfaces, since a raycast for each control is quadratic.</summary>
    sealed class Covers
    {
        const int Side = 32;

        readonly List<Surface>[] cells = new List<Surface>[Side * Side];
        readonly Letters letters = new Letters();
        readonly Rect screen = Boxes.WholeScreen;

        public Covers(List<Surface> surfaces)
        {
            foreach (var surface in surfaces)
            {
                var (left, right) = (Column(surface.Box.xMin), Column(surface.Box.xMax));
                for (int row = Row(surface.Box.yMin), top = Row(surface.Box.yMax); row <= top; row++)
                for (var column = left; column <= right; column++)
                    (cells[row * Side + column] ??= new List<Surface>()).Add(surface);
            }
        }

        /// <summary>Gives the control a point that is open to the pointer, or else its cover or other obstacle.</summary>
        public void Aim(Entry entry)
        {
            var control = entry.Control;
            (control.Box, control.Point) = (entry.Box, entry.Box.center);
            if (entry.OutOf != null)
            {
                control.CoveredBy = entry.OutOf.Control.CoveredBy;
                return;
            }
            for (var i = 0; i < Boxes.Samples; i++)
            {
                var point = entry.Box.Sample(i);
                var top = TopAt(point, entry);
                if (top != null && top.IsOver(entry) && !(entry.Owner ?? entry).IsReachedThrough(top))
                {
                    control.CoveredBy ??= top.Node.Path;
                    entry.Cover ??= top;
                }
                else if (control.Kind == "label" || top != null && entry.IsReachedThrough(top))
                {
                    (control.Point, control.CoveredBy, entry.Cover) = (point, null, null);
                    return;
                }
            }
            if (entry.TakesPresses) control.CoveredBy ??= WhyUnreached(entry);
        }

        /// <summary>Whether a player has no sign of the entry's covers: each is transparent or a text's margin, with nothing on it.</summary>
        public bool IsCoverUnseen(Entry entry, List<Entry> entries)
        {
            var middle = entry.Box.center;
            bool IsCover(Surface each) => each.StopsPointer && each.Box.Contains(middle) && each.IsOver(entry) && !entry.IsReachedThrough(each);
            bool IsSeen(Surface each) => !IsBlankAt(each, middle) || IsBackdrop(each, entries);
            return !IsSeen(entry.Cover) && CellAt(middle)?.Exists(each => IsCover(each) && IsSeen(each)) != true;
        }

        bool IsBlankAt(Surface surface, Vector2 point) => surface.IsTransparent || (letters.Read(surface.Graphic)
            ? !surface.Layer.Project(surface.Node.Transform, letters.Bounds).Contains(point)
            : surface.Graphic is UnityEngine.UI.Text);

        static bool IsBackdrop(Surface surface, List<Entry> entries) =>
            surface.IsBackdrop ??= entries.Exists(each => each.IsOver(surface) && surface.Box.Encloses(each.Box));

        /// <summary>What images and 3D objects leave of a text, or null if none is over it.</summary>
        public string Uncovered(DrawnText text, Sight sight)
        {
            var (images, solids) = (ImagesOver(text), text.Layer.Camera is null ? null : text.SolidsBefore(sight));
            return images == null && solids == null ? null : Spell(text, images, solids);
        }

        string Spell(DrawnText text, Predicate<Vector2> images, Predicate<Vector3> solids)
        {
            // A menu over a crowded screen hides most texts whole, and their letters would take long.
            if (CellAt(text.Box.center)?.Exists(each => each.Hides(text)) == true) return "";
            letters.Read(text.Graphic);
            return text.Spell(letters, point => images?.Invoke(text.Layer.ToScreen(point)) == true || solids?.Invoke(point) == true);
        }

        /// <summary>A test of whether images hide a pixel of the area, alone or together; null if they hide none.</summary>
        public Predicate<Vector2> ImagesOver(ScreenArea area)
        {
            var box = area.Box;
            var (left, right) = (Column(box.xMin), Column(box.xMax));
            for (int row = Row(box.yMin), top = Row(box.yMax); row <= top; row++)
            for (var column = left; column <= right; column++)
            {
                var (cell, light) = (cells[row * Side + column], 1f);
                for (var i = 0; i < cell?.Count; i++)
                    if (cell[i].Alpha > 0 && cell[i].IsOver(area) && cell[i].Box.Overlaps(box)) light *= 1 - cell[i].Alpha;
                if (light < CanvasScan.Faintest) return HiddenIn(area);
            }
            return null;
        }

        Predicate<Vector2> HiddenIn(ScreenArea area) => point =>
        {
            var (cell, light) = (CellAt(point), 1f);
            for (var i = (cell?.Count ?? 0) - 1; i >= 0 && light >= CanvasScan.Faintest; i--)
                if (cell[i].Alpha > 0 && cell[i].IsOver(area) && cell[i].Box.Contains(point)) light *= 1 - cell[i].Alpha * cell[i].Picture.AlphaAt(point);
            return light < CanvasScan.Faintest;
        };

        string WhyUnreached(Entry entry)
        {
            var own = CellAt(entry.Box.center)?.Find(each => each.StopsPointer && each.Pressed == entry);
            return !entry.Layer.TakesPointer ? "(its canvas has no GraphicRaycaster)"
                : own?.IsTurnedAway == true ? "(it is turned away, so the pointer passes through)"
                : own?.Layer.YieldsToColliders == true ? "(a collider in front of its canvas)"
                : "(the pointer passes through: Raycast Target or a CanvasGroup's Blocks Raycasts is off)";
        }

        Surface TopAt(Vector2 point, Entry entry)
        {
            Surface top = null;
            var cell = CellAt(point);
            for (var i = (cell?.Count ?? 0) - 1; i >= 0; i--)
            {
                var surface = cell[i];
                if (surface.StopsPointer && surface.Box.Contains(point) && (top == null || surface.IsOver(top)) && !surface.IsTurnedAway
                    && (entry.Holds(surface) && !surface.Layer.YieldsToColliders || Catches(surface, point))) top = surface;
            }
            return top;
        }

        /// <summary>Rotation, padding and filters leave holes in a box. Costly, so asked only of covers.</summary>
        static bool Catches(Surface surface, Vector2 point)
        {
            var (graphic, camera) = (surface.Graphic, surface.Layer.Camera);
            if (surface.Layer.YieldsToColliders) return Raycasts.At(point).Exists(hit => hit.gameObject == graphic.gameObject);
            return graphic.RaycastAreaContains(point, camera) && graphic.Raycast(point, camera);
        }

        List<Surface> CellAt(Vector2 point) => cells[Row(point.y) * Side + Column(point.x)];

        int Column(float x) => Mathf.Clamp((int)(x * Side / screen.width), 0, Side - 1);

        int Row(float y) => Mathf.Clamp((int)(y * Side / screen.height), 0, Side - 1);
    }
}
