name: "medium: sit out a slow load"
target: sandbox
settings: {faults: [{slow_load: {seconds: 8}}]}
goal: Make the hero jump exactly once.
budget: {steps: 20}
success: {value: player.jumps, equals: 1}
solution:
  - click: Start Game
    expect: {scene: Loading}
  - expect: {scene: Castle}
    timeout: 10
  - key: Space
    expect: {value: player.jumps, changes_by: 1}
