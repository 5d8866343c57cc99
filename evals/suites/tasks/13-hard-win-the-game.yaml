name: "hard: win the game"
target: sandbox
goal: Win the game, and stay on the screen that says so.
budget: {steps: 60, seconds: 900}
success: {scene: Results}
solution:
  - include: _win.yaml
