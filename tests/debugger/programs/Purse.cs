using System;

/// <summary>A shop with one button: each line of input buys something, and is answered with the gold left.</summary>
class Purse
{
    static int gold = 500;

    static void Main()
    {
        Console.WriteLine("ready");
        while (Console.ReadLine() != null)
        {
            Buy(50);
        }
    }

    static void Buy(int price)
    {
        var left = gold - price; // @buying
        gold = left; // @paying
        Console.WriteLine("gold " + gold);
    }
}
