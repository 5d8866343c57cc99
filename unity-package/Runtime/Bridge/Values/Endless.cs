using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;

namespace Playproof
{
    /// <summary>
    /// Tells from its code that a getter can never return: every way through it loops, or leads back into a call
    /// that is under way. A stack overflow cannot be caught, so this is the only guard. When in doubt it says no.
    /// </summary>
    sealed class Endless
    {
        const int MaxMethods = 200;

        static readonly Dictionary<(MethodInfo, Type), bool> Verdicts = new Dictionary<(MethodInfo, Type), bool>();
        static Dictionary<short, OpCode> opCodes;

        readonly HashSet<(MethodBase, Type)> underWay = new HashSet<(MethodBase, Type)>();
        int methodsRead;

        /// <summary><paramref name="self"/> is the type of the object that it is read from, if there is one.</summary>
        public static bool Is(MethodInfo getter, Type self)
        {
            if (Verdicts.TryGetValue((getter, self), out var verdict)) return verdict;
            try { verdict = !new Endless().CanEnd(getter, self); }
            catch (Exception) { verdict = false; } // An IL2CPP player has no code to read.
            return Verdicts[(getter, self)] = verdict;
        }

        bool CanEnd(MethodBase method, Type self)
        {
            if (!underWay.Add((method, self))) return false;
            var canEnd = ++methodsRead > MaxMethods || !(method.GetMethodBody() is { } body) || HasWayOut(method, body, self);
            underWay.Remove((method, self));
            return canEnd;
        }

        bool HasWayOut(MethodBase method, MethodBody body, Type self)
        {
            opCodes ??= typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)).ToDictionary(each => each.Value);
            var code = body.GetILAsByteArray();
            var handlers = body.ExceptionHandlingClauses.Where(each => each.Flags != ExceptionHandlingClauseOptions.Finally);
            var places = new Stack<(int At, bool AfterThis)>(handlers.Select(each => (each.HandlerOffset, false)).Append((0, false)));
            var seen = new HashSet<(int, bool)>();
            while (places.Count > 0)
            {
                var (at, afterThis) = places.Pop();
                if (!seen.Add((at, afterThis))) continue;
                var op = opCodes[code[at] == 0xFE ? (short)(0xFE00 | code[at + 1]) : code[at]];
                var operand = at + op.Size;
                var next = operand + OperandSize(op, code, operand);
                if (op.FlowControl is FlowControl.Return or FlowControl.Throw) return true;
                if (op == OpCodes.Call || op == OpCodes.Callvirt)
                {
                    var callee = method.Module.ResolveMethod(BitConverter.ToInt32(code, operand),
                        method.DeclaringType.GetGenericArguments(), method.IsGenericMethod ? method.GetGenericArguments() : null);
                    var receiver = afterThis && !callee.IsStatic && callee.GetParameters().Length == 0 ? self : null;
                    if (op == OpCodes.Callvirt && callee.IsVirtual && !callee.IsFinal) callee = OverrideOf((MethodInfo)callee, receiver);
                    if (callee != null && (receiver != null || callee.Module == method.Module) && !CanEnd(callee, receiver)) continue;
                }
                foreach (var jump in Jumps(op, code, operand)) places.Push((next + jump, false));
                if (op.FlowControl != FlowControl.Branch) places.Push((next, op == OpCodes.Ldarg_0 && !method.IsStatic));
            }
            return false;
        }

        /// <summary>Null if it cannot be told.</summary>
        static MethodInfo OverrideOf(MethodInfo method, Type receiver) => Members.Lineage(receiver)
            .SelectMany(type => type.GetMethods(Members.Declared))
            .FirstOrDefault(each => each.Name == method.Name && each.GetBaseDefinition().MethodHandle == method.GetBaseDefinition().MethodHandle);

        static IEnumerable<int> Jumps(OpCode op, byte[] code, int operand) => op.OperandType switch
        {
            OperandType.ShortInlineBrTarget => new int[] { (sbyte)code[operand] },
            OperandType.InlineBrTarget => new[] { BitConverter.ToInt32(code, operand) },
            OperandType.InlineSwitch =>
                Enumerable.Range(1, BitConverter.ToInt32(code, operand)).Select(each => BitConverter.ToInt32(code, operand + 4 * each)),
            _ => Enumerable.Empty<int>(),
        };

        static int OperandSize(OpCode op, byte[] code, int operand) => op.OperandType switch
        {
            OperandType.InlineNone => 0,
            OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
            OperandType.InlineVar => 2,
            OperandType.InlineI8 or OperandType.InlineR => 8,
            OperandType.InlineSwitch => 4 + 4 * BitConverter.ToInt32(code, operand),
            _ => 4,
        };
    }
}
