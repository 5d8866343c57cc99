using System;
using System.Linq;
using UnityEngine.InputSystem;

namespace Playproof
{
    /// <summary>Playproof's own devices. They are known by name, because devices outlive a domain reload.</summary>
    static class VirtualDevices
    {
        const string Prefix = "Playproof";

        public static bool Includes(InputDevice device) => device.name.StartsWith(Prefix, StringComparison.Ordinal);

        public static TDevice Get<TDevice>() where TDevice : InputDevice =>
            InputSystem.devices.OfType<TDevice>().FirstOrDefault(Includes) ?? Add<TDevice>();

        public static void RemoveAll()
        {
            foreach (var device in InputSystem.devices.Where(Includes).ToList())
            {
                InputSystem.ResetDevice(device); // Cancels the actions that it holds: its queued release is lost.
                InputSystem.RemoveDevice(device);
            }
        }

        static TDevice Add<TDevice>() where TDevice : InputDevice
        {
            // A new device becomes current, and the game would see the pointer jump to a corner.
            var current = new InputDevice[] { Mouse.current, Pointer.current };
            var device = InputSystem.AddDevice<TDevice>(Prefix + typeof(TDevice).Name);
            foreach (var other in current) other?.MakeCurrent();
            return device;
        }
    }
}
