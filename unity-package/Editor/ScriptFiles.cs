using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.PackageManager;
using UnityEngine;
using PackageInfo = UnityEditor.PackageManager.PackageInfo;

namespace Playproof
{
    /// <summary>Looks for changed code on disk, which an unfocused editor does not notice by itself.</summary>
    static class ScriptFiles
    {
        static readonly string[] extensions = { ".cs", ".asmdef", ".asmref", ".rsp" };

        public static bool ChangedSince(DateTime time)
        {
            var imported = AssetDatabase.GetAllAssetPaths().Where(IsScript).ToList();
            return EditableRoots().Any(root =>
                AnyIsGone(imported, root.assetPath + "/", root.folder) || AnyIsNewer(new DirectoryInfo(root.folder), time));
        }

        static IEnumerable<(string assetPath, string folder)> EditableRoots() =>
            PackageInfo.GetAllRegisteredPackages()
                .Where(package => package.source == PackageSource.Embedded || package.source == PackageSource.Local)
                .Select(package => (package.assetPath, package.resolvedPath))
                .Prepend(("Assets", Application.dataPath));

        static bool AnyIsGone(List<string> imported, string prefix, string folder) =>
            imported.Exists(path =>
                path.StartsWith(prefix, StringComparison.Ordinal) && !File.Exists(Path.Combine(folder, path.Substring(prefix.Length))));

        static bool AnyIsNewer(DirectoryInfo folder, DateTime time, int depthLeft = 32)
        {
            // The depth ends a loop of links.
            if (depthLeft == 0 || !folder.Exists) return false;
            return folder.EnumerateFileSystemInfos().Where(IsImported).Any(entry => entry is DirectoryInfo inner
                ? AnyIsNewer(inner, time, depthLeft - 1)
                : IsScript(entry.Name) && (IsBetweenNowAnd(time, entry.LastWriteTimeUtc) || IsBetweenNowAnd(time, entry.CreationTimeUtc)));
        }

        // A file dated in the future would be stale after every compile.
        static bool IsBetweenNowAnd(DateTime past, DateTime time) => past < time && time <= DateTime.UtcNow;

        static bool IsImported(FileSystemInfo entry) => entry.Name[0] != '.' && entry.Name[entry.Name.Length - 1] != '~';

        static bool IsScript(string path) => extensions.Any(extension => path.EndsWith(extension, StringComparison.OrdinalIgnoreCase));
    }
}
