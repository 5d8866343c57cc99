name: "easy: jump three times"
target: sandbox
goal: Make the hero jump exactly three times.
budget: {steps: 15}
success: {value: player.jumps, equals: 3}
solution:
  - click: Start Game
    expect: {scene: Castle}
  - &jump
    key: Space
    expect: {value: player.jumps, changes_by: 1}
  - *jump
  - *jump
