using System.Collections.Generic;
using Playproof;
using UnityEngine;

namespace Game
{
    /// <summary>A character that takes its input through hooks, and writes down each call.</summary>
    public class LegacyHero : MonoBehaviour
    {
        public readonly List<string> calls = new List<string>();
        public readonly List<KeyCode> held = new List<KeyCode>();
        public Vector2 looked, scrolled;

        Vector2 pointer;

        void Awake() => InputHooks.Current = new InputHooks
        {
            Key = OnKey,
            Point = point => pointer = point,
            Button = (button, down) => calls.Add($"{button} {(down ? "down" : "up")} at {pointer.x}"),
            Look = distance => looked += distance,
            Scroll = notches => scrolled += notches,
        };

        void Update()
        {
            if (held.Contains(KeyCode.W)) transform.position += Vector3.forward * Time.deltaTime;
        }

        void OnKey(KeyCode key, bool down)
        {
            calls.Add($"{key} {(down ? "down" : "up")}");
            if (down) held.Add(key);
            else held.Remove(key);
        }
    }
}
