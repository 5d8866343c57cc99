using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using Object = UnityEngine.Object;

namespace Rig
{
    /// <summary>The native half of an object. Unity holds a pointer to a block that leads here.</summary>
    sealed unsafe class Entity
    {
        struct Block
        {
            public int InstanceId;
            public IntPtr Entity;
        }

        const BindingFlags Fields = BindingFlags.Instance | BindingFlags.NonPublic;
        static readonly FieldInfo CachedPointer = typeof(Object).GetField("m_CachedPtr", Fields);
        static readonly FieldInfo InstanceId = typeof(Object).GetField("m_InstanceID", Fields);
        static readonly ConditionalWeakTable<object, Entity> entities = new ConditionalWeakTable<object, Entity>();
        static readonly SortedDictionary<int, Object> living = new SortedDictionary<int, Object>();
        static int count;

        readonly List<Peer> peers = new List<Peer>();
        public readonly int Id = ++count;
        public readonly object Managed;
        public readonly IntPtr Pointer, Handle;

        /// <summary>Oldest first.</summary>
        public static IEnumerable<Object> Living => living.Values;

        public Entity(object managed = null)
        {
            Managed = managed;
            Handle = (IntPtr)GCHandle.Alloc(managed);
            Pointer = Marshal.AllocHGlobal(sizeof(Block));
            *(Block*)Pointer = new Block { InstanceId = Id, Entity = (IntPtr)GCHandle.Alloc(this) };
        }

        public static Entity At(IntPtr pointer) =>
            pointer == IntPtr.Zero ? null : (Entity)((GCHandle)((Block*)pointer)->Entity).Target;

        public static Entity Of(object managed) => entities.TryGetValue(managed, out var entity) ? entity : null;

        public static Object WithId(int id) => living.TryGetValue(id, out var found) ? found : null;

        /// <summary>Brings an object to life, unless it is alive already.</summary>
        public static Entity Register(Object target) => entities.GetValue(target, _ =>
        {
            var entity = new Entity(target);
            CachedPointer.SetValue(target, entity.Pointer);
            InstanceId?.SetValue(target, entity.Id);
            living[entity.Id] = target;
            return entity;
        });

        /// <summary>A living object whose constructor has not run.</summary>
        public static Object Allocate(Type type) => (Object)Register((Object)FormatterServices.GetUninitializedObject(type)).Managed;

        public static T Allocate<T>() where T : Object => (T)Allocate(typeof(T));

        public T Peer<T>() where T : Peer, new()
        {
            for (var i = 0; i < peers.Count; i++)
                if (peers[i] is T found)
                    return found;
            var peer = new T();
            Adopt(peer);
            return peer;
        }

        public void Adopt(Peer peer)
        {
            peer.Entity?.peers.Remove(peer);
            peer.Entity = this;
            peers.Add(peer);
        }

        /// <summary>From here on the object equals null.</summary>
        public void Kill()
        {
            foreach (var peer in peers.ToList())
                peer.OnDestroyed();
            CachedPointer.SetValue(Managed, IntPtr.Zero);
            living.Remove(Id);
        }
    }

    /// <summary>Native state of one object, made on first use. An object has one peer for each class that asks.</summary>
    abstract class Peer
    {
        internal Entity Entity;

        internal virtual void OnDestroyed() { }
    }

    abstract class Peer<T> : Peer where T : class
    {
        internal T Self => (T)Entity.Managed;
    }

    static class Peers
    {
        public static T Peer<T>(this Object target) where T : Peer, new() => Entity.Of(target).Peer<T>();
    }
}
