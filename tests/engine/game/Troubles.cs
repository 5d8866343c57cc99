using System;
using System.Globalization;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using Rig;
using UnityEngine;

namespace Game
{
    /// <summary>Ways in which a game hangs or dies.</summary>
    class Troubles : MonoBehaviour
    {
        /// <summary>A game with planted bugs was started without them.</summary>
        public static readonly bool Repaired = Environment.GetCommandLineArgs().Contains("-repaired");

        TimeSpan stall;

        [GameScene("Troubles")]
        static void Build()
        {
            var canvas = Ui.Canvas();
            Ui.Button(canvas, "Crash", "Crash", new Rect(200, 50, 240, 60), Abort);
            Ui.Button(canvas, "Quit", "Quit", new Rect(200, 150, 240, 60), Application.Quit);
            Ui.Button(canvas, "Throw", "Throw", new Rect(200, 350, 240, 60), () => throw new InvalidOperationException("Broken"));
            Ui.Button(canvas, "Hang", "Hang", new Rect(200, 250, 240, 60), () => Thread.Sleep(Timeout.Infinite));
        }

        [DllImport("libc", EntryPoint = "abort")]
        public static extern void Abort();

        /// <summary>Answers first, then hangs the game.</summary>
        [Poke("stall")]
        static void Stall(float seconds) => new GameObject("Stall").AddComponent<Troubles>().stall = TimeSpan.FromSeconds(seconds);

        void Start() => Thread.Sleep(stall);

        [Poke("mute-log")]
        static void MuteLog() => (Debug.unityLogger.logEnabled, Debug.unityLogger.filterLogType) = (false, LogType.Exception);

        [Poke("logger")]
        static string Logger() => $"{Debug.unityLogger.logEnabled} {Debug.unityLogger.filterLogType}";

        [Poke("deactivate-all")]
        static void DeactivateAll()
        {
            foreach (var each in Resources.FindObjectsOfTypeAll<GameObject>())
                if (each.transform.parent == null && !each.GetComponent<Director>()) each.SetActive(false);
        }

        [Poke("culture")]
        static void Culture(string name) => CultureInfo.DefaultThreadCurrentCulture = new CultureInfo(name);
    }
}
