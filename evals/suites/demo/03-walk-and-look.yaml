name: walk and look around
target: sandbox
steps:
  - click: Start Game
    expect: {scene: Castle}
  - key: {name: W, hold: 1}
    expect: {value: player.y, changes_by: 3, within: 0.2}
  - look: [450, 0]
    expect: {value: player.yaw, changes_by: 90, within: 1}
  - key: Space
    expect: {value: player.jumps, increases: true}
