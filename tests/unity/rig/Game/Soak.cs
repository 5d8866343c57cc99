using System;
using System.Collections.Generic;
using System.Linq;
using Playproof;
using Rig;
using UnityEngine;
using UnityEngine.EventSystems;
using UnityEngine.InputSystem;
using UnityEngine.UI;

namespace Game
{
    /// <summary>
    /// The soak benchmark's game, for a screen of 160 by 90: controls in the upper half, and devices below.
    /// It counts each effect, and keeps a ledger of what it saw that no restore rewinds.
    /// </summary>
    public class Soak : MonoBehaviour
    {
        static readonly string[] Effects = { "button", "field", "pad", "mouse", "touch", "key", "gamepad", "locked", "ticks" };
        static readonly List<string> ledger = new List<string>();
        static Soak current;

        public Dictionary<string, int> counts = Effects.ToDictionary(effect => effect, _ => 0);

        readonly InputActionMap actions = new InputActionMap();
        RectTransform button;
        Image swatch;

        [GameScene("Soak")]
        static void Build()
        {
            // Twenty times as fast as the clock.
            (Application.targetFrameRate, Time.captureDeltaTime) = (1000, 1f / 50);
            current = new GameObject("Soak").AddComponent<Soak>();
            current.BuildControls(Ui.Canvas());
            current.BindDevices();
            SaveHooks.Current = new SaveHooks(
                () => new Dictionary<string, int>(current.counts),
                saved => current.counts = new Dictionary<string, int>((Dictionary<string, int>)saved)) { Exact = true, Harmless = true };
        }

        /// <summary>Two lines: the counts, and what the game has seen since it was last asked.</summary>
        [Poke("soak-ledger")]
        static string TakeLedger()
        {
            var seen = string.Join(";", ledger);
            ledger.Clear();
            return string.Join(";", current.counts.Select(count => $"{count.Key} {count.Value}")) + "\n" + seen;
        }

        /// <summary>Bytes of the managed heap that are still reachable.</summary>
        [Poke("heap")]
        static long Heap()
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            return GC.GetTotalMemory(forceFullCollection: true);
        }

        void BuildControls(RectTransform canvas)
        {
            button = (RectTransform)Ui.Button(canvas, "Add", "Add", new Rect(0, 0, 20, 10)).transform;
            // Seen from its centre, since it moves after each click.
            button.Add<Gestures>().Ended = (from, to) => Note("button", Words(from - (Vector2)button.position, to - (Vector2)button.position));
            Ui.Button(canvas, "Dead", "Dead", new Rect(0, 12, 20, 10));
            Ui.Button(canvas, "Locked", "Locked", new Rect(22, 12, 20, 10), () => Note("locked"));
            Ui.Panel(canvas, "Glass", Color.clear, new Rect(22, 12, 20, 10));
            var field = Ui.InputField(canvas, "Name", new Rect(44, 12, 90, 10));
            field.onSubmit.AddListener(text =>
            {
                Note("field", text);
                field.text = "";
            });
            swatch = Ui.Panel(canvas, "Swatch", Color.black, new Rect(136, 0, 24, 22));
            Ui.Panel(canvas, "Pad", Color.blue, new Rect(0, 24, 160, 22)).Add<Gestures>().Ended = (from, to) => Note("pad", Words(from, to));
        }

        void BindDevices()
        {
            actions.AddAction("Key", InputActionType.Button, "<Keyboard>/space").performed += _ => Note("key");
            actions.AddAction("Gamepad", InputActionType.Button, "<Gamepad>/buttonSouth").performed += _ => Note("gamepad");
            BindPointer("mouse", "<Mouse>/leftButton");
            BindPointer("touch", "<Touchscreen>/press");
            actions.Enable();
        }

        void BindPointer(string effect, string path)
        {
            static Vector2 Place(InputAction.CallbackContext press) => ((UnityEngine.InputSystem.Pointer)press.control.device).position.ReadValue();
            var (action, from) = (actions.AddAction(effect, InputActionType.Button, path), Vector2.zero);
            action.performed += press => from = Place(press);
            action.canceled += release => Note(effect, Words(from, Place(release)));
        }

        void Update()
        {
            counts["ticks"]++;
            button.anchoredPosition = new Vector2(10 + counts["button"] * 37 % 110, -5);
            swatch.color = new Color32((byte)counts["button"], (byte)counts["key"], (byte)counts["pad"], 255);
        }

        void OnDestroy() => actions.Dispose();

        void Note(string effect, string detail = "")
        {
            counts[effect]++;
            ledger.Add($"{effect} {detail}".Trim());
            Debug.LogFormat(LogType.Log, LogOption.NoStacktrace, null, "Saw {0}", effect);
        }

        static string Words(Vector2 from, Vector2 to) => FormattableString.Invariant($"{from.x:R} {from.y:R} {to.x:R} {to.y:R}");

        /// <summary>Tells where a click or a drag began and ended.</summary>
        sealed class Gestures : MonoBehaviour, IPointerDownHandler, IPointerUpHandler, IDragHandler
        {
            public Action<Vector2, Vector2> Ended;
            Vector2 from;

            public void OnPointerDown(PointerEventData pointer) => from = pointer.position;
            public void OnPointerUp(PointerEventData pointer) => Ended(from, pointer.position);
            public void OnDrag(PointerEventData pointer) { }
        }
    }
}
