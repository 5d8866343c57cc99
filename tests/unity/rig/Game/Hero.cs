using Playproof;
using UnityEngine;
using UnityEngine.InputSystem;

namespace Game
{
    /// <summary>A character that a PlayerInput drives. It counts what it is told, so that tests can read it.</summary>
    public class Hero : MonoBehaviour
    {
        const float Speed = 5;

        public struct State
        {
            public float age;
            public int jumps, shots, saves;
            public Vector2 move, looked, scrolled, pressedAt, releasedAt;
            public bool firing;
        }

        public State state;
        public Vector3 drift;
        public bool dead;
        public int devicesLost;

        /// <summary>Frames on which W was down, for a game that reads Keyboard.current.</summary>
        public int polledFrames;

        InputActionAsset actions;

        public void Bind(PlayerInput player)
        {
            actions = player.actions;
            actions["Jump"].performed += _ => Jump();
            actions["Save"].performed += _ => state.saves++;
            actions["Fire"].performed += _ => state.shots++;
            player.onDeviceLost += _ => devicesLost++;
            SaveHooks.Current = new SaveHooks(() => (state, transform.position), Restore) { Exact = true, Harmless = true };
        }

        void Update()
        {
            state.age += Time.deltaTime;
            state.move = Read("Move");
            state.looked += Read("Look");
            state.scrolled += Read("Zoom");
            state.firing = actions["Fire"].IsPressed();
            if (actions["Fire"].WasPressedThisFrame()) state.pressedAt = Read("Point");
            if (actions["Fire"].WasReleasedThisFrame()) state.releasedAt = Read("Point");
            if (Keyboard.current.wKey.isPressed) polledFrames++;

            var stride = dead ? Vector3.zero : Speed * new Vector3(state.move.x, 0, state.move.y);
            transform.position += (stride + drift) * Time.deltaTime;
        }

        Vector2 Read(string action) => actions[action].ReadValue<Vector2>();

        void Jump()
        {
            state.jumps++;
            Debug.Log("Jumped");
        }

        void Restore(object saved) => (state, transform.position) = ((State, Vector3))saved;
    }
}
