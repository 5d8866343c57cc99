using Game;
using Rig;
using UnityEngine;
using UnityEngine.SceneManagement;

/// <summary>The Unity game that the manual's examples speak of.</summary>
public class Wallet : MonoBehaviour
{
    public int gold = 100;
}

static class Shop
{
    static Wallet wallet;

    [GameScene("Menu")]
    static void Build()
    {
        wallet = new GameObject("Player").AddComponent<Wallet>();
        var canvas = Ui.Canvas();
        Ui.Button(canvas, "Start", "Start Game", new Rect(200, 50, 240, 60), () => SceneManager.LoadScene("Castle"));
        Ui.Button(canvas, "Buy", "Buy", new Rect(200, 150, 240, 60), () => Buy(price: 25, count: 2));
        var greeting = Ui.Label(canvas, "Greeting", "", new Rect(200, 350, 240, 60));
        var field = Ui.InputField(canvas, "Password", new Rect(200, 250, 240, 60));
        field.placeholder = Ui.Label(field, "Placeholder", "Password");
        field.onSubmit.AddListener(_ => greeting.text = "Welcome");
    }

    [GameScene("Castle")]
    static void BuildCastle() { }

    static void Buy(int price, int count)
    {
#line 42
        wallet.gold -= price * count;
    }
}
