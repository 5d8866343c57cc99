using System.Collections;
using System.Threading;
using Rig;
using UnityEngine;
using UnityEngine.Events;
using UnityEngine.UI;
using static Game.Troubles;

namespace Game
{
    /// <summary>A phone game for the explorer: tabs, lists and a battle, with a bug of every kind unless it is started with -repaired.</summary>
    class Inn : MonoBehaviour
    {
        static readonly string[] Names = { "Astrid", "Borin", "Cass", "Dunn", "Elka", "Fenn" };
        static readonly string[] Tips = { "Rested heroes hit harder.", "The market restocks at dawn.", "Wolves fear fire." };

        RectTransform canvas, hud, page, popup;
        Text purse, tip;
        int rows, gold = 100, potions;
        bool hasWon;
        string sword = Repaired ? "Old sword" : null;

        [GameScene("Inn")]
        static void Build() => new GameObject("Inn").AddComponent<Inn>();

        IEnumerator Start()
        {
            canvas = Ui.Canvas();
            hud = Ui.Box(canvas, "Hud");
            purse = Ui.Label(hud, "Gold", "", new Rect(400, 0, 120, 25));
            Ui.Button(hud, "GearButton", "", new Rect(580, 0, 40, 40), Settings);
            foreach (var tab in new UnityAction[] { Tavern, Heroes, Market, Quests })
                Ui.Button(hud, "Tab" + tab.Method.Name, tab.Method.Name, new Rect(150 * rows++, 430, 140, 40), tab);
            Open("Crooked Lantern Games", hasTabs: false);
            yield return new WaitForSeconds(2);
            Open("The Wayward Inn", hasTabs: false);
            Ui.Button(page, "StartArea", "Tap to start", new Rect(0, 100, 640, 380), Welcome);
            for (;; gold++) yield return new WaitForSeconds(3);
        }

        void Update()
        {
            purse.text = $"{gold} gold";
            if (tip) tip.text = Tips[(int)Time.time / 7 % Tips.Length];
        }

        void Welcome()
        {
            Tavern();
            Popup("Daily reward");
            Add(popup, "Claim", () => { gold += 50; Destroy(popup.gameObject); });
        }

        void Tavern()
        {
            Open("The common room");
            tip = Ui.Label(page, "Tip", "", Next());
            Add(page, "Mail", Mail);
        }

        void Mail()
        {
            Popup("Mailbox");
            var letters = Ui.Label(popup, "Count", "2 letters", Next());
            var area = Next();
            Ui.Button(popup, "ClaimAll", "Claim all", area, () => letters.text = "No letters");
            var tooltip = Ui.Panel(popup, "Tooltip", Color.black, area).Add<CanvasGroup>();
            (tooltip.alpha, tooltip.blocksRaycasts) = (0, !Repaired);
            AddClose();
        }

        void Heroes()
        {
            Open("Your heroes");
            var list = Ui.ScrollView(page, "List", new Rect(20, 80, 300, 160), 50 * Names.Length).content;
            foreach (var hero in Names)
                Ui.Button(list, "HeroCard(Clone)", hero, new Rect(0, 50 * list.childCount, 300, 45), () => Hero(hero));
        }

        void Hero(string hero)
        {
            Popup("Hero");
            Ui.Label(popup, "Name", hero, Next());
            Add(popup, "Equipment", () => Equipment(hero));
            AddClose();
        }

        void Equipment(string hero)
        {
            Popup("Equipment");
            var slot = Ui.Label(popup, "Slot", "A blade", Next());
            Add(popup, "Inspect", () => slot.text = sword.ToUpper());
            Add(popup, "Back", () => Hero(hero));
        }

        void Market()
        {
            Open("Market square");
            var stock = Ui.Label(page, "Stock", $"Potions: {potions}", Next());
            Add(page, "Potion, 5 gold", () => { gold -= 5; stock.text = $"Potions: {++potions}"; });
            Add(page, "Sell all", Repaired ? () => stock.text = $"Sold {potions}" : (UnityAction)null);
            Add(page, "Chest of gems $4.99", null);
        }

        void Quests()
        {
            Open("Quest board");
            Add(page, "Forest", () => StartCoroutine(Battle()));
            Add(page, "Crypt", Crypt).interactable = hasWon;
        }

        IEnumerator Battle()
        {
            Open("", hasTabs: false);
            var progress = Ui.Label(page, "Progress", "", Next());
            for (var share = 0; share < 100; share += 10)
            {
                progress.text = $"Loading {share}%";
                yield return new WaitForSeconds(0.5f);
            }
            Open("A wolf appears", hasTabs: false);
            var health = 50;
            var bar = Ui.Label(page, "Health", "Wolf HP 50", Next());
            Add(page, "Attack", () => { bar.text = $"Wolf HP {health -= 10}"; if (health == 0) Victory(); });
            Add(page, "Taunt", () => { if (!Repaired) Thread.Sleep(Timeout.Infinite); bar.text = "The wolf growls"; });
            Add(page, "Flee", Quests);
        }

        void Victory()
        {
            hasWon = true;
            Open("Victory", hasTabs: false);
            Ui.Label(page, "Loot", "You found a pelt and a key to the crypt", new Rect(20, 300, Repaired ? 320 : 110, 20));
            Add(page, "Continue", Tavern);
        }

        void Crypt()
        {
            Open("Among the tombs", hasTabs: Repaired);
            Ui.Label(page, "Story", "The door falls shut behind you.", Next());
        }

        void Settings()
        {
            Popup("Settings");
            Ui.Toggle(popup, "Notifications", "Notifications", Next());
            var state = Ui.Label(popup, "State", "Not saved", Next());
            Add(popup, "Cloud save", () => StartCoroutine(Upload(state)));
            Add(popup, "Delete account", null);
            Add(popup, "About", About);
            AddClose();
        }

        IEnumerator Upload(Text state)
        {
            state.text = "Saving…";
            yield return new WaitForSeconds(2);
            if (!Repaired) Abort();
            if (state) state.text = "Saved";
        }

        void About()
        {
            Popup("About us");
            Ui.Label(popup, "Body", Repaired ? "Made by candlelight." : "ABOUT_BODY_TEXT", Next());
            Add(popup, "Back", Settings);
        }

        void Open(string title, bool hasTabs = true)
        {
            if (page) DestroyImmediate(page.gameObject);
            hud.gameObject.SetActive(hasTabs);
            (page, rows) = (Ui.Box(canvas, "Panel"), 0);
            Ui.Label(page, "Header", title, Next());
        }

        void Popup(string title)
        {
            if (popup) DestroyImmediate(popup.gameObject);
            (popup, rows) = (Ui.Panel(canvas, "Popup", Color.black * 0.8f).rectTransform, 0);
            Ui.Label(popup, "Header", title, Next());
        }

        Rect Next() => new Rect(20, 30 + 40 * rows++, 240, 30);

        Button Add(Component parent, string text, UnityAction act) => Ui.Button(parent, "Btn" + text, text, Next(), act);

        void AddClose() => Ui.Button(popup, "CloseButton", "X", new Rect(500, 60, 30, 30), () => Destroy(popup.gameObject));
    }
}
