using System.Linq;
using System.Threading;
using Rig;
using UnityEngine;
using UnityEngine.InputSystem;

namespace Game
{
    static class Walk
    {
        const string Desk = "Keyboard and mouse", Pad = "Gamepad";

        static bool lags;

        static Hero Hero => Object.FindAnyObjectByType<Hero>();
        static PlayerInput Player => PlayerInput.all[0];

        [GameScene("Walk")]
        static void Build()
        {
            Time.captureDeltaTime = 1f / 60; // An exact restore needs frames of one length.
            Ui.Label(Ui.Canvas(), "Hint", "W to walk", new Rect(20, 20, 200, 40));
            var body = new GameObject("Hero");
            body.SetActive(false);
            var player = body.AddComponent<PlayerInput>();
            player.notificationBehavior = PlayerNotifications.InvokeCSharpEvents;
            player.actions = Actions();
            player.defaultActionMap = "Play";
            var hero = body.AddComponent<Hero>();
            body.SetActive(true);
            hero.Bind(player);
        }

        [GameScene("LegacyWalk")]
        static void BuildLegacy() => new GameObject("Hero").AddComponent<LegacyHero>();

        static InputActionAsset Actions()
        {
            var asset = ScriptableObject.CreateInstance<InputActionAsset>();
            asset.AddControlScheme(Desk).WithRequiredDevice<Keyboard>().WithRequiredDevice<Mouse>().WithOptionalDevice<Touchscreen>();
            asset.AddControlScheme(Pad).WithRequiredDevice<Gamepad>();
            var map = asset.AddActionMap("Play");

            var move = map.AddAction("Move", InputActionType.Value, "<Gamepad>/leftStick", groups: Pad);
            move.AddCompositeBinding("2DVector")
                .With("Up", "<Keyboard>/w", Desk).With("Down", "<Keyboard>/s", Desk)
                .With("Left", "<Keyboard>/a", Desk).With("Right", "<Keyboard>/d", Desk);
            map.AddAction("Jump", InputActionType.Button, "<Keyboard>/space", groups: Desk).AddBinding("<Gamepad>/buttonSouth", groups: Pad);
            map.AddAction("Fire", InputActionType.Button, "<Pointer>/press", groups: Desk).AddBinding("<Gamepad>/rightTrigger", groups: Pad);
            map.AddAction("Save", InputActionType.Button).AddCompositeBinding("OneModifier")
                .With("Modifier", "<Keyboard>/ctrl", Desk).With("Binding", "<Keyboard>/1", Desk);
            map.AddAction("Point", InputActionType.Value, "<Pointer>/position", groups: Desk);
            map.AddAction("Look", InputActionType.Value, "<Mouse>/delta", groups: Desk);
            map.AddAction("Zoom", InputActionType.Value, "<Mouse>/scroll", groups: Desk);
            return asset;
        }

        [Poke("drift")]
        static void Drift(float speed) => Hero.drift = speed * Vector3.forward;

        [Poke("paralyse")]
        static void Paralyse() => Hero.dead = true;

        [Poke("lag-when-idle")]
        static void StartLagging() => lags = true;

        [Hook(Phase.Reset)]
        static void StopLagging() => lags = false;

        [Hook(Phase.Input)]
        static void Lag()
        {
            if (lags && !IsWalking())
                Thread.Sleep(50);
        }

        [Poke("unbind")]
        static void Unbind(string action) => Player.actions[action].Disable();

        [Poke("keep-scheme")]
        static void KeepScheme() => Player.neverAutoSwitchControlSchemes = true;

        [Poke("walking")]
        static bool IsWalking() => Hero.state.move != Vector2.zero;

        [Poke("jumps")]
        static int Jumps() => Hero.state.jumps;

        [Poke("pointing")]
        static float PointerX() => Player.actions["Point"].ReadValue<Vector2>().x;

        [Poke("player")]
        static string DescribePlayer() =>
            $"{Player.currentControlScheme}: {string.Join(" ", Player.devices.Select(device => device.name).OrderBy(name => name))}; lost {Hero.devicesLost}";
    }
}
