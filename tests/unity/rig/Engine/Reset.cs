namespace Rig
{
    /// <summary>Readies a running player for another test. Whatever keeps state between scenes has a Reset hook.</summary>
    static class Reset
    {
        [Poke("reset")]
        static void Run(string scene)
        {
            if (!NativeApplication.isFocused)
                NativeApplication.SetFocus(true);
            PlayerLoop.Run(Phase.Reset);
            (NativeApplication.runInBackground, NativeApplication.targetFrameRate) = (false, -1);
            (NativeTime.timeScale, NativeTime.captureDeltaTime) = (1, 0);
            Scenes.Request(scene);
        }
    }
}
