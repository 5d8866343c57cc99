using System;

namespace Playproof
{
    /// <summary>A command cannot be done, and has changed nothing. The message names the cause and the fix.</summary>
    sealed class Refusal : Exception
    {
        public Refusal(string message) : base(message) { }
    }
}
