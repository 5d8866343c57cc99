using UnityEngine.InputSystem;

namespace Playproof
{
    /// <summary>Counts the actions that a person's own devices fire, so that no step takes the credit for them.</summary>
    static class OutsideInput
    {
        public static void Watch()
        {
            InputSystem.onActionChange -= Count;
            InputSystem.onActionChange += Count;
        }

        static void Count(object subject, InputActionChange change)
        {
            if (change != InputActionChange.ActionPerformed) return;
            var control = (subject as InputAction)?.activeControl;
            // Merely pointing is left out, or nobody could touch their mouse during a step.
            if (control != null && control.device.native && control != (control.device as Pointer)?.position)
                Features.OutsideInputs++;
        }
    }
}
