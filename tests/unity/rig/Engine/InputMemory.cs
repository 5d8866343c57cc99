using System;
using System.Runtime.InteropServices;
using Unity.Collections.LowLevel.Unsafe;

namespace Rig
{
    /// <summary>Unmanaged memory, in which the Input System keeps all its state.</summary>
    [Native(typeof(UnsafeUtility), Ignored = "LeakRecord LeakErase")]
    static unsafe class NativeMemory
    {
        public static void* Malloc(long size) => (void*)Marshal.AllocHGlobal((IntPtr)size);
        public static void* MallocTracked(long size) => Malloc(size);
        public static void Free(void* memory) => Marshal.FreeHGlobal((IntPtr)memory);
        public static void FreeTracked(void* memory) => Free(memory);

        public static void MemCpy(void* destination, void* source, long size) => MemMove(destination, source, size);

        [DllImport("libc", EntryPoint = "memmove")]
        public static extern void MemMove(void* destination, void* source, long size);

        public static void MemSet(void* destination, byte value, long size) => new Span<byte>(destination, (int)size).Fill(value);

        [DllImport("libc", EntryPoint = "memcmp")]
        public static extern int MemCmp(void* left, void* right, long size);

        public static int SizeOf(Type type) => Marshal.SizeOf(type);
    }
}
