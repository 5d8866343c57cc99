using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: InternalsVisibleTo("Adapters")]

namespace Rig
{
    /// <summary>Connects Unity's internal calls to the classes marked <see cref="NativeAttribute"/>.</summary>
    static class Binder
    {
        const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Static | BindingFlags.Instance | BindingFlags.Public;

        // The plain mono_add_internal_call switches the thread's GC state, which managed code does not survive.
        [DllImport("__Internal", EntryPoint = "mono_dangerous_add_raw_internal_call")]
        static extern void Register(string name, IntPtr function);

        public static void Bind(IEnumerable<Assembly> modules)
        {
            var natives = typeof(Binder).Assembly.GetTypes()
                .SelectMany(type => type.GetCustomAttributes<NativeAttribute>(), (type, mark) => (type, mark))
                .ToLookup(native => native.mark.TypeName);
            var adapters = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Adapters"), AssemblyBuilderAccess.Run)
                .DefineDynamicModule("Adapters");
            var missing = new Action(Missing).Method.MethodHandle.GetFunctionPointer();
            var served = new HashSet<MemberInfo>();

            foreach (var name in EveryCall(modules))
                Register(name, missing);
            foreach (var native in natives)
                if (modules.Select(module => module.GetType(native.Key)).FirstOrDefault(found => found != null) is Type type)
                    Bind(CallsOf(type).ToList(), native.ToList(), adapters.DefineType("Rig.Adapters." + native.Key.Replace('+', '.')), served);

            var idle = natives.SelectMany(group => group).SelectMany(native => MembersOf(native.type)).Except(served).ToList();
            if (idle.Any())
                throw new MissingMethodException("Public, but Unity has no such internal call: "
                    + string.Join(", ", idle.Select(member => $"{member.DeclaringType.Name}.{member.Name}")));
        }

        static void Bind(List<MethodInfo> calls, List<(Type type, NativeAttribute mark)> natives, TypeBuilder adapters, ISet<MemberInfo> served)
        {
            var members = natives.SelectMany(native => MembersOf(native.type)).ToLookup(member => member.Name);
            var ignored = natives.SelectMany(native => native.mark.Ignored.Split(' ')).ToList();
            var bound = new Dictionary<string, string>();
            foreach (var call in calls)
            {
                var name = call.Name.Replace("_Injected", "");
                var property = name.StartsWith("get_") || name.StartsWith("set_") ? name.Substring(4) : null;
                var candidates = members[name].Concat(members[property].OfType<FieldInfo>()).ToList();
                if (candidates.Count > 1)
                    throw new AmbiguousMatchException($"{NameOf(call)} is served by {string.Join(" and ", candidates.Select(each => each.DeclaringType))}.");
                var member = candidates.SingleOrDefault();
                if (member == null && !ignored.Contains(name) && !ignored.Contains(property) && !ignored.Contains("*"))
                    continue;
                var mainThreadOnly = natives.Any(native => native.type == member?.DeclaringType && native.mark.MainThreadOnly);
                if (!bound.ContainsKey(call.Name))
                {
                    Adapter.Define(adapters, call, member, mainThreadOnly);
                    bound[call.Name] = NameOf(call);
                }
                else if (member != null)
                    throw new AmbiguousMatchException($"{NameOf(call)} is overloaded, and calls are bound by name alone.");
                served.Add(member);
            }
            foreach (var adapter in adapters.CreateType().GetMethods(Declared))
                Register(bound[adapter.Name], adapter.MethodHandle.GetFunctionPointer());
        }

        /// <summary>Listing them takes a quarter of a start, so the first player leaves the list beside the engine.</summary>
        static string[] EveryCall(IEnumerable<Assembly> modules)
        {
            var list = typeof(Binder).Assembly.Location + ".calls";
            if (!File.Exists(list))
            {
                var draft = list + Guid.NewGuid();
                File.WriteAllLines(draft, modules.SelectMany(module => module.GetTypes()).SelectMany(CallsOf).Select(NameOf));
                try
                {
                    File.Move(draft, list);
                }
                catch (IOException) when (File.Exists(list))
                {
                    File.Delete(draft);
                }
            }
            return File.ReadAllLines(list);
        }

        static IEnumerable<MethodInfo> CallsOf(Type type) => type.GetMethods(Declared | BindingFlags.NonPublic).Where(IsInternalCall);

        static IEnumerable<MemberInfo> MembersOf(Type native) =>
            native.GetMethods(Declared).Concat<MemberInfo>(native.GetFields(Declared));

        static bool IsInternalCall(MethodInfo method) => (method.MethodImplementationFlags & MethodImplAttributes.InternalCall) != 0;

        static string NameOf(MethodBase call) => $"{call.DeclaringType.FullName.Replace('+', '/')}::{call.Name}";

        static void Missing() =>
            throw new MissingMethodException($"The rig lacks the internal call {NameOf(new StackFrame(1).GetMethod())}");
    }
}
