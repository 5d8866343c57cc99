using System;
using System.Collections;
using System.Collections.Generic;

namespace Playproof
{
    /// <summary>Steps through an iterator and those that it yields. Disposing it runs their finally blocks.</summary>
    sealed class Routine : IDisposable
    {
        readonly Stack<IEnumerator> stack = new Stack<IEnumerator>();

        /// <summary>What it last yielded: null or <see cref="Call.EndOfFrame"/>.</summary>
        public object Awaits { get; private set; }

        public Routine(IEnumerator root) => stack.Push(root);

        /// <summary>Runs until it next waits. False once it has ended.</summary>
        public bool Advance()
        {
            while (stack.Count > 0)
            {
                var top = stack.Peek();
                if (!top.MoveNext()) stack.Pop();
                else if (top.Current is IEnumerator inner) stack.Push(inner);
                else
                {
                    Awaits = top.Current;
                    return true;
                }
            }
            return false;
        }

        public void Dispose()
        {
            if (stack.Count == 0) return;
            try { (stack.Pop() as IDisposable)?.Dispose(); }
            finally { Dispose(); }
        }
    }
}
