using System;
using System.Collections;

namespace Playproof
{
    /// <summary>Stops a command that counts on the game's frames once there are none. It would take the editor's updates for them.</summary>
    static class FrameGuard
    {
        public static Command Around(Command command) => call => Run(command, call);

        static IEnumerator Run(Command command, Call call)
        {
            using var routine = new Routine(command(call));
            while (routine.Advance())
            {
                yield return routine.Awaits;
                if (!PlaySession.IsLooping) throw new OperationCanceledException($"The game stopped part way. {Features.Host.Reason}");
            }
        }
    }
}
