using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.UI;

namespace Playproof.Ugui
{
    /// <summary>A Dropdown or a TMP_Dropdown, which look alike but share no type.</summary>
    sealed class Choice
    {
        public readonly List<string> Options;
        public readonly Action<int> Choose;
        readonly int index;

        Choice(List<string> options, int index, Action<int> choose) =>
            (Options, this.index, Choose) = (options.ConvertAll(text => RichText.Plain(text ?? "")), index, choose);

        public string Chosen => index >= 0 && index < Options.Count ? Options[index] : null;

        public static Choice Of(Component widget) => widget switch
        {
            Dropdown list => new Choice(list.options.ConvertAll(each => each.text), list.value, i => list.value = i),
#if PLAYPROOF_TMP
            TMPro.TMP_Dropdown list =>
                new Choice(list.options.ConvertAll(each => each.text), list.value, i => list.value = i),
#endif
            _ => null,
        };
    }
}
