steps:
  - click: Start Game
    expect: {scene: Castle}
  - key: {name: W, hold: 2}
    expect: {value: player.y, equals: 6, within: 0.1}
  - key: {name: D, hold: 2}
    expect: {value: player.inventory, contains: Key}
  - key: {name: A, hold: 2}
    expect: {value: player.x, equals: 0, within: 0.1}
  - key: {name: W, hold: 2}
    expect: {value: player.y, equals: 12, within: 0.1}
  - key: E
    expect: {value: castle.door_open, equals: true}
  - key: {name: W, hold: 0.5}
    expect: {scene: Results}
