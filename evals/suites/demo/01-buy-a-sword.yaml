name: buy a sword
target: sandbox
steps:
  - click: Shop
    expect: {text: Sword}
  - click: Buy
    expect: {value: player.gold, changes_by: -50}
    control: paired
  - click: Load Game
    want: unresolved-coords
    timeout: 0
