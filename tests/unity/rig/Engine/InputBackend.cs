using System;
using System.Runtime.InteropServices;
using UnityEngine.InputSystem.LowLevel;

namespace Rig
{
    /// <summary>The Input System's native side: one keyboard, one mouse, and the queue of their events.</summary>
    [Native(TypeName, Ignored = "hasDeviceDiscoveredCallback SetPollingFrequency allowInputDeviceCreationFromEvents")]
    static unsafe class NativeInput
    {
        const string TypeName = "UnityEngineInternal.Input.NativeInputSystem";
        const int Capacity = 1 << 20;

        [StructLayout(LayoutKind.Sequential, Pack = 1)]
        struct Events
        {
            public byte* Data;
            public int Count, Size, Capacity;

            public static Events Allocate() => new Events { Data = (byte*)Marshal.AllocHGlobal(NativeInput.Capacity), Capacity = NativeInput.Capacity };

            /// <summary>Each event starts at a multiple of four bytes.</summary>
            public void Append(void* events, int count, int size)
            {
                var start = (Size + 3) & ~3;
                Buffer.MemoryCopy(events, Data + start, Capacity - start, size);
                (Count, Size) = (Count + count, start + size);
            }
        }

        delegate void Question(int updateType, out bool answer);

        static readonly Type Callbacks = Type.GetType(TypeName + ", UnityEngine.InputModule");
        static readonly Question shouldRun = Callback<Question>("ShouldRunUpdate");
        static readonly Action<int> beforeUpdate = Callback<Action<int>>("NotifyBeforeUpdate");
        static readonly Action<int, IntPtr> update = Callback<Action<int, IntPtr>>("NotifyUpdate");

        // Apart, because events may be queued while others are being processed.
        static Events queued = Events.Allocate(), due = Events.Allocate();
        static int lastDeviceId, lastEventId;
        static bool isPluggedIn;

        public static bool normalizeScrollWheelDelta;

        public static double currentTime => NativeTime.realtimeSinceStartupAsDouble;
        public static double currentTimeOffsetToRealtimeSinceStartup => 0;

        public static int AllocateDeviceId() => ++lastDeviceId;
        public static float GetScrollWheelDeltaPerTick() => 1;

        /// <summary>No device answers any command.</summary>
        public static long IOCTL() => InputDeviceCommand.GenericFailure;

        public static void QueueInputEvent(IntPtr address)
        {
            var input = (InputEvent*)address;
            input->eventId = ++lastEventId;
            queued.Append(input, 1, (int)input->sizeInBytes);
        }

        public static void Update(int updateType)
        {
            if (!isPluggedIn)
                PlugIn();
            shouldRun(updateType, out var runs);
            if (!runs)
                return;
            beforeUpdate(updateType);
            due.Append(queued.Data, queued.Count, queued.Size);
            (queued.Count, queued.Size) = (0, 0);
            var left = due;
            update(updateType, (IntPtr)(&left));
            (due.Count, due.Size) = (0, 0);
            due.Append(left.Data, left.Count, left.Size);
        }

        [Hook(Phase.FixedUpdate, Order = -100)]
        static void BeforeFixedUpdate() => Update((int)InputUpdateType.Fixed);

        [Hook(Phase.Update, Order = -100)]
        static void BeforeUpdate() => Update((int)InputUpdateType.Dynamic);

        static void PlugIn()
        {
            isPluggedIn = true;
            foreach (var kind in new[] { "Keyboard", "Mouse" })
                Reflect.Call(Callbacks, "NotifyDeviceDiscovered", AllocateDeviceId(), $"{{\"interface\": \"Rig\", \"type\": \"{kind}\"}}");
        }

        static T Callback<T>(string name) where T : Delegate => (T)Callbacks.GetMethod(name, Reflect.Statics).CreateDelegate(typeof(T));
    }

    /// <summary>A development player offers its input to a connected editor. There never is one.</summary>
    [Native("UnityEngine.PlayerConnectionInternal", Ignored = "*")]
    static class NoEditorConnection { }
}
