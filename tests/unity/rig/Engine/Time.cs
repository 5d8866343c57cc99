using System;
using System.Diagnostics;
using UnityEngine;

namespace Rig
{
    [Native(typeof(Time), MainThreadOnly = true)]
    static class NativeTime
    {
        static readonly Stopwatch clock = Stopwatch.StartNew();
        static double frameTime;
        static float frameDelta;

        public static int frameCount;
        public static float timeScale = 1;
        public static float fixedDeltaTime = 0.02f;
        public static float maximumDeltaTime = 1f / 3;
        public static float captureDeltaTime;
        public static float unscaledDeltaTime;
        public static double unscaledTimeAsDouble;
        public static double fixedTimeAsDouble;
        public static bool inFixedTimeStep;

        internal static double LevelLoadedAt;

        public static double timeAsDouble => inFixedTimeStep ? fixedTimeAsDouble : frameTime;
        public static double realtimeSinceStartupAsDouble => clock.Elapsed.TotalSeconds;
        public static float time => (float)timeAsDouble;
        public static float deltaTime => inFixedTimeStep ? fixedDeltaTime : frameDelta;
        public static float smoothDeltaTime => frameDelta;
        public static float fixedTime => (float)fixedTimeAsDouble;
        public static float unscaledTime => (float)unscaledTimeAsDouble;
        public static float fixedUnscaledTime => unscaledTime;
        public static float realtimeSinceStartup => (float)realtimeSinceStartupAsDouble;
        public static float timeSinceLevelLoad => (float)(timeAsDouble - LevelLoadedAt);
        public static int renderedFrameCount => frameCount;

        /// <summary>A change of time scale shows from the next frame, as in Unity.</summary>
        internal static void BeginFrame()
        {
            var now = realtimeSinceStartupAsDouble;
            unscaledDeltaTime = frameCount++ == 0 ? fixedDeltaTime : (float)(now - unscaledTimeAsDouble);
            unscaledTimeAsDouble = now;
            frameDelta = (captureDeltaTime > 0 ? captureDeltaTime : Math.Min(unscaledDeltaTime, maximumDeltaTime)) * timeScale;
            frameTime += frameDelta;
        }

        internal static bool BeginFixedStep()
        {
            inFixedTimeStep = fixedTimeAsDouble + fixedDeltaTime <= frameTime;
            if (inFixedTimeStep)
                fixedTimeAsDouble += fixedDeltaTime;
            return inFixedTimeStep;
        }
    }
}
