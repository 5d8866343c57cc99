using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Rig
{
    /// <summary>Every collider is an upright box, and nothing moves or collides: there are only rays.</summary>
    [Native(typeof(Physics), MainThreadOnly = true, Ignored = "defaultPhysicsScene")]
    [Native(typeof(Physics2D), MainThreadOnly = true)]
    static class NativePhysics
    {
        // The layouts of RaycastHit and RaycastHit2D.
        struct Hit
        {
            public Vector3 Point, Normal;
            public uint Face;
            public float Distance;
            public Vector2 Uv;
            public int Collider;
        }

        struct FlatHit
        {
            public Vector2 Centroid, Point, Normal;
            public float Distance, Fraction;
            public int Collider;
        }

        public static void Internal_RaycastAll(
            ref PhysicsScene scene, Ray ray, float length, int layers, QueryTriggerInteraction triggers, ref NativeArrayResult result) =>
            result.Fill(Cast<Collider>(ray, length, layers, each => each.enabled ? each.bounds : (Bounds?)null)
                .Where(hit => triggers != QueryTriggerInteraction.Ignore || !hit.collider.isTrigger)
                .Select(hit => new Hit { Point = ray.GetPoint(hit.distance), Distance = hit.distance, Collider = Entity.Of(hit.collider).Id }));

        public static void GetRayIntersectionAll_Internal(
            ref PhysicsScene2D scene, Vector3 origin, Vector3 direction, float length, int layers, ref NativeArrayResult result) =>
            result.Fill(Cast<Collider2D>(new Ray(origin, direction), length, layers, each => each.enabled ? each.bounds : (Bounds?)null)
                .Select(hit => new FlatHit { Point = origin + direction * hit.distance, Distance = hit.distance, Collider = Entity.Of(hit.collider).Id }));

        static IEnumerable<(T collider, float distance)> Cast<T>(Ray ray, float length, int layers, Func<T, Bounds?> shape) where T : Component =>
            from collider in Entity.Living<T>()
            where collider.gameObject.activeInHierarchy && (layers & 1 << collider.gameObject.layer) != 0
            let distance = shape(collider) is Bounds box ? Entry(ray, box) : -1
            where distance >= 0 && distance <= length
            select (collider, distance);

        /// <summary>Negative if the ray misses the box or starts inside it.</summary>
        static float Entry(Ray ray, Bounds box)
        {
            var (enter, leave) = (float.NegativeInfinity, float.PositiveInfinity);
            for (var axis = 0; axis < 3; axis++)
            {
                var low = (box.min[axis] - ray.origin[axis]) / ray.direction[axis];
                var high = (box.max[axis] - ray.origin[axis]) / ray.direction[axis];
                (enter, leave) = (Math.Max(enter, Math.Min(low, high)), Math.Min(leave, Math.Max(low, high)));
            }
            return enter <= leave ? enter : -1;
        }

        internal static Bounds Box(Component owner, Vector3 center, Vector3 size) =>
            new Bounds(owner.transform.TransformPoint(center), Vector3.Scale(size, owner.transform.lossyScale));
    }

    /// <summary>The layout of Unity's BlittableArrayWrapper. Unity copies the items out at once.</summary>
    unsafe struct NativeArrayResult
    {
        const int DataIsNativePointer = 2;
        static IntPtr buffer = Marshal.AllocHGlobal(1);

        IntPtr data;
        int size, flags;

        public void Fill<T>(IEnumerable<T> source) where T : unmanaged
        {
            var items = source.ToArray();
            buffer = Marshal.ReAllocHGlobal(buffer, (IntPtr)(sizeof(T) * items.Length + 1));
            for (var i = 0; i < items.Length; i++)
                ((T*)buffer)[i] = items[i];
            (data, size, flags) = (buffer, items.Length, DataIsNativePointer);
        }
    }

    [Native(typeof(Collider), MainThreadOnly = true, Ignored = "attachedRigidbody")]
    [Native(typeof(BoxCollider), MainThreadOnly = true)]
    sealed class NativeCollider : Peer<Collider>
    {
        public bool enabled = true, isTrigger;
        public Vector3 center, size = Vector3.one;

        public Bounds bounds => NativePhysics.Box(Self, center, size);
    }

    [Native(typeof(Collider2D), MainThreadOnly = true, Ignored = "attachedRigidbody")]
    [Native(typeof(BoxCollider2D), MainThreadOnly = true)]
    sealed class NativeCollider2D : Peer<Collider2D>
    {
        public bool isTrigger;
        public Vector2 offset, size = Vector2.one;

        public Bounds bounds => NativePhysics.Box(Self, offset, size);
    }
}
