name: "hard: win with every coin"
target: sandbox
goal: Win the game with every coin in the castle collected, and stay on the screen that shows the score.
budget: {steps: 120, seconds: 1800}
success:
  - {scene: Results}
  - {value: score, equals: 160}
solution:
  - click: Start Game
    expect: {scene: Castle}
  - key: {name: W, hold: 0.67}
    expect: {value: player.y, equals: 2, within: 0.1}
  - key: {name: A, hold: 1}
    expect: {value: score, equals: 10}
  - key: {name: D, hold: 5}
    expect: {value: score, equals: 20}
  - key: {name: W, hold: 3}
    expect: {value: player.y, equals: 11, within: 0.1}
  - key: {name: A, hold: 3}
    expect: {value: score, equals: 40}
  - key: {name: S, hold: 1.67}
    expect: {value: score, equals: 50}
  - key: {name: D, hold: 1}
    expect: {value: player.inventory, contains: Key}
  - key: {name: A, hold: 3}
    expect: {value: player.x, equals: -3, within: 0.1}
  - key: {name: W, hold: 1.67}
    expect: {value: score, equals: 60}
  - key: {name: D, hold: 1}
    expect: {value: player.x, equals: 0, within: 0.1}
  - key: E
    expect: {value: castle.door_open, equals: true}
  - key: {name: W, hold: 1}
    expect: {scene: Results}
