using System;
using System.Collections;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

// Each line of input names a scene to play, and "done" is printed after it.
class Flow
{
    static int Gold { get; set; }
    static int Doubled
    {
        get { return Gold * 2; } // @getter
    }

    static int Hang()
    {
        Console.WriteLine("hanging");
        while (true) Thread.Sleep(5);
    }

    static void Main()
    {
        Thread.CurrentThread.Name = "Main";
        Console.WriteLine("ready"); // @start
        for (string scene; (scene = Console.ReadLine()) != null;)
        {
            UnityEngine.Engine.Call(() => Play(scene));
            Console.WriteLine("done " + scene);
        }
    }

    static void Play(string scene)
    {
        switch (scene)
        {
            case "count": Count(); break;
            case "shapes": Shapes(); break;
            case "steps": Steps(); break;
            case "coroutines": UnityEngine.Engine.Run(Patrol("first"), Patrol("second")); break;
            case "async": Task.WaitAll(Load("slow", 60), Load("fast", 1)); break;
            case "throw": Throw(); break;
            case "deep": Deep(40); break;
            case "crowd": Parallel.For(0, 4, each => Count()); break;
            case "busy": Busy(); break;
            case "worker": RunThread(AwaitInput); break;
            case "fatal": RunThread(Throw); break;
            case "break": System.Diagnostics.Debugger.Break(); break;
        }
    }

    static void Busy()
    {
        var input = Task.Run(() => Console.ReadLine());
        while (!input.IsCompleted) Count();
    }

    // The thread speaks for itself: Start returns before the debugger agent knows of it.
    static void AwaitInput()
    {
        Console.WriteLine("started");
        Console.ReadLine();
    }

    static void RunThread(ThreadStart work)
    {
        var thread = new Thread(work) { Name = "Worker" };
        thread.Start();
        thread.Join();
    }

    // @between
    static void Count() // @header
    {
        string nothing = null;
        for (int i = 1; i <= 6; i++)
        { // @body
            // @comment
            Gold = Add(i, // @count
                nothing == null ? 1 : 2); // @continued
        }
    }

    static int Add(int a, int b)
    { // @add
        return a + b;
    }

    static void Shapes()
    {
        int captured = 1;
        Action act = () =>
        {
            // @in-lambda
            captured++; // @lambda
        };
        act();
        Echo(1);
        Echo("text");
        new Box<int>().Put(1);
        new Box<string>().Put("text");
    }

    static T Echo<T>(T value)
    {
        return value; // @generic
    }

    class Box<T>
    {
        public void Put(T value)
        {
            GC.KeepAlive(value); // @box
        }
    }

    static void Steps()
    {
        Gold = Gold + 1; // @automatic
        var text = new List<int> { 3, 1 }.ToArray().ToString(); // @library
        int sum = Add(1, 2); // @call
        sum += Doubled; // @property
        GC.KeepAlive(text + sum); // @last
    }

    static IEnumerator Patrol(string who)
    {
        yield return null; // @yield
        GC.KeepAlive(who); // @resumed
    }

    static async Task Load(string what, int delay)
    {
        await Later(delay); // @await
        GC.KeepAlive(what); // @awaited
    }

    static readonly Thread main = Thread.CurrentThread;

    // Stepping out of an async method ends where it is waited for, so the wait must have begun.
    static Task Later(int delay) => Task.Run(() =>
    {
        while (main.ThreadState != ThreadState.WaitSleepJoin) Thread.Sleep(1);
        Thread.Sleep(delay);
    });

    static void Throw()
    {
        try { throw new FormatException("handled"); } // @caught
        catch (SystemException) { }
        try { throw new ArgumentNullException("escapes"); } // @uncaught
        catch (FormatException) { }
    }

    static void Deep(int levels)
    {
        if (levels > 0) Deep(levels - 1);
        else GC.KeepAlive(levels); // @bottom
    }
}

namespace UnityEngine
{
    // Like Unity, it catches whatever a script throws, and takes coroutines in turns.
    static class Engine
    {
        public static void Call(Action script)
        {
            try { script(); }
            catch (Exception error) { Console.WriteLine("logged " + error.Message); }
        }

        public static void Run(IEnumerator first, IEnumerator second)
        {
            first.MoveNext();
            second.MoveNext();
            second.MoveNext();
            first.MoveNext();
        }
    }
}
