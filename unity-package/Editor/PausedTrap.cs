using UnityEditor;

namespace Playproof
{
    sealed class PausedTrap : ITrap
    {
        public string Name => "editor_paused";
        public string Detail => "The editor is paused, by its Pause button or by Error Pause, so the game takes no input.";
        public bool IsSet => EditorApplication.isPlaying && EditorApplication.isPaused;

        public void Fix() => EditorApplication.isPaused = false;

        public void Undo()
        {
            // A pause ends with its play session. Put back any later, it would hold up the next one.
            if (EditorApplication.isPlaying && !PlaySession.IsChanging) EditorApplication.isPaused = true;
        }
    }
}
