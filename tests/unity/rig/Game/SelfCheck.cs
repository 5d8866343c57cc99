using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Rig;
using TMPro;
using UnityEngine;
using UnityEngine.EventSystems;
using UnityEngine.UI;

namespace Game
{
    /// <summary>What the rig's own tests look at. None of it goes through the package.</summary>
    static class SelfCheck
    {
        static string stages = "";

        [GameScene("SelfCheck")]
        static void Build()
        {
            stages += "scene ";
            var canvas = Ui.Canvas();
            Ui.Toggle(canvas, "Toggle", "Music", new Rect(100, 100, 200, 40)).onValueChanged.AddListener(on => Debug.Log($"Toggle {on}"));
            Ui.Slider(canvas, "Slider", new Rect(100, 200, 200, 40)).onValueChanged.AddListener(value => Debug.Log($"Slider {value * 100:0}"));
            Ui.InputField(canvas, "Field", new Rect(100, 300, 200, 40));
            Ui.TmpInputField(canvas, "TmpField", new Rect(100, 400, 200, 40));
            var list = Ui.ScrollView(canvas, "List", new Rect(400, 100, 200, 100), contentHeight: 300);
            Ui.Panel(list.content, "Item", Color.green, new Rect(0, 50, 200, 100));
            var window = Ui.Panel(canvas, "Window", Color.white, new Rect(700, 100, 200, 100)).Add<Mask>();
            Ui.Panel(window, "View", Color.green, new Rect(0, 50, 200, 100));
        }

        [RuntimeInitializeOnLoadMethod]
        static void AfterSceneLoad() => stages += "after";

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.BeforeSceneLoad)]
        static void BeforeSceneLoad() => stages += "before ";

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void SubsystemRegistration() => stages += "subsystems ";

        [Poke("rig-stages")]
        static string Stages() => stages;

        [Poke("rig-lifecycle")]
        static void Live() => new GameObject("Diarist", typeof(Diarist));

        [Poke("rig-unbound")]
        static float CallUnbound() => AudioListener.volume;

        [Poke("rig-off-thread")]
        static int CallOffThread() => Task.Run(() => Time.frameCount).Result;

        [Poke("rig-transform")]
        static string PlaceChild()
        {
            var (parent, child) = (new GameObject().transform, new GameObject().transform);
            child.SetParent(parent);
            child.localPosition = Vector3.forward;
            (parent.position, parent.eulerAngles, parent.localScale) = (Vector3.up, new Vector3(0, 90, 0), Vector3.one * 2);
            return $"{Vector3Int.RoundToInt(child.position)} {Vector3Int.RoundToInt(parent.InverseTransformPoint(child.position))}";
        }

        /// <summary>Returns the name of what was hit.</summary>
        [Poke("rig-click")]
        static string Click(float x, float y)
        {
            var pointer = new PointerEventData(EventSystem.current) { position = new Vector2(x, Screen.height - y) };
            var hits = new List<RaycastResult>();
            EventSystem.current.RaycastAll(pointer, hits);
            var hit = hits.FirstOrDefault().gameObject;
            ExecuteEvents.ExecuteHierarchy(hit, pointer, ExecuteEvents.pointerDownHandler);
            ExecuteEvents.ExecuteHierarchy(hit, pointer, ExecuteEvents.pointerUpHandler);
            ExecuteEvents.ExecuteHierarchy(hit, pointer, ExecuteEvents.pointerClickHandler);
            return hit ? hit.name : "";
        }

        /// <summary>Returns the text of the selected field.</summary>
        [Poke("rig-type")]
        static string Type(char character)
        {
            var selected = EventSystem.current.currentSelectedGameObject;
            var keystroke = new Event { type = EventType.KeyDown, character = character };
            if (selected.TryGetComponent(out InputField field))
            {
                field.ProcessEvent(keystroke);
                field.ForceLabelUpdate();
                return field.isFocused ? field.text : "unfocused";
            }
            var tmpField = selected.GetComponent<TMP_InputField>();
            tmpField.ProcessEvent(keystroke);
            tmpField.ForceLabelUpdate();
            return tmpField.isFocused ? tmpField.text : "unfocused";
        }

        /// <summary>The colour at a point of a half-size capture, counted from the top left and not corrected for the flip.</summary>
        [Poke("rig-pixel")]
        static string Pixel(int x, int y)
        {
            var (width, height) = (Screen.width / 2, Screen.height / 2);
            var (full, half) = (RenderTexture.GetTemporary(Screen.width, Screen.height), RenderTexture.GetTemporary(width, height));
            var image = new Texture2D(width, height, TextureFormat.RGB24, false);
            ScreenCapture.CaptureScreenshotIntoRenderTexture(full);
            Graphics.Blit(full, half, Vector2.one, Vector2.zero);
            image.ReadPixels(new Rect(0, 0, width, height), 0, 0);
            return string.Join(" ", image.GetRawTextureData().Skip(((height - 1 - y) * width + x) * 3).Take(3));
        }

        class Diarist : MonoBehaviour
        {
            string diary = "Diary:";

            void Awake() => Note("Awake");
            void OnEnable() => Note("OnEnable");
            void Update() => Note("Update");
            void LateUpdate() => Note("LateUpdate");
            void OnDisable() => Note("OnDisable");
            void OnDestroy() => Debug.Log(diary + " OnDestroy.");

            IEnumerator Start()
            {
                Note("Start");
                yield return null;
                Note("null");
                yield return StartCoroutine(Finish());
            }

            IEnumerator Finish()
            {
                yield return new WaitForEndOfFrame();
                Note("EndOfFrame");
                Destroy(gameObject);
            }

            void Note(string word) => diary += " " + word;
        }

        [Poke("rig-wait-frozen")]
        static void WaitFrozen()
        {
            Time.timeScale = 0;
            new GameObject("Sleeper", typeof(Sleeper));
        }

        [Poke("rig-thaw")]
        static void Thaw() => Time.timeScale = 1;

        class Sleeper : MonoBehaviour
        {
            void Start()
            {
                StartCoroutine(Sleep(new WaitForSeconds(0.01f)));
                StartCoroutine(Sleep(new WaitForFixedUpdate()));
                StartCoroutine(Sleep(new WaitForSecondsRealtime(0.1f)));
            }

            static IEnumerator Sleep(object wait)
            {
                yield return wait;
                Debug.Log($"Woke from {wait.GetType().Name}.");
            }
        }
    }
}
