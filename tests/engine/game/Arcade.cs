using System;
using System.Collections;
using System.Threading;
using Rig;
using UnityEngine;
using UnityEngine.Events;
using UnityEngine.UI;
using static Game.Troubles;

namespace Game
{
    /// <summary>Menus for the explorer, with a bug of every kind unless the game is started with -repaired.</summary>
    class Arcade : MonoBehaviour
    {
        RectTransform canvas, page;
        Text clock, purse, toast;
        UnityAction back;
        int rows, coins, tickets;
        float toastEnds, nextSync = 25;

        [GameScene("Arcade")]
        static void BuildWhole() => Create().Lobby();

        /// <summary>Only the bugs that the package itself has to tell of.</summary>
        [GameScene("Booth")]
        static void BuildSmall() => Create().Booth();

        static Arcade Create()
        {
            var game = new GameObject("Arcade").AddComponent<Arcade>();
            game.canvas = Ui.Canvas();
            game.clock = Ui.Label(game.canvas, "Clock", "", new Rect(520, 0, 100, 25));
            game.purse = Ui.Label(game.canvas, "Purse", "", new Rect(400, 0, 100, 25));
            game.toast = Ui.Label(game.canvas, "Toast", "", new Rect(400, 400, 200, 25));
            return game;
        }

        void Update()
        {
            (clock.text, purse.text) = ($"{(int)Time.time / 60}:{(int)Time.time % 60:00}", $"Coins: {coins}");
            if (Time.time > toastEnds) toast.text = "";
            if (Input.GetKeyDown(KeyCode.Escape)) back?.Invoke();
            if (Time.time < nextSync) return;
            nextSync += 25;
            throw new TimeoutException("The high scores could not be fetched.");
        }

        void Lobby()
        {
            Open("Lobby", null);
            Add("Games", Games);
            Add("Prizes", Prizes);
            Add("Options", Options);
            Add("Credits", () => StartCoroutine(Fade(Credits)));
            Add("Tournament", null).interactable = false;
            Add("Visit our website", null);
            Add("Quit", () => Ask("Leave the arcade?", Application.Quit, Color.black * 0.5f));
        }

        void Games()
        {
            Open("Games", Lobby);
            Add("Pinball", Pinball);
            Add("Racing", Racing);
            Add("Maze", Maze);
        }

        void Pinball()
        {
            Open("Pinball", Games);
            Add("Launch ball", () => coins += 10);
            Add("Tilt", Bug(() => throw new InvalidOperationException("The table fell over.")));
            Add("High scores", Scores);
        }

        void Scores()
        {
            Open("High scores", Pinball);
            for (var i = 0; i <= coins / 10 % 4; i++) Ui.Label(page, "Row", $"ACE_PILOT {900 - i}", Next());
            Add("Clear", Bug(Nothing));
        }

        void Racing()
        {
            Open("Racing", Games);
            Add("Honk", () => tickets++);
            Add("Turbo", Bug(Abort));
            Add("Garage", Garage);
        }

        void Garage()
        {
            Open("Garage", Racing);
            Add("Repaint", Bug(() => Thread.Sleep(Timeout.Infinite)));
        }

        void Maze()
        {
            Open("Maze", Repaired ? Games : (UnityAction)null);
            Ui.Label(page, "Story", "Walls on every side.", Next());
        }

        void Prizes()
        {
            Open("Prizes", Lobby);
            Add("Back room", BackRoom).interactable = coins >= 60;
            AddCovered("Teddy bear");
            Add("Coin pack $1.99", null);
        }

        void BackRoom()
        {
            Open("Back room", Prizes);
            Ui.Label(page, "Greeting", Repaired ? "Come in." : "backroom.greeting.text", Next());
        }

        void Options()
        {
            Open("Options", Lobby);
            Ui.Toggle(page, "Music", "Music", Next());
            Ui.Slider(page, "Volume", Next());
            Ui.InputField(page, "Nickname", Next());
            Add("Reset", () => Ask("Reset everything?", () => Say("All is reset"), Color.clear));
            Add("Help", Help);
        }

        void Help()
        {
            Open("Help", Options);
            AddCutOff();
        }

        void Credits()
        {
            Open("Credits", Lobby);
            Ui.Label(page, "Version", "v1.2.3", Next());
        }

        void Booth()
        {
            Open("Booth", null);
            nextSync = float.MaxValue;
            AddCovered("Smile");
            AddCutOff();
            Add("Print", Bug(Nothing));
            Add("Flash", () => tickets++);
            Add("Erase", () => Ask("Erase the photo?", () => Say("Erased"), Color.clear));
            Ui.Button(page, "Zoom", "Zoom", new Rect(480, 200, 60, 30), () => tickets++); // Under the question's margin.
        }

        void Open(string title, UnityAction goBack)
        {
            if (page != null) DestroyImmediate(page.gameObject);
            (page, rows, back) = (Ui.Box(canvas, "Page"), 0, goBack);
            Ui.Label(page, "Title", title, Next());
            if (goBack != null) Ui.Button(page, "Back", "Back", new Rect(20, 400, 200, 30), goBack);
        }

        Rect Next() => new Rect(20, 30 + 40 * rows++, 240, 30);

        Button Add(string text, UnityAction act) => Ui.Button(page, text, text, Next(), act);

        void AddCovered(string text)
        {
            var area = Next();
            Ui.Button(page, text, text, area, () => Say("Thank you"));
            Ui.Panel(page, "Glow", Color.clear, area).raycastTarget = !Repaired;
        }

        void AddCutOff() =>
            Ui.Label(page, "Advice", "Insert a coin and press any button to begin", new Rect(300, 100, Repaired ? 320 : 110, 20));

        void Ask(string question, UnityAction yes, Color shade)
        {
            var dialog = Ui.Panel(page, "Dialog", shade);
            Ui.Label(dialog, "Question", question, new Rect(300, 200, 240, 30));
            Ui.Button(dialog, "Yes", "Yes", new Rect(300, 240, 100, 30), () => { Destroy(dialog.gameObject); yes(); });
            Ui.Button(dialog, "No", "No", new Rect(420, 240, 100, 30), () => Destroy(dialog.gameObject));
        }

        IEnumerator Fade(Action open)
        {
            var curtain = Ui.Panel(canvas, "Curtain", Color.clear);
            for (var time = 0f; time < 4; time += Time.deltaTime)
            {
                curtain.color = new Color(0, 0, 0, time / 4);
                yield return null;
            }
            open();
            Destroy(curtain.gameObject);
        }

        void Say(string text) => (toast.text, toastEnds) = (text, Time.time + 1.5f);

        UnityAction Bug(UnityAction bug) => Repaired ? () => Say("Done") : bug;

        static void Nothing() { }
    }
}
