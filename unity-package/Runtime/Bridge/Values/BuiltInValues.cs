using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Playproof
{
    /// <summary>The values that every game has.</summary>
    static class BuiltInValues
    {
        public static readonly Dictionary<string, Func<object>> All = new Dictionary<string, Func<object>>
        {
            ["scene"] = () => SceneManager.GetActiveScene().name,
            ["frame"] = () => Clock.Frame,
            ["screen"] = () => new JsonObject { ["width"] = ViewSize.x, ["height"] = ViewSize.y },
            ["pointer"] = () => new Vector2(VirtualCursor.Position.x, ViewSize.y - VirtualCursor.Position.y),
            ["camera"] = MainCamera,
        };

        static Vector2Int ViewSize => Features.Host.ViewSize;

        static object MainCamera()
        {
            var camera = Camera.main;
            if (camera == null) throw new Refusal("No enabled camera is tagged MainCamera. Read one by its name.");
            return new JsonObject
            {
                ["position"] = camera.transform.position,
                ["rotation"] = camera.transform.eulerAngles,
                ["field_of_view"] = camera.fieldOfView,
            };
        }
    }
}
