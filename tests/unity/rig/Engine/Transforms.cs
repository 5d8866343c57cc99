using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Rig
{
    [Native(typeof(Transform), MainThreadOnly = true, Ignored = "SetLocalEulerHint")]
    sealed class NativeTransform : Peer<Transform>
    {
        internal static readonly List<NativeTransform> Roots = new List<NativeTransform>();

        internal readonly List<NativeTransform> Children = new List<NativeTransform>();
        internal NativeGameObject Owner;
        internal NativeTransform Parent;
        internal NativeRectTransform Rectangle;

        Vector3 offset, scale = Vector3.one;
        Quaternion turn = Quaternion.identity;
        Matrix4x4 toWorld;
        bool isStale = true;

        public bool hasChanged = true;

        internal NativeTransform Root => Parent?.Root ?? this;
        internal string Path => (Parent?.Path + "/") + Self.name;
        List<NativeTransform> Siblings => Parent?.Children ?? Roots;

        public Vector3 localPosition
        {
            get => offset;
            set
            {
                Rectangle?.MoveTo(value);
                Place(value);
            }
        }

        public Quaternion localRotation
        {
            get => turn;
            set { turn = value; Invalidate(); }
        }

        public Vector3 localScale
        {
            get => scale;
            set { scale = value; Invalidate(); }
        }

        public Vector3 position
        {
            get => TransformPoint(Vector3.zero);
            set => localPosition = Parent?.InverseTransformPoint(value) ?? value;
        }

        public Quaternion rotation
        {
            get => Parent == null ? turn : Parent.rotation * turn;
            set => localRotation = Parent == null ? value : Quaternion.Inverse(Parent.rotation) * value;
        }

        public Vector3 lossyScale => Parent == null ? scale : Vector3.Scale(Parent.lossyScale, scale);
        public Matrix4x4 localToWorldMatrix => ToWorld;
        public Matrix4x4 worldToLocalMatrix => ToWorld.inverse;
        public int childCount => Children.Count;

        public Vector3 TransformPoint(Vector3 point) => ToWorld.MultiplyPoint3x4(point);
        public Vector3 TransformVector(Vector3 vector) => ToWorld.MultiplyVector(vector);
        public Vector3 TransformDirection(Vector3 direction) => rotation * direction;
        public Vector3 InverseTransformPoint(Vector3 point) => worldToLocalMatrix.MultiplyPoint3x4(point);
        public Vector3 InverseTransformVector(Vector3 vector) => worldToLocalMatrix.MultiplyVector(vector);
        public Vector3 InverseTransformDirection(Vector3 direction) => Quaternion.Inverse(rotation) * direction;

        public void SetPositionAndRotation(Vector3 newPosition, Quaternion newRotation) => (position, rotation) = (newPosition, newRotation);
        public void Internal_LookAt(Vector3 target, Vector3 up) => rotation = Quaternion.LookRotation(target - position, up);
        public void RotateAroundInternal(Vector3 axis, float radians) => rotation = Quaternion.AngleAxis(radians * Mathf.Rad2Deg, axis) * rotation;

        public Transform GetParent() => Parent?.Self;
        public Transform GetRoot() => Root.Self;
        public Transform GetChild(int index) => Children[index].Self;
        public bool IsChildOf(NativeTransform other) => this == other || Parent != null && Parent.IsChildOf(other);
        public int GetSiblingIndex() => Siblings.IndexOf(this);
        public void SetAsFirstSibling() => SetSiblingIndex(0);
        public void SetAsLastSibling() => SetSiblingIndex(int.MaxValue);

        public Transform FindRelativeTransformWithPath(string path) =>
            path.Split('/').Aggregate(this, (node, name) => node?.Children.Find(child => child.Self.name == name))?.Self;

        public void SetSiblingIndex(int index)
        {
            Siblings.Remove(this);
            Siblings.Insert(Math.Min(index, Siblings.Count), this);
            Parent?.OnChildrenChanged();
        }

        public void SetParent(NativeTransform parent, bool worldPositionStays)
        {
            if (parent == Parent)
                return;
            var (former, worldPosition, worldRotation, worldScale) = (Parent, position, rotation, lossyScale);
            Messages.Broadcast(Owner, "OnBeforeTransformParentChanged");
            Owner.SceneHandle = Root.Owner.SceneHandle;
            Siblings.Remove(this);
            Parent = parent;
            Siblings.Add(this);
            Invalidate();
            Rectangle?.Refresh();
            if (worldPositionStays)
            {
                var inherited = parent?.lossyScale ?? Vector3.one;
                localScale = new Vector3(worldScale.x / inherited.x, worldScale.y / inherited.y, worldScale.z / inherited.z);
                SetPositionAndRotation(worldPosition, worldRotation);
            }
            Owner.RefreshActivity();
            Messages.Broadcast(Owner, "OnTransformParentChanged");
            former?.OnChildrenChanged();
            parent?.OnChildrenChanged();
        }

        internal IEnumerable<NativeTransform> Subtree() => Children.SelectMany(child => child.Subtree()).Prepend(this);

        internal void Place(Vector3 value)
        {
            offset = value;
            Invalidate();
        }

        internal override void OnDestroyed()
        {
            Siblings.Remove(this);
            Parent?.OnChildrenChanged();
        }

        void OnChildrenChanged()
        {
            NativeCanvas.IsOrderStale = true;
            Messages.Send(Owner, "OnTransformChildrenChanged");
        }

        ref Matrix4x4 ToWorld
        {
            get
            {
                if (isStale)
                    toWorld = Parent == null ? Matrix4x4.TRS(offset, turn, scale) : Parent.ToWorld * Matrix4x4.TRS(offset, turn, scale);
                isStale = false;
                return ref toWorld;
            }
        }

        void Invalidate()
        {
            isStale = hasChanged = true;
            foreach (var child in Children)
                child.Invalidate();
        }
    }

    [Native(typeof(RectTransform), MainThreadOnly = true, Ignored = "drivenByObject drivenProperties ForceUpdateRectTransforms")]
    sealed class NativeRectTransform : Peer<RectTransform>
    {
        NativeTransform node;
        Vector2 min = Vector2.one / 2, max = Vector2.one / 2, centre = Vector2.one / 2, margin = new Vector2(100, 100), shift;

        public Rect rect;

        public Vector2 anchorMin { get => min; set => Change(ref min, value); }
        public Vector2 anchorMax { get => max; set => Change(ref max, value); }
        public Vector2 pivot { get => centre; set => Change(ref centre, value); }
        public Vector2 sizeDelta { get => margin; set => Change(ref margin, value); }
        public Vector2 anchoredPosition { get => shift; set => Change(ref shift, value); }

        Rect ParentRect => node.Parent?.Rectangle?.rect ?? default;
        Vector2 Anchor => ParentRect.min + ParentRect.size * (min + (max - min) * centre);

        internal void TakeOver(NativeTransform transform)
        {
            node = transform;
            node.Rectangle = this;
            MoveTo(node.localPosition);
            Refresh();
        }

        internal void MoveTo(Vector2 localPosition) => shift = localPosition - Anchor;

        internal void Refresh()
        {
            var (former, size, place) = (rect, ParentRect.size * (max - min) + margin, Anchor + shift);
            rect = new Rect(-size * centre, size);
            node.Place(new Vector3(place.x, place.y, node.localPosition.z));
            if (rect == former)
                return;
            foreach (var child in node.Children.ToArray())
                child.Rectangle?.Refresh();
            Messages.Send(node.Owner, "OnRectTransformDimensionsChange");
        }

        void Change(ref Vector2 field, Vector2 value)
        {
            if (field.Equals(value))
                return;
            field = value;
            Refresh();
        }
    }
}
