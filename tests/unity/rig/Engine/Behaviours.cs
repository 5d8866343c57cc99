using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Rig
{
    [Native(typeof(Behaviour), MainThreadOnly = true)]
    sealed class NativeBehaviour : Peer<Behaviour>
    {
        bool isEnabled = true;

        internal bool IsAwake, HasStarted;

        public bool isActiveAndEnabled;

        public bool enabled
        {
            get => isEnabled;
            set
            {
                isEnabled = value;
                Refresh();
            }
        }

        bool IsOnActiveObject => Self && Self.gameObject.activeInHierarchy;

        /// <summary>Sends whichever of Awake, OnEnable and OnDisable is due.</summary>
        internal void Refresh()
        {
            if (IsOnActiveObject && !IsAwake)
            {
                IsAwake = true;
                Messages.Send(Self, "Awake");
            }
            if (!IsOnActiveObject)
                Coroutines.StopAll(Self);
            if (isActiveAndEnabled == (isEnabled && IsOnActiveObject))
                return;
            isActiveAndEnabled = !isActiveAndEnabled;
            if (isActiveAndEnabled)
                Behaviours.Enlist(this);
            Messages.Send(Self, isActiveAndEnabled ? "OnEnable" : "OnDisable");
            (Self as Canvas)?.Peer<NativeCanvas>().OnHierarchyChanged();
            (Self as CanvasGroup)?.Peer<NativeCanvasGroup>().OnChanged();
        }

        internal void Retire()
        {
            enabled = false;
            Coroutines.StopAll(Self);
            if (IsAwake)
                Messages.Send(Self, "OnDestroy");
        }
    }

    /// <summary>Sends the messages of each frame, in script execution order and without allocating.</summary>
    static class Behaviours
    {
        sealed class Listeners
        {
            readonly List<(NativeBehaviour behaviour, int order, Action handler)> all = new List<(NativeBehaviour, int, Action)>();
            readonly List<(NativeBehaviour behaviour, int order, Action handler)> sending = new List<(NativeBehaviour, int, Action)>();
            readonly string message;

            public Listeners(string message) => this.message = message;

            public void Add(NativeBehaviour behaviour)
            {
                if (!(Messages.Handler(behaviour.Self.GetType(), message) is MethodInfo method))
                    return;
                var order = OrderOf(behaviour);
                var handler = (Action)method.CreateDelegate(typeof(Action), behaviour.Self);
                all.Insert(all.FindLastIndex(each => each.order <= order) + 1, (behaviour, order, handler));
            }

            public void Send()
            {
                StartNew();
                all.RemoveAll(each => !each.behaviour.Self);
                sending.Clear();
                foreach (var listener in all)
                    sending.Add(listener);
                foreach (var (behaviour, _, handler) in sending)
                    if (behaviour.isActiveAndEnabled && behaviour.HasStarted)
                        Log.Guard(handler);
            }
        }

        static readonly Listeners fixedUpdate = new Listeners("FixedUpdate"), update = new Listeners("Update"), lateUpdate = new Listeners("LateUpdate");
        static readonly List<NativeBehaviour> unstarted = new List<NativeBehaviour>();

        public static void Enlist(NativeBehaviour behaviour)
        {
            if (!behaviour.HasStarted)
                unstarted.Add(behaviour);
        }

        public static void StartNew()
        {
            while (unstarted.Count > 0)
            {
                var batch = unstarted.OrderBy(OrderOf).ToList();
                unstarted.Clear();
                foreach (var behaviour in batch.Where(each => each.isActiveAndEnabled && !each.HasStarted))
                {
                    behaviour.HasStarted = true;
                    fixedUpdate.Add(behaviour);
                    update.Add(behaviour);
                    lateUpdate.Add(behaviour);
                    Messages.Send(behaviour.Self, "Start");
                }
            }
        }

        [Hook(Phase.FixedUpdate)]
        static void FixedUpdate() => fixedUpdate.Send();

        [Hook(Phase.Update)]
        static void Update() => update.Send();

        [Hook(Phase.LateUpdate)]
        static void LateUpdate() => lateUpdate.Send();

        // uGUI sets the order of its EventSystem in a .meta file, which a player's assemblies do not show.
        static int OrderOf(NativeBehaviour behaviour) =>
            behaviour.Self is UnityEngine.EventSystems.EventSystem ? -1000
            : behaviour.Self.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.order ?? 0;
    }

    /// <summary>Calls scripts' methods by name, as Unity does.</summary>
    static class Messages
    {
        static readonly Dictionary<(Type, string), MethodInfo> handlers = new Dictionary<(Type, string), MethodInfo>();

        public static MethodInfo Handler(Type type, string message)
        {
            if (type == null)
                return null;
            if (!handlers.TryGetValue((type, message), out var method))
                handlers[(type, message)] = method = type.GetMethods(Reflect.Instances | BindingFlags.DeclaredOnly)
                    .FirstOrDefault(each => each.Name == message && each.GetParameters().Length <= 1) ?? Handler(type.BaseType, message);
            return method;
        }

        public static void Send(Object target, string message, object value = null)
        {
            if (!(Handler(target.GetType(), message) is MethodInfo method))
                return;
            Log.Guard(() =>
            {
                var result = method.Invoke(target, method.GetParameters().Length == 0 ? null : new[] { value });
                if (result is System.Collections.IEnumerator routine && target is MonoBehaviour script)
                    script.StartCoroutine(routine);
            });
        }

        public static void Send(NativeGameObject target, string message, object value = null)
        {
            if (target.activeInHierarchy)
                foreach (var script in target.Components.OfType<MonoBehaviour>().ToList())
                    if (script && script.Peer<NativeBehaviour>().IsAwake)
                        Send(script, message, value);
        }

        public static void Broadcast(NativeGameObject target, string message, object value = null)
        {
            foreach (var node in target.Node.Subtree().ToList())
                Send(node.Owner, message, value);
        }

        public static void SendToAll(string message, object value = null)
        {
            foreach (var root in NativeTransform.Roots.ToList())
                Broadcast(root.Owner, message, value);
        }
    }
}
