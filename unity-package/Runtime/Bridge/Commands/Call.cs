using System;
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

        /// <summary>Set by a socket's thread, so that it counts even while the main thread is held up.</summary>
        public volatile bool IsCancelled;

        public string Id { get; }

        public JsonObject Args { get; }

        /// <summary>Written out on another thread, so it must hold nothing that the game still uses.</summary>
        public JsonObject Result { get; set; } = new JsonObject();

        public byte[] Body { get; set; }

        /// <summary>Whether it is running right after a frame was drawn, rather than in the middle of one.</summary>
        public bool AtEndOfFrame { get; set; }

        public Connection Client { get; }

        /// <summary>If set, a command that is stopped or throws is told why, and answers with its result all the same.</summary>
        public Action<string> WhenStopped { get; set; }

        readonly int halts;

        public Call(string id, JsonObject args, Connection client) => (Id, Args, Client, halts) = (id, args, client, client.Halts);

        /// <summary>Whether its client has taken it back, because the game hung or a debugger stopped it. For the main thread only.</summary>
        public bool IsWithdrawn()
        {
            Client.WaitUntilRead();
            return Client.Halts != halts;
        }
    }
}
