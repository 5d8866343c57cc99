namespace Playproof
{
    /// <summary>A setting that silently stops input or frames. Every fix is undone when the last client leaves.</summary>
    interface ITrap
    {
        string Name { get; }

        /// <summary>What it does to the game, in a sentence.</summary>
        string Detail { get; }

        bool IsSet { get; }

        /// <summary>May be called again before <see cref="Undo"/>, if the game sets the trap anew.</summary>
        void Fix();

        /// <summary>Puts back what the first <see cref="Fix"/> found. Called only after one.</summary>
        void Undo();
    }
}
