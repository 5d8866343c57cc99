using UnityEngine;
using UnityEngine.EventSystems;
using UnityEngine.UI;

/// <summary>Builds the screen that self-check.yaml plays. Add it to an empty GameObject in a new scene.</summary>
public sealed class PlayproofSelfCheck : MonoBehaviour
{
#if UNITY_2022_2_OR_NEWER
    const string BuiltInFont = "LegacyRuntime.ttf";
#else
    const string BuiltInFont = "Arial.ttf";
#endif

    public static int Coins { get; private set; }

    void Start()
    {
        Coins = 0;
        if (EventSystem.current == null) AddEventSystem();
        var canvas = new GameObject("Canvas", typeof(Canvas), typeof(GraphicRaycaster)).GetComponent<Canvas>();
        canvas.renderMode = RenderMode.ScreenSpaceOverlay;

        var status = AddLabel(AddPanel(canvas, "Status", 105, Color.white), "Ready");
        AddButton(canvas, "Collect", 35).onClick.AddListener(() => status.text = $"Coins: {++Coins}");
        AddButton(canvas, "Broken", -35);
        AddButton(canvas, "Covered", -105).onClick.AddListener(() => Coins = -1);
        AddPanel(canvas, "Invisible Cover", -105, Color.clear);
    }

    static void AddEventSystem()
    {
        var system = new GameObject("EventSystem", typeof(EventSystem));
#if ENABLE_LEGACY_INPUT_MANAGER
        system.AddComponent<StandaloneInputModule>();
#else
        system.AddComponent<UnityEngine.InputSystem.UI.InputSystemUIInputModule>();
#endif
    }

    static Button AddButton(Component parent, string text, float y)
    {
        var panel = AddPanel(parent, text, y, new Color(1, 0.8f, 0.2f));
        AddLabel(panel, text);
        return panel.gameObject.AddComponent<Button>();
    }

    static Image AddPanel(Component parent, string name, float y, Color color)
    {
        var panel = AddBox(parent, name, y).AddComponent<Image>();
        panel.color = color;
        return panel;
    }

    static Text AddLabel(Component parent, string text)
    {
        var label = AddBox(parent, "Label", 0).AddComponent<Text>();
        label.font = Resources.GetBuiltinResource<Font>(BuiltInFont);
        (label.text, label.fontSize, label.color, label.alignment) = (text, 32, Color.black, TextAnchor.MiddleCenter);
        return label;
    }

    static GameObject AddBox(Component parent, string name, float y)
    {
        var box = new GameObject(name).AddComponent<RectTransform>();
        box.SetParent(parent.transform, false);
        (box.sizeDelta, box.anchoredPosition) = (new Vector2(280, 60), new Vector2(0, y));
        return box.gameObject;
    }
}
