using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using UnityEngine;

namespace Rig
{
    static class PlayerLoop
    {
        static Action[][] hooks;

        static double FrameSeconds => 1.0 / (NativeApplication.targetFrameRate > 0 ? NativeApplication.targetFrameRate : 60);

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void Run()
        {
            Start();
            var due = NativeTime.realtimeSinceStartupAsDouble;
            while (!NativeApplication.IsQuitting)
            {
                Pokes.Answer();
                if (Application.isFocused || Application.runInBackground)
                    RunFrame();
                var now = NativeTime.realtimeSinceStartupAsDouble;
                due = Math.Max(due + FrameSeconds, now);
                Thread.Sleep(TimeSpan.FromSeconds(due - now));
            }
            NativeApplication.Shut();
        }

        public static void Run(Phase phase)
        {
            foreach (var hook in hooks[(int)phase])
                Log.Guard(hook);
        }

        static void Start()
        {
            var marked = Reflect.Marked<HookAttribute>(Program.Rig).OrderBy(hook => hook.mark.Order).ToLookup(hook => hook.mark.Phase);
            hooks = Enum.GetValues(typeof(Phase)).Cast<Phase>()
                .Select(phase => marked[phase].Select(hook => Reflect.ActionOf(hook.method)).ToArray()).ToArray();
            var initializers = Reflect.Marked<RuntimeInitializeOnLoadMethodAttribute>(Program.Scripts)
                .ToLookup(each => each.mark.loadType, each => Reflect.ActionOf(each.method));
            void Initialize(RuntimeInitializeLoadType stage) => initializers[stage].ToList().ForEach(Log.Guard);

            Scenes.Open(CommandLine.Value("-scene") ?? "Menu");
            Run(Phase.Start);
            Initialize(RuntimeInitializeLoadType.SubsystemRegistration);
            Initialize(RuntimeInitializeLoadType.AfterAssembliesLoaded);
            Initialize(RuntimeInitializeLoadType.BeforeSplashScreen);
            Initialize(RuntimeInitializeLoadType.BeforeSceneLoad);
            Scenes.Populate();
            Initialize(RuntimeInitializeLoadType.AfterSceneLoad);
        }

        static void RunFrame()
        {
            NativeTime.BeginFrame();
            Scenes.LoadRequested();
            Behaviours.StartNew();
            Run(Phase.Input);
            while (NativeTime.BeginFixedStep())
                Run(Phase.FixedUpdate);
            Run(Phase.Update);
            Run(Phase.Coroutines);
            Run(Phase.LateUpdate);
            Lifetime.DestroyDue();
            Run(Phase.Canvas);
            Run(Phase.EndOfFrame);
            Lifetime.DestroyDue();
        }
    }

    /// <summary>Brings the continuations of async methods back to the main thread.</summary>
    static class Tasks
    {
        static readonly Type Context = typeof(Application).Assembly.GetType("UnityEngine.UnitySynchronizationContext");
        static readonly Action execute = Reflect.ActionOf(Context.GetMethod("ExecuteTasks", Reflect.Statics));

        [Hook(Phase.Start)]
        static void Install() => Reflect.Call(Context, "InitializeSynchronizationContext");

        [Hook(Phase.Coroutines, Order = 1)]
        static void Continue() => execute();
    }
}
