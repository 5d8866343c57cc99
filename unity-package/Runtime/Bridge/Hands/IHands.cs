using System.Collections;
using System.Collections.Generic;

namespace Playproof
{
    /// <summary>One way of getting input into a game. The lowest rank that takes a gesture performs it.</summary>
    interface IHands
    {
        int Rank { get; }

        /// <summary>The kinds of gesture that it can ever take.</summary>
        IEnumerable<string> Kinds { get; }

        /// <summary>Asked only about its own kinds. Throws <see cref="Refusal"/> if no other hands should try.</summary>
        bool Takes(Gesture gesture);

        /// <summary>
        /// A routine as for <see cref="Command"/>, which leaves nothing held however it ends. It may throw
        /// <see cref="Refusal"/> only while nothing has reached the game.
        /// </summary>
        IEnumerator Perform(Gesture gesture, Receipt receipt);

        /// <summary>The last client has left, or play is ending: remove whatever was added to the game.</summary>
        void Leave();
    }
}
