using System.Text.RegularExpressions;

namespace Playproof
{
    static class RichText
    {
        // Only tags that Unity knows: it draws "<empty>" as it is written.
        static readonly Regex Tag = new Regex(
            "</?(#[0-9a-f]{3,8}|[abius]|align|allcaps|alpha|color|cspace|font|font-weight|gradient|indent|"
            + "line-height|line-indent|link|lowercase|margin(-left|-right)?|mark|material|mspace|nobr|noparse|page|pos|"
            + "quad|rotate|size|smallcaps|space|sprite|style|sub|sup|uppercase|voffset|width)([= ][^<>]*)?>",
            RegexOptions.IgnoreCase | RegexOptions.CultureInvariant);

        /// <summary>The text as a player reads it.</summary>
        public static string Plain(string text) =>
            text.IndexOf('<') < 0 ? text : Tag.Replace(text.Replace("<br>", "\n"), "");
    }
}
