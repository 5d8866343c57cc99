using System.Collections;

namespace Playproof
{
    /// <summary>
    /// Runs on the main thread, late in the frame. It may yield null for the next frame,
    /// <see cref="Call.EndOfFrame"/>, or another routine. If its client goes away or its deadline passes it is
    /// disposed, so <c>finally</c> blocks are the place to let go of things.
    /// </summary>
    delegate IEnumerator Command(Call call);

    /// <summary>One request, and its answer so far.</summary>
    sealed class Call
    {
        /// <summary>Yield this to go on once the frame is drawn, or next frame if it never is.</summary>
        public static readonly object EndOfFrame = new object();

        public JsonObject Args { get; }

        /// <summary>Written out on another thread, so it must hold nothing that the game still uses.</summary>
        public JsonObject Result { get; } = new JsonObject();

        public byte[] Body { get; set; }

        /// <summary>Whether it is running right after a frame was drawn, rather than in the middle of one.</summary>
        public bool AtEndOfFrame { get; set; }

        public Connection Client { get; }

        public Call(JsonObject args, Connection client) => (Args, Client) = (args, client);
    }
}
