namespace Playproof
{
    /// <summary>What became of a gesture.</summary>
    sealed class Receipt
    {
        /// <summary>
        /// "delivered": it was seen to reach its target. "sent": it went out unseen. "missed": it landed on
        /// something other than its control. "dropped": it did not arrive and never will, so it may be repeated.
        /// "unknown": some of it may have arrived.
        /// </summary>
        public string Outcome = "sent";

        public string Detail = "";

        /// <summary>What was under the pointer.</summary>
        public string Hit;

        /// <summary>Whatever else is known: what handled it, the actions that fired.</summary>
        public JsonObject Extra { get; } = new JsonObject();
    }
}
